# For the tests of heapmap and heapobj.
# shellcheck disable=SC2154 # the variables come from bats and common.bash

# Addresses as the expected tables have them.
unpadded() {
	sed -E 's/0x0+([0-9a-f])/0x\1/g'
}

# Arguments: the name of the program to make, and flags for g++.
build_subject() {
	g++ -pthread -o "$BATS_FILE_TMPDIR/$1" "${@:2}" "$TOP/tests/helpers/subject.cc"
}

# Run a program that stops itself, with its output in the file "told", until all its threads have. Sets PID.
start_stopped() {
	# A group with a stopped member is hung up on when it loses its parent, so it gets its own.
	setsid "$@" >told 3>&- &
	PID=$!
	STARTED+=("$PID")
	while grep -qs '^State:.[^TZ]' "/proc/$PID"/task/*/status; do sleep 0.01; done
}

start_subject() {
	start_stopped "$BATS_FILE_TMPDIR/$1" "${@:2}"
}

teardown() {
	[ -z "${STARTED[*]}" ] || { kill -KILL "${STARTED[@]}" && wait "${STARTED[@]}"; } 2>/dev/null || true
}

# Into the file "core".
take_core() {
	gdb -nx -batch -iex 'set auto-solib-add off' -iex 'set debuginfod enabled off' -p "$PID" -ex 'gcore core' >gdb.log 2>&1 || true
	[ -s core ] || skip "gdb cannot attach here: $(head -n 1 gdb.log)"
}

# Standard input must have every row that the subject told of. Its runtime holds a few more: a
# cache and a table of thread-local data for each of five threads, and libstdc++'s reserve.
has_what_it_told() {
	sort >listed
	sort told | comm -23 - listed | head | expect
	[ "$(wc -l <told)" -gt 10 ]
	[ "$(wc -l <listed)" -le $(($(wc -l <told) + 10)) ]
}
