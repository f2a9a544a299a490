# flame, calltree, stackcat and timeline. FLAMEGRAPH is the path of flamegraph.pl, with
# stackcollapse-perf.pl beside it; inferno is looked for in the PATH.
# shellcheck shell=bash disable=SC2154 # run.sh sets the variables

bench_draw() {
	local peers=()
	[ -z "${FLAMEGRAPH:-}" ] || peers=(flamegraph.pl 'perl $FLAMEGRAPH $work/stacks')

	awk -v stacks=200000 -v names=20000 -v depth=30 -v tail=_in_some_module -f tests/bench/stacks.awk >"$work/stacks"
	zstd -qf "$work/stacks"
	tail -n 100000 "$work/stacks" >"$work/half"
	echo '200,000 stacks in no order'
	compare "${peers[@]}" md5sum 'md5sum $work/stacks' \
		flame 'flame $work/stacks' \
		'flame, from a pipe' 'cat $work/stacks | flame' \
		'flame, from .zst' 'flame $work/stacks.zst' \
		'flame -d' 'flame -d $work/stacks $work/half' \
		'flame --up' 'flame --up $work/stacks' \
		calltree 'calltree $work/stacks' \
		'calltree --down' 'calltree --down $work/stacks' \
		'calltree --up --depth 6 -P' 'calltree --up --depth 6 --min-parent 1 -P $work/stacks' \
		'calltree --frame' 'calltree --frame f1_in_some_module $work/stacks'

	head -n 50000 "$work/stacks" | awk '{
		printf "prog  4100 [001] 100.%06d:     250000 cpu-clock: \n", NR
		for (i = split($1, frames, ";"); i > 0; i--) printf "\t%16x %s+0x10 (/opt/prog)\n", 4096 + length(frames[i]), frames[i]
		print ""
	}' >"$work/perf"
	peers=()
	[ -z "${FLAMEGRAPH:-}" ] ||
		peers=(FlameGraph 'perl ${FLAMEGRAPH%/*}/stackcollapse-perf.pl $work/perf | perl $FLAMEGRAPH')
	! command -v inferno-flamegraph >/dev/null || peers+=(inferno 'inferno-collapse-perf $work/perf | inferno-flamegraph')
	echo '50,000 samples of perf script'
	compare "${peers[@]}" md5sum 'md5sum $work/perf' 'stackcat | flame' 'stackcat $work/perf | flame' \
		'stackcat --folded' 'stackcat --folded $work/perf' 'stackcat --pprof' 'stackcat --pprof $work/perf'

	awk -v OFS='\t' 'BEGIN {
		srand(1)
		print "time", "pid", "addr", "event", "depth", "symbol"
		for (i = 0; i < 10000000; i++) {
			pid = int(i / 1000) % 20
			enters = rand() * 40 >= depth[pid]
			if (enters) name[pid, depth[pid]] = "function_" int(rand() * rand() * 5000)
			level = enters ? depth[pid]++ : --depth[pid]
			print i * 20, pid, "0x00008000", enters ? "enter" : "exit", level, name[pid, level]
		}
	}' >"$work/events"
	echo '10 M entries and exits'
	compare md5sum 'md5sum $work/events' timeline 'timeline $work/events' \
		'timeline, from a pipe' 'cat $work/events | timeline' 'timeline -z' 'timeline -z $work/events'
}
