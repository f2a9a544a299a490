# From a command to its profile, beside cachegrind and callgrind. VALGRIND names their program.
# shellcheck shell=bash disable=SC2154 # run.sh and traces.sh set the variables

bench_profile() {
	local valgrind="${VALGRIND:-valgrind} -q" job peer
	local cachegrind="$valgrind --tool=cachegrind --cachegrind-out-file=/dev/null"

	awk -v rows=100000 -v keys=5000 -f tests/bench/rows.awk >"$work/text"
	for job in 'gzip -c $work/text' 'tally -k 1 $work/text' 'node -e 0'; do
		echo "$job"
		compare cachegrind "$cachegrind --cache-sim=no $job" \
			'a flat profile' "qt-record -o \$work/run.qtz $job; qt-prof -f self,symbol \$work/run.qtz" \
			'the same, with -c' "qt-record -c -o \$work/run.qtz $job; qt-prof \$work/run.qtz" \
			'by line' "qt-record -c -o \$work/run.qtz $job; qt-prof --callgrind \$work/run.qtz"
		compare callgrind "$valgrind --tool=callgrind --callgrind-out-file=/dev/null $job" \
			'a call graph' "qt-record -o \$work/run.qtz $job; qt-prof --calls \$work/run.qtz"
	done
	job='gzip -c $work/text'
	compare 'cachegrind, with its caches' "$cachegrind --cache-sim=yes $job" \
		'loads and stores' "qt-record -M -o \$work/run.qtz $job;
			qt-mem -sH \$work/run.qtz | qt-sym \$work/run.qtz | tally -k symbol,op -w count"

	unpack_large_trace || return 0
	original profile_trace 12.8
	compare "${peer[@]}" \
		'qt-prof -f self' 'qt-prof -f self,object,symbol -r $E/root -K $E/kernel/System.map.zst $work/large' \
		'qt-prof' 'qt-prof -r $E/root -K $E/kernel/System.map.zst $work/large'
}
