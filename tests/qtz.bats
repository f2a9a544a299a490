#!/usr/bin/env bats
# Reading archives. The rows of the directory, which other tests check, are the expected values.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/archives.bash
source "$BATS_TEST_DIRNAME/helpers/archives.bash"

profile() {
	qt-bb -sH "$@" | qt-sym -r "$MINIOS/root" -K "$MINIOS/vmlinux" "$1" | tally -H -k symbol -w cycles
}

@test "qtz: every tool gives the same rows from an archive, for every sample" {
	for sample in $(samples); do
		pack-finely "$sample/trace" >t.qtz
		all_read_alike "$sample/trace" t.qtz
	done
}

@test "qtz: from standard input, a pipe and zstd, and in qt-sym" {
	qt-pack "$SCENARIOS/dalvik-threads/trace" >t.qtz
	for reader in qt-{bb,exc,info,insn,method,pid,stack}; do
		"$reader" "$SCENARIOS/dalvik-threads/trace" >want 2>/dev/null
		"$reader" <t.qtz 2>/dev/null | same_as want
		zstd -c t.qtz | "$reader" - 2>/dev/null | same_as want
	done

	qt-pack "$MINIOS/trace" >qtrace.qtz
	qt-mem <(cat qtrace.qtz) | same_as <(qt-mem "$MINIOS/trace")
	profile qtrace.qtz | same_as <(profile "$MINIOS/trace")
	qt-exc -H qtrace.qtz >rows
	qt-sym -r "$MINIOS/root" -K "$MINIOS/vmlinux" <(cat qtrace.qtz) <rows | same_as <(name_rows "$MINIOS" <rows)
	refuses 'standard input is for the rows' qt-sym - <qtrace.qtz
	refuses '/dev/zero: not a trace' qt-bb /dev/zero
}

@test "qtz: windows give the directory's rows, also at the edges of chunks" {
	pack-finely "$MINIOS/trace" >t.qtz
	# A cut names the horizon of the last whole chunk.
	head -c 200000 t.qtz | exits 1 qt-pid
	edge=$(sed 's/.*from time \([0-9]*\) on/\1/' err)
	for window in 0:50 $((edge - 2)):$((edge + 40)) $((edge - 1)):$((edge + 900)) "$edge":$((edge + 9000)) \
		$((edge - 9000)):"$edge" 1500000: 9999999:; do
		for reader in "${DECODERS[@]}" 'qt-pid -l'; do
			reads_alike_or_empty "$reader" "$MINIOS/trace" t.qtz -t "$window"
		done
	done
}

@test "qtz: a window reads no blocks from the chunks before it" {
	pack-finely "$MINIOS/trace" >whole.qtz
	with_changed_byte whole.qtz 100000 >t.qtz
	exits 1 qt-bb -f time,bb t.qtz
	exits 0 qt-bb -f time,bb,recnum -t 1500000: t.qtz
	qt-bb -f time,bb,recnum "$MINIOS/trace" | tsv_awk '$1 >= 1500000' | same_as out
}

@test "qtz: seeking does not pass exceptions that are from another run" {
	cp -R "$MINIOS/trace" t
	cp "$SCENARIOS/exc-cut/trace/qtrace.exc" t
	pack-finely t >t.qtz
	reads_alike qt-bb t t.qtz -t 1500000:
	exits 1 qt-bb -t 1500000: t.qtz
	said 'a record does not fit qtrace.bb'
}

@test "shards: the parts are the whole, and the same from a directory and an archive" {
	pack-finely "$MINIOS/trace" >t.qtz
	qt-pack "$SCENARIOS/dalvik-threads/trace" >dalvik.qtz
	for reader in qt-{bb,exc,insn,mem,method,pid}; do
		trace=t.qtz
		[ "$reader" != qt-method ] || trace=dalvik.qtz
		for shard in 1 2 3; do "$reader" --shard "$shard/3" "$trace"; done | cmp - <("$reader" "$trace")
		[ "$reader" = qt-method ] || reads_alike "$reader" "$MINIOS/trace" t.qtz --shard 2/3
	done
	for shard in 1 2 3; do qt-stack -sf stack,cycles --shard "$shard/3" t.qtz; done 2>/dev/null |
		tally -k 1 -w 2 | same_as <(qt-stack -sf stack,cycles t.qtz 2>/dev/null | tally -k 1 -w 2)
}

@test "shards: equal parts of the time, or of the window" {
	trace=$SCENARIOS/basic/trace
	qt-bb --shard 2/4 -t 1000:9000 "$MINIOS/trace" | same_as <(qt-bb -t 3000:5000 "$MINIOS/trace")
	qt-bb --shard 1/1 "$trace" | same_as <(qt-bb "$trace")
	for shard in $(seq 100); do qt-bb --shard "$shard/100" "$trace"; done | same_as <(qt-bb "$trace")
	record-loop | qt-bb -f time --shard 1/2 | expect 1 5
	for shard in 0/2 3/2 2 1/0 a/b 1/ 1/99999999999; do
		refuses 'give I/N, with I from 1 to N' qt-bb --shard "$shard" "$trace"
	done
}

@test "shards: GNU parallel and tally give the profile of the whole" {
	pack-finely "$MINIOS/trace" >t.qtz
	export -f profile
	seq 4 | HOME=$PWD parallel 'profile t.qtz --shard {}/4' | tally -H -w cycles | same_as <(profile "$MINIOS/trace")
}

@test "qtz: a cut archive gives the rows of its whole chunks, one message and status 1" {
	pack-finely "$MINIOS/trace" >whole.qtz
	size=$(wc -c <whole.qtz)
	for reader in qt-{bb,exc,insn,mem,pid}; do
		"$reader" whole.qtz >want
		row_count=-1
		for length in 40 $((size / 3)) $((size * 2 / 3)) $((size - 1)); do
			head -c "$length" whole.qtz >t.qtz
			exits 1 "$reader" t.qtz
			said "^$reader: t.qtz: byte [0-9]+: (file ends inside a chunk|the index is damaged)"
			starts want
			[ "$(wc -l <out)" -gt "$row_count" ]
			row_count=$(wc -l <out)
		done
		cmp out want
	done

	head -c $((size / 2)) whole.qtz >t.qtz
	exits 1 qt-info t.qtz
	grep -c 'state.damaged$' out | expect 8
	exits 1 qt-pack -x back t.qtz
	cmp -n 10000 back/qtrace.bb "$MINIOS/trace/qtrace.bb"
	exits 1 qt-info back
	grep -cE '^(exc|method).state.damaged$' out | expect 2
	# Nothing is known of the threads after the cut.
	echo '1500000 1 0x8000' | tr ' ' '\t' | exits 1 qt-sym -f object t.qtz
	cut -f 4 out | expect '?'
}

@test "qtz: a changed byte anywhere is found, and gives no wrong row" {
	qt-pack "$SCENARIOS/dalvik-basic/trace" >whole.qtz
	qt-bb -f +method whole.qtz >want
	for ((offset = 12; offset < $(wc -c <whole.qtz); offset += 19)); do
		with_changed_byte whole.qtz "$offset" >t.qtz
		exits 1 qt-bb -f +method t.qtz
		said '^qt-bb: t.qtz: byte [0-9]+: '
		starts want
	done
	cat whole.qtz whole.qtz | exits 1 qt-bb
	{ head -c 300 whole.qtz && tail -c +302 whole.qtz; } | exits 1 qt-bb
	said '^qt-bb: standard input: byte 32: a chunk does not match'
}

@test "qtz: a newer version is refused by name" {
	qt-pack "$SCENARIOS/basic/trace" >whole.qtz
	{ head -c 8 whole.qtz; printf '\3'; tail -c +10 whole.qtz; } >t.qtz
	refuses 't.qtz: .qtz version 3 needs a newer tracetab; this one reads version 2' qt-bb t.qtz
	refuses 'version 3' qt-pack -x back t.qtz
}

@test "qtz: 64-bit addresses and instructions of any length" {
	record-loop >t.qtz
	qt-bb -f time,pid,addr,isa,insns t.qtz | expect '1 70000 0x00007f0000001000 x86-64 4' \
		{5,8}' 70000 0x00007f0000001005 x86-64 3' '11 70000 0x00007f000000100a x86-64 1'
	qt-insn -f addr t.qtz | expect 0x00007f000000100{0,5,6,8,5,6,8,5,6,8,a}
	qt-mem -f addr,data t.qtz | expect '0x00007f0000001005 0x00007fffffffef'{f8,f0,e8}
	qt-bb t.qtz | qt-sym -f object t.qtz 2>/dev/null | cut -f 7 | uniq | expect /bin/loop
}

@test "qtz: random walks, and a build id, read back as they were written" {
	"$BUILD/tests/unit/archive" walk.qtz
}
