#!/usr/bin/env bats
# The call stacks of recorded programs. programs/stacks.cc prints what they should be.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=areas/record.bash
source "$BATS_TEST_DIRNAME/areas/record.bash"

# Leave only the program's own frames in the first field.
own_frames() {
	tsv_awk '{ count = split($1, frames, ";"); $1 = ""
		for (i = 1; i <= count; i++)
			if (frames[i] ~ /^(main$|t_|probe$)/) $1 = $1 ($1 == "" ? "" : ";") frames[i]
		print }'
}

# Compile with the given options, record, and check.
has_known_stacks() {
	local compiler
	compiler=$(cc_for "$1")
	"${compiler%cc}++" "${@:2}" -pthread -o prog "$TOP/tests/programs/stacks.cc"
	qt-record -o run.qtz ./prog | sort >want
	[ "$(wc -l <want)" = 20 ]

	qt-stack --events -f time,event,symbol run.qtz | tsv_awk '$2 == "enter" && $3 == "probe" { print $1 }' >entries
	qt-stack -f stack,time run.qtz | tsv_awk 'FILENAME == "entries" { entry[$1]; next } $2 in entry { print $1 }' entries - |
		own_frames | sed 's/;probe$//' | sort | same_as want

	# Wherever an alarm came, it has left nothing behind.
	qt-stack -s -f stack run.qtz | cut -f 1 >stacks
	own_frames <stacks | grep -E 't_(busy|measure|on_alarm)' | sort -u >storm
	grep -q t_on_alarm storm
	run ! grep -Evx 'main;t_storm(;t_busy)?(;t_measure)?(;t_on_alarm)?' storm
	run ! grep -Ev '^_start;__libc_start_main[^;]*;[^;]*;main(;|$)' <(grep -E '(^|;)main(;|$)' stacks)
}

@test "recorded stacks: x86-64" {
	has_known_stacks x86_64 -O2 -Wl,-z,lazy
	has_known_stacks x86_64 -O2 -static
}

@test "recorded stacks: a stripped program keeps its root" {
	strip -o prog "$WORK"
	qt-record -o run.qtz ./prog >/dev/null
	qt-stack -s -f stack run.qtz | cut -f 1 >stacks
	# The recursion of fibonacci has no names.
	grep -Eq '^prog\+0x[0-9a-f]+;__libc_start_main[^;]*;[^;]*(;prog\+0x[0-9a-f]+){10}' stacks
	run ! grep '^prog+0x[0-9a-f]*;prog+' stacks
}

# How deep the stack is each time that the C++ runtime is entered.
depths_in_runtime() {
	qt-stack --events -f time,event,depth,symbol run.qtz 2>/dev/null | grep -E 'enter.*__cxa_(throw|begin_catch)$'
}

@test "recorded stacks: exceptions land as deep in a stripped program as in a whole one" {
	for case in x86_64:-O0 arm:-O2; do
		compiler=$(cc_for "${case%:*}")
		"${compiler%cc}++" "${case#*:}" -o prog "$TOP/tests/programs/catches.cc"
		qt-record -o run.qtz ./prog
		depths_in_runtime >want
		cut -f 3 want | expect 6 4 7 4 8 4 9 4
		"$("$compiler" -print-prog-name=strip)" prog
		depths_in_runtime | same_as want
	done
}

@test "recorded stacks: aarch64" {
	has_known_stacks aarch64 -O2 -Wl,-z,lazy
	has_known_stacks aarch64 -O2 -static
}

@test "recorded stacks: Thumb-2 and ARM" {
	has_known_stacks arm -O2 -Wl,-z,lazy
	has_known_stacks arm -O2 -marm -static
}
