#!/usr/bin/env bats
# Cut and mixed traces: every certain row, ? for the rest, and status 1.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/streams.bash
source "$BATS_TEST_DIRNAME/helpers/streams.bash"

@test "damage: qt-bb with any stream cut anywhere" {
	check_every_cut repeat bb 1 qt-bb
	check_every_cut exc-cut exc 1 qt-bb
	check_every_cut exc-cut static 7 qt-bb -f +isa
	check_every_cut fork-clone pid 3 qt-bb -f +tgid
}

@test "damage: qt-exc and qt-pid with their streams cut anywhere" {
	check_every_cut exc-same-block exc 1 qt-exc
	check_every_cut exc-cut bb 1 qt-exc
	check_every_cut pid-records pid 5 qt-pid
}

@test "damage: a cut block stream is good up to its last whole record" {
	mkdir t
	echo +1 1 9 10 +1 4 0 +1 20 0 +1 | encode >t/qtrace.bb
	exits 1 qt-bb -f time,bb,cycles t
	said '^qt-bb: t/qtrace.bb: byte 10: file ends inside a record; blocks are unknown after time 25$'
	expect '1 1 4' '5 2 6' '11 1 10' '21 1 4' '25 3 ?' <out
	exits 1 qt-bb -s -f cycles,count t
	sort out | expect '24 4' '? 1'
	qt-bb -t :20 -f time t | expect 1 5 11
}

@test "damage: threads are unknown from the last whole event on" {
	copy_trace basic
	echo 17 3 1  32 3 2  40 | encode >t/qtrace.pid
	exits 1 qt-bb -t :60 -f time,pid t
	said 'threads are unknown from time 49 on'
	expect '1 0' '17 1' '33 1' '49 ?' '56 ?' <out
	exits 1 qt-pid -l -f pid,died,cycles t
	expect '0 ? 16' '1 ? 32' '2 ? 0' '? ? 98' <out
	exits 1 qt-pid --maps=50 t
	rows '48 1 0xc0008000' '49 1 0xc0008000' | exits 1 qt-sym -K "$SCENARIOS/vmlinux" -f symbol,tgid t
	expect '48 1 0xc0008000 stext -' '49 1 0xc0008000 stext ?' <out
}

@test "damage: streams of another run are noticed" {
	copy_trace repeat
	cp "$SCENARIOS/exc-cut/trace/qtrace.exc" t
	for tool in qt-bb qt-exc; do
		exits 1 "$tool" t
		said 'qtrace.exc: byte 0: a record does not fit qtrace.bb'
	done
	copy_trace basic
	cp "$SCENARIOS/fork-unnamed/trace/qtrace.static" t
	exits 1 qt-bb -f addr t
	said 'byte 200: file ends too early, or is from another run; the code is unknown from block 3 on'
	uniq out | head -n 3 | expect 0xc0008000 0xc0008040 '?'
}

@test "damage: lengths that lie and unknown records stop a stream" {
	mkdir t
	for record in '1 11' '1 4 0xffffffff' '1 12 1 0xfffffffff' '1 3 0x100000000'; do
		echo 1 3 7 "$record" 1 3 8 z2 | encode >t/qtrace.pid
		exits 1 qt-pid -f arg t
		said 'byte 3: (unknown event type 11|a number is invalid)'
		expect 7 <out
	done
	copy_trace basic
	echo z16 w2 z68 q0 w0 w0xffffffff | encode >t/qtrace.static
	exits 1 qt-bb t
	said 'byte 88: a block has more than'
}

@test "damage: another kind or version of qtrace.static is refused" {
	copy_trace basic
	cp "$TOP/LICENSE" t/qtrace.static
	refuses 'does not start with a qtrace header' qt-bb t
	echo z16 w3 z68 | encode >t/qtrace.static
	refuses 'format version 3' qt-bb t
}
