#!/usr/bin/env bats
# The pipelines that tracetab(7) gives for the original tools, taken from the page.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/areas.bash
source "$BATS_TEST_DIRNAME/helpers/areas.bash"
# shellcheck source=helpers/events.bash
source "$BATS_TEST_DIRNAME/helpers/events.bash"
# shellcheck source=helpers/streams.bash
source "$BATS_TEST_DIRNAME/helpers/streams.bash"

setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
	stage_traces
	stage_streams
}

# Run what the page has under a tool or option, which must succeed and say nothing.
in_place_of() {
	awk -v item="$1" '
		/^\.It/ { wanted = index($0 " ,", " " item " ,") }
		/^\.Ed/ { shown = 0 }
		shown { sub(/^\$ /, ""); gsub(/\\e/, "\\"); print }
		/^\.Bd/ { shown = wanted }' "$TOP/man/tracetab.7" >pipeline
	[ -s pipeline ]
	exits 0 bash -e -o pipefail pipeline
	said
}

# The expected blocks through an awk program, which has their columns by name.
blocks() {
	expected "$MINIOS" blocks |
		tsv_awk '{ time = $1; pid = $2; bb = $3; addr = "0x" $4; insns = $6; cycles = $7; object = $8; symbol = $9 } '"$1"
}

# The rows of tally -P as: weight, then the words of the key.
unaligned() {
	sed -E 's/[0-9.]+%[^[:alnum:]/(]*//' out | awk -v OFS='\t' '{ $1 = $1; print }'
}

@test "originals: the page has all nineteen" {
	for tool in post_trace bb_dump read_trace exc_dump read_pid read_addr read_method profile_trace profile_pid \
		dump_regions bb2sym bbprof hist_trace coverage stack_dump q2dm q2g check_trace check_stack; do
		grep -q "^\.It Li .*\b$tool\b" "$TOP/man/tracetab.7"
	done
}

@test "originals: post_trace, check_trace and check_stack" {
	in_place_of post_trace
	grep -E '^(static_)?(blocks|insns)' out | cut -f 2 | expect 2675 12175 200425 984684
	in_place_of check_trace
	grep -x "$(rows 'insn.state ok')" out
	ln -sfn "$SCENARIOS/dalvik-unbalanced/trace" dalvik
	in_place_of check_stack
	expect 2 <out
}

@test "originals: the dumps of one stream" {
	in_place_of exc_dump
	sed 's/0x//g' out | same_as <(expected "$MINIOS" exc | cut -f 1-6,8)
	in_place_of read_pid
	same_as <(expected "$MINIOS" pid | events_as_rows) <out
	in_place_of read_addr
	sed 's/0x//' out | is_table "$MINIOS" mem
	in_place_of read_method
	cut -f 1,2,4,6 out | same_as <(expected "$SCENARIOS/dalvik-basic" method | cut -f 1-3,5)
	ln -sfn "$SCENARIOS/basic/trace" trace
	in_place_of dump_regions
	cut -f 1,5 out | sort | same_as <(expected "$SCENARIOS/basic" pid | tsv_awk '$3 == "mmap" { print $2, $7 }' | sort)
}

@test "originals: bb_dump, read_trace and q2g" {
	in_place_of bb_dump
	same_as <(blocks '{ print time, pid, addr, bb, insns, cycles, object, symbol }') <out
	in_place_of read_trace
	blocks 'time >= 1500000 { print time, pid, addr, symbol, $10 }' >want
	tsv_awk 'NR == FNR { starts[$1]; next } $1 in starts { print $1, $2, $3, $7, $8 }' want out | same_as want
	in_place_of q2g
	same_as <(blocks 'pid OFS symbol != last { print time, last = pid OFS symbol }') <out
}

@test "originals: profile_trace gives what the original printed" {
	in_place_of profile_trace
	unaligned | tsv_awk '{ print $NF, $1 }' | sort |
		same_as <(awk 'NR > 3 { sub(/.*:/, "", $NF); print $NF "\t" $2 }' "$MINIOS/original/profile_trace.txt" | sort)
}

# The original takes a thread's time from switch to switch, and loses the last slice.
@test "originals: profile_pid has the original's threads and parents, and the expected cycles" {
	in_place_of profile_pid
	unaligned | tsv_awk '$2 > 1 { print $2, $3 }' | sort |
		same_as <(awk 'NR > 1 && $1 > 1 { print $1 "\t" $2 }' "$MINIOS/original/profile_pid.txt" | sort)
	unaligned | tsv_awk '{ print $2, $1 }' | sort | same_as <(blocks '{ print pid, cycles }' | awk_sum 1)
}

@test "originals: bb2sym, bbprof and hist_trace" {
	in_place_of bb2sym
	same_as <(blocks '{ print addr, object, symbol, 1 }' | awk_sum 3) <out
	in_place_of bbprof
	blocks '{ print bb, addr, cycles, 1 }' | awk_sum 2 >want
	head -n 10 out | same_as <(sort -k 3,3nr want | sed 10q)
	tail -n +11 out | cut -f 1,4 | awk_sum 1 | same_as <(cut -f 1,3 want | sort)
	in_place_of hist_trace
	sort out | same_as <(blocks '{ print bb - last, 1; last = bb }' | awk_sum 1)
}

# The original also lists names that it makes up, and a first function, which is never called.
@test "originals: coverage lists what the original does" {
	in_place_of coverage
	sort out | same_as <(awk '!/\(/ && $1 != "_start" { print $NF "\t" $(NF - 1) }' "$MINIOS/original/coverage.txt" | sort)
}

@test "originals: stack_dump and q2dm" {
	in_place_of 'stack_dump -d'
	same_as <(expected "$MINIOS" stacks | tsv_awk '$1 <= 500000 { last = $2 OFS $3 } END { print last }') <out
	in_place_of stack_dump
	blocks 'symbol == "fib" && $10 == 0 { print pid }' | sort >calls
	tsv_awk '$4 == "enter" && $6 == "fib" { print $2 }' out | sort | same_as calls
	in_place_of q2dm
	[ -s calls ]
	grep -c '"name":"fib"' calls.json | expect "$(wc -l <calls)"
}

@test "originals: -i, -e, -l, -m and -r" {
	blocks '{ print pid, object ~ /\.so$/ ? "libs" : object ~ /^\// ? "program" : "kernel", symbol, cycles }' | awk_sum 3 >all
	check() {
		in_place_of "$1"
		sort out | same_as <(tsv_awk "$2"' { print $3, $4 }' all | awk_sum 1)
	}
	in_place_of -m
	check '-i 2' '$1 == 2'
	check '-e 2' '$1 != 2'
	check '-i fib' '$3 == "fib"'
	check '-e fib' '$3 != "fib"'
	check '-i :kernel' '$2 == "kernel"'
	check '-e :kernel' '$2 != "kernel"'
	check '-i :libs' '$2 == "libs"'
	check '-e :libs' '$2 != "libs"'
	check '-l :kernel' '$2 == "kernel" { $3 = "kernel" }'
	check '-l :libs' '$2 == "libs" { $3 = "library" }'
}
