# The sample heap dumps and memory maps, and heapmap and heapobj.
# shellcheck disable=SC2154 # the variables come from bats and common.bash

unpack_heap() {
	export HEAP=$BATS_SUITE_TMPDIR/heap
	zstd -dc "$DATA/heap.tar.zst" | tar -x -C "$BATS_SUITE_TMPDIR"
}

# Arguments: the core to write, and a command that crashes.
crash_into() {
	gdb -nx -batch -readnever -iex 'set auto-solib-add off' -iex 'set debuginfod enabled off' \
		-ex "$([[ $* == *handled* ]] && echo handle SIGSEGV nostop || echo echo)" \
		-ex run -ex "gcore $1" --args "${@:2}" >/dev/null 2>&1
	[ -s "$1" ]
}

# The path of a core, which is made when it is first needed. Its program needs no other file.
sample_core() {
	local core=$BATS_SUITE_TMPDIR/crashes.core
	{
		flock 9
		[ -s "$core" ] || {
			gcc -O2 -g -static -pthread -o "${core%.core}" "$TOP/tests/programs/crashes.c"
			crash_into "$core" "${core%.core}"
		}
	} 9>"$core.lock"
	echo "$core"
}

stage_heap() {
	mkdir cores
	ln -s "$(sample_core)" core
	ln -s ../core cores/1
	ln -s "$HEAP"/gcj/le64/dump001{,.bytes} .
	ln -s "$HEAP/gcj/name63/dump001" dump002
	ln -s "$HEAP/gcj/name63/dump001.bytes" dump002.bytes
	ln -s "$HEAP/gcj/le64/root" sysroot
	ln -s "$HEAP/maps/node.smaps" smaps
}

use_corestack() { corestack "$@" "$(sample_core)"; }
use_heapmap() { heapmap "$@" "$HEAP/maps/node.maps"; }
use_heapobj() { heapobj "$@" -r "$HEAP/gcj/le64/root" "$HEAP/gcj/le64/dump001"; }
