#!/usr/bin/env bats
# No column depends on which others are printed, or on the caches of rows.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/areas.bash
source "$BATS_TEST_DIRNAME/helpers/areas.bash"

# The columns of a tool's Nth table in its help.
columns_of() {
	"$1" --help | awk -v wanted="$2" '
		/^(columns|example)/ { table++; next }
		table == wanted && /^  / { sub(/^  [* ] /, ""); print $1 }'
}

# Arguments: a tool, the number of its table, how many fields come before its own, and a command.
check_columns() {
	local columns column place=$3
	columns=$(columns_of "$1" "$2" | grep -vx epoch | paste -sd ,)
	echo "$1 $columns"
	TRACETAB_CACHE=off "${@:4}" -f "$columns" >all 2>/dev/null
	"${@:4}" -f "$columns" 2>/dev/null | same_as all
	for column in ${columns//,/ }; do
		place=$((place + 1))
		"${@:4}" -f "$column" 2>/dev/null | cut -f "$(($3 + 1))" | same_as <(cut -f "$place" all)
	done
}

@test "every column: of the decoders" {
	for tool in qt-{bb,exc,insn,mem,method,pid,stack} heapmap heapobj v8cat v8log counters; do
		check_columns "$tool" 1 0 "use_$tool"
	done
	check_columns qt-bb 1 0 qt-bb "$SCENARIOS/dalvik-threads/trace"
	check_columns qt-insn 1 0 qt-insn -t 500000:600000 "$MINIOS/trace"
	check_columns stackcat 1 0 use_stackcat
	check_columns qt-insn 2 0 use_qt-insn -l
	check_columns qt-mem 1 0 qt-mem -t 500000:600000 "$MINIOS/trace"
	check_columns qt-stack 2 0 use_qt-stack --events
	check_columns qt-stack 3 0 use_qt-stack --calls
	check_columns corestack 2 0 use_corestack -l
	check_columns qt-pid 2 0 use_qt-pid -l
	check_columns qt-pid 3 0 use_qt-pid --maps
}

@test "every column: of the filters" {
	from() { "${@:2}" <"$1"; }
	qt-bb -f time,pid,addr -t 500000:700000 "$MINIOS/trace" >blocks
	check_columns qt-sym 1 3 from blocks name_rows "$MINIOS"
	seq 0 3 20000 | xargs printf '0x%x\n' >addresses
	check_columns mapsym 1 1 from addresses mapsym "$MAPS/elf/full.so"
	heapobj -f addr "$HEAP/gcj/le64/dump001" >addresses
	heapmap -f start "$HEAP/gcj/le64/dump001" | while read -r start; do printf '0x%x\n' $((start + 2000)) $((start + 2008)); done >>addresses
	check_columns heapmap 2 1 from addresses heapmap -k 1 -r "$HEAP/gcj/le64/root" "$HEAP/gcj/le64/dump001"
	seq 0 7000 >codes
	check_columns v8cat 5 1 from codes v8cat -k 1
}

@test "every column: under -s" {
	for tool in qt-{bb,insn,stack} v8cat; do
		for column in $(columns_of "$tool" 1 | grep -vx recnum); do
			echo "$tool $column"
			"use_$tool" -sf "$column,count" 2>/dev/null | sort |
				same_as <(TRACETAB_CACHE=off "use_$tool" -sf "$column,count" 2>/dev/null | sort)
		done
	done
}
