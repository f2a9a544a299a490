#!/usr/bin/env bats
# Compressed input and output.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"

@test "zstd: several frames, skippable frames and long windows" {
	{
		printf '\x50\x2a\x4d\x18\x02\0\0\0hi'
		printf 'a\nb' | zstd -c
		printf '' | zstd -c
		printf 'c\na\n' | zstd -c --long=31
	} >in
	tally in | expect 'a 2' 'bc 1'
	dd if=in bs=1 status=none | tally | expect 'a 2' 'bc 1'
}

@test "zstd: a cut file gives its whole rows, and status 1" {
	seq 1000000 1999999 | zstd -c >whole.zst
	head -c $(($(wc -c <whole.zst) * 9 / 10)) whole.zst >cut.zst
	{ zstd -dc cut.zst 2>/dev/null || true; } | grep -c '^.\{7\}$' >at-least
	exits 1 tally -o cut.zst
	said 'cut.zst: line [0-9]+: file ends inside a zstd frame'
	[ "$(wc -l <out)" -ge "$(($(cat at-least) - 1))" ]
	cut -f 1 out | same_as <(seq 1000000 1999999 | head -n "$(wc -l <out)")
}

@test "zstd: what follows the last frame is damage" {
	exits 1 tally <(echo a | zstd -c && echo trailing text)
	said 'damaged zstd data'
	expect 'a 1' <out
}

# Flip the top bit of a file's last byte, or of the one so many before it.
flip_last() {
	perl -0777 -i -pe "substr(\$_, -1 - ${2:-0}, 1) ^= chr 128" "$1"
}

@test "zstd: the checksum is reached even if the rows end before it, and a mismatch vouches for none" {
	cp -R "$MINIOS/trace" t && zstd -q --rm t/qtrace.bb
	flip_last t/qtrace.bb.zst
	for window in : :1000; do
		exits 1 qt-bb -t "$window" -f time t
		said 'qtrace.bb.zst: damaged zstd data: .*checksum; all rows that depend on this file are in doubt$'
	done
}

@test "zstd and gzip: a mismatch leaves the frames before it certain" {
	for pack in zstd gzip; do
		{ printf 'a\nb\n' | "$pack" -c && seq 100000 | "$pack" -c; } >in
		flip_last in
		exits 1 tally in
		said "damaged $pack data: .*; the rows from unpacked byte 4 on are in doubt"
	done
}

@test "gzip: is read wherever zstd is, in several members, and a cut is damage" {
	{ printf 'a\nb' | gzip && printf '' | gzip && printf 'c\na\n' | gzip; } >in
	dd if=in bs=1 status=none | tally | expect 'a 2' 'bc 1'
	copy_trace basic && gzip t/qtrace.*
	qt-bb t | same_as <(qt-bb "$SCENARIOS/basic/trace")
	seq 500000 | gzip -1 >whole.gz
	tally whole.gz | wc -l | expect 500000
	exits 1 tally <(head -c 50000 whole.gz)
	said 'file ends inside a gzip frame'
}

@test "an output that is also an input is refused" {
	echo '00001000 T f' >list
	echo 0x1000 >in
	for command in 'mapsym list <in >>in' 'tally in >>in' 'mapsym list 0x1000 >>list'; do
		refuses 'is also the output' bash -c "$command"
	done
	expect 0x1000 <in
	tally </dev/null >/dev/null
}

@test "-z: a signal leaves a complete file of whole rows" {
	mkfifo in
	qt-sym -z -f mode "$SCENARIOS/basic/trace" <in >out.zst &
	exec 5>in
	printf '33\t1\t0x8094\n33\t1\t0x8' >&5
	for _ in {1..200}; do [ -s out.zst ] || sleep 0.05; done
	kill -TERM "$!"
	status=0
	wait "$!" || status=$?
	exec 5>&-
	[ "$status" = 143 ]
	zstd -dc out.zst | expect '33 1 0x8094 program'
}

@test "-z: so does Ctrl-C in the middle of a long run" {
	mkdir t
	echo +1 1 0xffffffff 3 -1 0xffffffffff 0 z3 | encode >t/qtrace.bb
	exits 124 timeout -s INT 0.3 qt-bb -z -f time,cycles t
	count=$(zstd -dc out | wc -l)
	zstd -dc out | tail -n 1 | expect "$((3 * count - 2)) 3"
}

@test "a tool that is stopped while its pipe is full ends on a whole row" {
	mkdir t
	echo +1 1000000 0xffffff 1 -1 0xffffffffff 0 z3 | encode >t/qtrace.bb
	{ timeout -s INT 0.3 qt-bb -f time,bb,cycles t || true; } | { sleep 0.5 && cat; } >out
	tail -n 1 out | expect "$((1000000 + $(wc -l <out) - 1)) 1 1"
}
