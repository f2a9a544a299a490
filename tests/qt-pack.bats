#!/usr/bin/env bats
# Packing and restoring. The directory that was packed is the expected value.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/archives.bash
source "$BATS_TEST_DIRNAME/helpers/archives.bash"

@test "qt-pack: every sample comes back byte for byte, raw and post-processed" {
	for sample in $(samples); do
		round_trip "$sample/trace"
		said
		[ ! -d "$sample/post" ] || round_trip "$sample/post"
	done
}

@test "qt-pack: compressed streams give the same archive, a third smaller than zstd's" {
	round_trip "$MINIOS/packed" "$MINIOS/trace"
	qt-pack "$MINIOS/trace/qtrace.bb" | cmp - t.qtz
	[ "$(wc -c <t.qtz)" -lt "$(($(tar -cC "$MINIOS" trace | zstd | wc -c) * 2 / 3))" ]
}

@test "qt-pack: a stream that is cut or missing is kept so, and reads as before" {
	for stream in static bb insn exc pid method load store dexlist; do
		for scenario in mem-deltas dalvik-threads; do
			copy_trace "$scenario"
			[ -e "t/qtrace.$stream" ] || continue
			truncate -s "$(($(wc -c <"t/qtrace.$stream") * 2 / 3 - 1))" "t/qtrace.$stream"
			round_trip t
			all_read_alike t t.qtz
		done
		[ "$stream" != bb ] || continue
		rm -f "t/qtrace.$stream"
		round_trip t
		all_read_alike t t.qtz
	done
}

@test "qt-pack: damage is a warning when packing, and an error when reading" {
	copy_trace basic
	truncate -s 30 t/qtrace.pid
	round_trip t
	said '^qt-pack: t/qtrace.pid: byte [0-9]+: file ends inside a record; threads are unknown'
	exits 1 qt-bb t.qtz
	said '^qt-bb: t.qtz: qtrace.pid: byte [0-9]+: file ends inside a record; threads are unknown'
	exits 0 qt-bb -f time,bb t.qtz
}

@test "qt-pack: what the emulator would not write is stored as it is" {
	copy_trace basic
	# A repeat as two records; a run in two; a long form of 1; noise; another kind of file.
	echo '+1 1 0  +0 5 0  +1 2 0  -2 9 0 z3' | encode >t/qtrace.bb
	echo '1 0  1 3  1 0' | encode >t/qtrace.insn
	printf '\x80\x01\x03\x07\0\0' >t/qtrace.pid
	seq 100000 >t/qtrace.load
	round_trip t
	all_read_alike t t.qtz
	qt-bb -f time,pid,bb,cycles t.qtz | expect '1 7 1 5' '6 7 1 2' '8 7 2 9'

	echo 'no header' >t/qtrace.static
	round_trip t
	refuses 'the archive has no qtrace.static' qt-bb t.qtz
}

@test "qt-pack: instructions before, between and after the blocks are all kept" {
	copy_trace basic
	echo '+1 100 0  +1 3000000 0  -1 10 0  -1 10 0 z3' | encode >t/qtrace.bb
	echo '1 3000200' | encode >t/qtrace.insn
	round_trip t
	all_read_alike t t.qtz
}

@test "qt-pack: a compressed stream that breaks off is an error" {
	cp -R "$MINIOS/packed" t
	truncate -s -100 t/qtrace.load.zst
	exits 1 qt-pack t
	grep -q 'qtrace.load.zst: .*zstd frame; the archive has only the bytes before that' err
	qt-pack -x back out
	cmp -n "$(wc -c <back/qtrace.load)" back/qtrace.load "$MINIOS/trace/qtrace.load"
}

@test "qt-pack: -x reads a pipe, and overwrites nothing" {
	qt-pack "$SCENARIOS/basic/trace" >t.qtz
	mkdir empty full
	zstd -c t.qtz | qt-pack -x empty
	diff -r "$SCENARIOS/basic/trace" empty
	echo mine | tee full/qtrace.pid >file
	refuses 'full: Directory not empty' qt-pack -x full t.qtz
	refuses 'file: Not a directory' qt-pack -x file t.qtz
	refuses 'no/such: No such file' qt-pack -x no/such t.qtz
	cat full/* file | expect mine mine
}

@test "qt-pack: the wrong kind of operand is refused" {
	qt-pack "$SCENARIOS/basic/trace" >t.qtz
	record-loop >loop.qtz
	refuses 't.qtz: is an archive already' qt-pack t.qtz
	refuses 'not a trace; it has no qtrace.bb' qt-pack .
	refuses 'trace: not an archive' qt-pack -x new "$MINIOS/trace"
	refuses 'vmlinux: is an ELF file; mapsym reads' qt-pack -x new "$MINIOS/vmlinux"
	refuses 'loop.qtz: was not packed from a directory' qt-pack -x new loop.qtz
	TMPDIR=/no/such refuses 'cannot keep a copy in /no/such' qt-pack "$MINIOS/trace"
	[ ! -e new ]
}

@test "qt-pack: a terminal gets the progress, and never the archive" {
	exits 2 script -qec "qt-pack $MINIOS/trace" /dev/null </dev/null
	grep -q 'will not write an archive to a terminal' out
	script -qec "qt-pack $MINIOS/trace >t.qtz" /dev/null </dev/null >out
	grep -q 'packing: 0 M blocks' out
	script -qec 'qt-pack -x back t.qtz' /dev/null </dev/null >out
	grep -q 'restoring qtrace.static' out
	diff -r "$MINIOS/trace" back
}

# The code is read before anything is written, and the pipe holds qt-pack up until it has changed.
@test "qt-pack: an archive that does not read back as its streams is not finished" {
	cp -R "$MINIOS/trace" t
	head -c 3000000 /dev/urandom >t/qtrace.dexlist
	pack_and_change() {
		qt-pack t | { head -c 1 && cp "$SCENARIOS/basic/trace/qtrace.static" t && cat; }
	}
	exits 2 pack_and_change
	said 'qtrace.static does not read back as it was packed'
	mv out t.qtz
	exits 1 qt-exc t.qtz
}
