# v8cat and v8log, beside node --prof-process.
# shellcheck shell=bash disable=SC2154 # run.sh sets the variables

bench_v8() {
	local samples=$CORPUS/v8 many='for i in {1..100}; do' kind kinds=()

	[ -d "$samples" ] || { echo "No logs in $samples; set CORPUS." && return; }
	zstd -dc --long=31 "$samples/bench/node20-large.log.zst" >"$work/large.log"
	zstd -dc --long=31 "$samples/node/node20-mix.log.zst" >"$work/small.log"
	zstd -dc --long=31 "$samples/node/node26-allevents.log.zst" >"$work/events.log"
	zstd -q "$work/large.log"
	tenth=$(v8cat -f time "$work/large.log" | sed -n 10978p)
	export tenth

	echo 'A log of 118 MB and 109,781 ticks'
	ROUNDS=0 compare 'node --prof-process' 'node --prof-process $work/large.log' \
		'ticks per function' 'v8cat -sH -f symbol $work/large.log | tally -k symbol -P' \
		'flame graph' 'v8cat -sf stack $work/large.log | flame'
	compare md5sum 'md5sum $work/large.log' \
		'ticks per function' 'v8cat -sH -f symbol $work/large.log | tally -k symbol -P' \
		'the same, without -s' 'v8cat -H $work/large.log | tally -k symbol -P' \
		'the same, from a pipe' 'cat $work/large.log | v8cat -H | tally -k symbol -P' \
		'the same, from .zst' 'v8cat -H $work/large.log.zst | tally -k symbol -P' \
		'every column but stack' 'v8cat -f +function,file,line,tier,type,object,raw,entry,log $work/large.log' \
		'ticks per function, of the first tenth' 'v8cat -sf symbol -t :$tenth $work/large.log' \
		'v8cat -f stack' 'v8cat -f stack $work/large.log' \
		'v8cat -s -f stack' 'v8cat -sf stack $work/large.log' \
		'the same, of the first tenth' 'v8cat -sf stack -t :$tenth $work/large.log' \
		'flame graph' 'v8cat -sf stack $work/large.log | flame' \
		'flame graph, without -s' 'v8cat -f stack,count $work/large.log | flame' \
		'bottom-up tree' 'v8cat -sf stack $work/large.log | calltree -P --up --depth 6 --min-parent 1'

	if [ -n "${V8_LOG:-}" ]; then
		echo 'The log in V8_LOG, with inlined frames'
		ROUNDS=0 compare 'node --prof-process' 'node --prof-process $V8_LOG' \
			'ticks per function' 'v8cat -sH -f symbol $V8_LOG | tally -k symbol -P' \
			'flame graph' 'v8cat -sf stack $V8_LOG | flame'
	fi
	if [ -n "${CPU_PROFILE:-}" ] && [ -n "${CPU_PROFILE_PEER:-}" ]; then
		echo 'From the .cpuprofile in CPU_PROFILE to a flame graph'
		compare 'the command in CPU_PROFILE_PEER' '$CPU_PROFILE_PEER $CPU_PROFILE' \
			'v8cat and flame' 'v8cat -sf stack $CPU_PROFILE | flame'
	fi

	echo 'The log of 118 MB with each tick ten times, and with 2 M ticks that have no frames'
	awk '{ for (i = /^tick,/ ? 10 : 1; i > 0; i--) print }' "$work/large.log" >"$work/tenfold.log"
	awk -F, -v OFS=, '/^tick,/ { for (i = 0; i < 20; i++) print $1, $2, $3, $4, $5, $6; next } 1' "$work/large.log" >"$work/flat.log"
	ROUNDS=$(((ROUNDS + 1) / 2)) compare md5sum 'md5sum $work/tenfold.log' \
		'ticks per function' 'v8cat -sf symbol $work/tenfold.log' \
		'no frames, ticks per function' 'v8cat -sf symbol $work/flat.log' \
		'no frames, every tick' 'v8cat $work/flat.log'
	rm "$work"/{tenfold,flat}.log

	echo '100 runs on a log of 1.6 MB'
	ROUNDS=1 compare v8cat "$many v8cat \$work/small.log; done" \
		'flame graph' "$many v8cat -sf stack \$work/small.log | flame; done"

	echo '100 runs on a log of 20 MB with every kind of record'
	for kind in '' code deopt ic map function timer script; do
		kinds+=("v8log $kind" "$many v8log $kind \$work/events.log; done")
	done
	ROUNDS=1 compare "${kinds[@]}"
}
