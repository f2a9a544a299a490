#!/usr/bin/env bats
# Version 1 of .qtz is frozen: every release must pass these tests, with these very archives.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/archives.bash
source "$BATS_TEST_DIRNAME/helpers/archives.bash"

FROZEN=$TOP/tests/data/qtz-1

recorded_rows() {
	qt-bb -f time,pid,addr,bb,insns,cycles,isa,tgid,recnum "$1"
	# The stored rows spell an x86 instruction as a little-endian number of at least 8 digits.
	qt-insn -f time,pid,addr,word,cycles,isa "$1" | tsv_awk '
		$6 == "x86-64" {
			for (digits = ""; $4 != "0x"; $4 = "0x" substr($4, 5)) digits = substr($4, 3, 2) digits
			$4 = "0x" substr("000000", 1, 8 - length(digits)) digits
		}
		{ print $1, $2, $3, $4, $5 }'
	qt-pid -f time,pid,event,arg,tgid,start,end,file_offset,text "$1"
	[[ $1 != *-@(x86_64|arm).qtz ]] || qt-mem -f time,pid,addr,op,data "$1"
}

@test "qtz version 1: packed samples restore their streams, and read as those do" {
	for name in basic-post dalvik-threads exc-cut last-block-marker long-times mem-deltas pid-records; do
		trace=$SCENARIOS/$name/trace
		[ "$name" != basic-post ] || trace=$SCENARIOS/basic/post
		qt-pack -x "$name" "$FROZEN/$name.qtz"
		diff -r "$trace" "$name"
		all_read_alike "$trace" "$FROZEN/$name.qtz"
	done
}

@test "qtz version 1: a trace with cut streams, in several chunks" {
	cp -R "$MINIOS/trace" t
	for file in t/qtrace.{bb,insn,exc,load,store}; do truncate -s $(($(wc -c <"$file") / 6)) "$file"; done
	all_read_alike t "$FROZEN/minios-cut.qtz"
	reads_alike qt-bb t "$FROZEN/minios-cut.qtz" -t 200000:
}

@test "qtz version 1: recordings give the rows that they gave when they were made" {
	for name in loop-{x86_64,aarch64,arm} family; do
		recorded_rows "$FROZEN/$name.qtz" | same_as <(zstd -dc "$FROZEN/$name.rows.zst")
	done
}

@test "qtz version 1: and the counts and statuses that their sources show" {
	for name in x86_64 aarch64 arm; do qt-bb -s -f insns "$FROZEN/loop-$name.qtz"; done | expect 3004 3005 5006
	qt-mem -f op "$FROZEN/loop-x86_64.qtz" | tally | expect 'store 1000'
	qt-pid -l -f status,cycles "$FROZEN/family.qtz" | tail -n 3 | expect '0 206' '768 207' '? 9'
}
