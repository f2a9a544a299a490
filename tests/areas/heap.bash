# The sample heap dumps and memory maps, and heapmap and heapobj.
# shellcheck disable=SC2154 # the variables come from bats and common.bash

unpack_heap() {
	export HEAP=$BATS_SUITE_TMPDIR/heap
	zstd -dc "$DATA/heap.tar.zst" | tar -x -C "$BATS_SUITE_TMPDIR"
}

stage_heap() {
	ln -s "$HEAP"/gcj/le64/dump001{,.bytes} .
	ln -s "$HEAP/gcj/name63/dump001" dump002
	ln -s "$HEAP/gcj/name63/dump001.bytes" dump002.bytes
	ln -s "$HEAP/gcj/le64/root" sysroot
	ln -s "$HEAP/maps/node.smaps" smaps
}

use_heapmap() { heapmap "$@" "$HEAP/maps/node.maps"; }
use_heapobj() { heapobj "$@" -r "$HEAP/gcj/le64/root" "$HEAP/gcj/le64/dump001"; }
