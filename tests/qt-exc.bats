#!/usr/bin/env bats
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"

# The driver knew every kind, but of two exceptions in a row the trace shows only the second's.
expected_exceptions() {
	expected "$1" exc | tac | tsv_awk '
		FILENAME != "-" { pid[FNR - 1] = $2; next }
		{ kind = $2 == later && $9 != "stop" ? "?" : $9; later = $2 }
		{ print $1, pid[$2], "0x" $7, kind, "0x" $8, $3, $5, $2, $4, "0x" $6 }' "$1/expected/blocks.tsv" - | tac
}

@test "qt-exc: every sample's exceptions" {
	for sample in $(samples); do
		expected_exceptions "$sample" >want
		for trace in $(forms "$sample"); do
			echo "$trace"
			qt-exc -f +recnum,bb_time,stored_pc "$trace" | same_or_empty want
		done
	done
	[ "$(wc -l <want)" = 794 ]
}

@test "qt-exc: -t, -p and -a" {
	expected_exceptions "$MINIOS" | cut -f 1-7 |
		tsv_awk '$1 >= 20000 && $1 < 900000 && $2 != 1 && $3 "" < "0xc0000000"' >want
	pids=$(cut -f 2 want | sort -u | paste -sd ,)
	qt-exc -t 20000:900000 -p "$pids" -a :c0000000 "$MINIOS/trace" | same_as want
}

@test "qt-exc: without kind it does not read the blocks" {
	copy_trace exc-cut
	rm t/qtrace.bb
	qt-exc -f time,pid,addr t | expect '73 1 0x000080a4' '119 1 0x000080b0' '148 1 0x000080d4'
}

@test "qt-exc: a jump to address 0 is no stop, and an exception may precede the first block" {
	copy_trace exc-cut
	echo 1 0xfffffffc 0 0x8000 0 0 0  72 0x80a4 5 0 3 65 5  z7 | encode >t/qtrace.exc
	qt-exc t | expect '1 0 ? ? 0x00008000 0 0' '73 1 0x000080a4 data-abort 0x00000000 3 5'
	qt-bb -t 65:66 -f insns t | expect 5
}
