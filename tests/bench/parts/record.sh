# qt-record, beside callgrind.
# shellcheck shell=bash disable=SC2154 # run.sh sets the variables

bench_record() {
	local job qemu profile='qt-bb -sH $work/run.qtz | qt-sym $work/run.qtz | tally -k object,symbol -w insns -P'
	qemu=qemu-$(uname -m)

	# The text is rows of numbers and names, of which gzip makes about a third.
	awk -v rows=700000 -v keys=5000 -f tests/bench/rows.awk >"$work/text"
	truncate -s 30000000 "$work/text"
	awk 'BEGIN { srand(1); for (i = 0; i < 2000000; i++) print int(rand() * 1e9) }' >"$work/numbers"
	for job in "$(command -v gzip) -c \$work/text" "$(command -v sort) --parallel=1 -n \$work/numbers"; do
		echo "$job"
		ROUNDS=$((ROUNDS > 1)) compare callgrind "valgrind --tool=callgrind --callgrind-out-file=/dev/null $job" \
			'the program alone' "$job" \
			'QEMU alone' "$qemu $job" \
			cachegrind "valgrind --tool=cachegrind --cache-sim=no --cachegrind-out-file=/dev/null $job" \
			'qt-record -c' "qt-record -c -o \$work/run.qtz $job" \
			qt-record "qt-record -o \$work/run.qtz $job" \
			'the profile of that' "$profile" \
			'its flame graph' 'qt-stack -sf stack,cycles $work/run.qtz | flame'
		qt-info "$work/run.qtz" | awk -v size="$(stat -c %s "$work/run.qtz")" \
			'$1 == "blocks" { printf "%.0f blocks in %d bytes: %.3f bits each\n\n", $2, size, 8 * size / $2 }'
	done
	head -c 1000000 "$work/text" >"$work/short"
	compare 'qt-record, gzip of 1 MB' 'qt-record -o $work/run.qtz gzip -c $work/short' \
		'qt-record -M' 'qt-record -M -o $work/run.qtz gzip -c $work/short' \
		'qt-record true' 'qt-record -o $work/run.qtz true'
}
