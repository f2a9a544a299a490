#!/usr/bin/env bats
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/streams.bash
source "$BATS_TEST_DIRNAME/helpers/streams.bash"

RUN='java.lang.Thread.run()V'

# Start the trace "t" as dalvik-basic, with these method records.
with_calls() {
	copy_trace dalvik-basic
	echo "$@" z2 | encode >t/qtrace.method
}

@test "qt-method: every sample's entries and exits" {
	for sample in "$SCENARIOS"/{dalvik-*,basic}; do
		for trace in $(forms "$sample"); do
			echo "$trace"
			qt-method -f time,pid,event,addr,method "$trace" | sed 's/0x//' | is_table "$sample" method
		done
	done
}

@test "method: the column of qt-bb and qt-insn, with and without -s" {
	for sample in "$SCENARIOS"/dalvik-*; do
		echo "$sample"
		qt-bb -f time,method "$sample/trace" | same_as <(expected "$sample" blocks | cut -f 1,11)
		qt-insn -f time,method "$sample/trace" | same_as <(expected "$sample" insn | cut -f 1 | with_block_column "$sample" 11)
		expected "$sample" blocks | tsv_awk '{ print $11, $7 }' | awk_sum 1 >want
		for tool in qt-bb qt-insn; do
			"$tool" -s -f method,cycles "$sample/trace" | sort | same_as want
		done
	done
}

@test "method: the column of qt-mem" {
	copy_trace dalvik-basic
	echo +4 49 +0 1 +0 6 +0 1 +0 21 z2 | encode >t/qtrace.load
	echo z2 | encode >t/qtrace.store
	qt-mem -f time,method t | same_as <(rows 49 50 56 57 78 | with_block_column "$SCENARIOS/dalvik-basic" 11 1)
}

@test "method: the kernel's time in a method stays the kernel's" {
	sample=$SCENARIOS/dalvik-threads
	qt-bb -sH -f +method "$sample/trace" | name_rows "$sample" -f mode | tally -k method,mode -w cycles | grep onCreate |
		cut -f 2,3 | expect 'kernel 21' 'library 14'
}

@test "qt-method: depths, with native frames, unwinding and unbalanced exits" {
	depths() { qt-method -f depth "$SCENARIOS/$1/trace" | paste -s; }
	depths dalvik-basic | expect '0 1 2 2 2 3 3 2 1 0'
	depths dalvik-threads | expect '0 0 1 0 1 0'
	depths dalvik-unbalanced | expect '- 0 1 2 1 - 0'
	with_calls 49 +0x41001a40 +1 0  0 +0 +0 4  0 +0 +0 0  0 +8 +0 6  0 +0 +0 5  0 -8 +0 2
	qt-method -f event,depth t | expect 'enter 0' 'native-enter 1' 'enter 2' 'native-unwind 1' 'native-exit -' 'unwind 0'
}

@test "qt-method: an exec and a reused pid start with an empty stack" {
	with_calls 10 +0x1000 +1 0  10 +0 +0 0  0 +0 +1 0  10 +0 +0 0
	echo 1 3 1  0 1 2 2  14 4 1 '"new'  10 1 2 2  z2 | encode >t/qtrace.pid
	qt-method -f time,pid,depth,method,object t | expect '10 1 0 ? ?' '20 1 0 ? ?' '20 2 0 ? ?' '30 2 0 ? ?'
}

@test "qt-method: exits that match nothing cost no search of a deep stack" {
	copy_trace dalvik-basic
	{ echo 49 +16 +1 0 && seq 200000 | sed 's/.*/0 +0 +0 0/' && echo 0 +8 +0 1 && seq 200000 | sed 's/.*/0 +0 +0 1/' && echo z2; } |
		encode >t/qtrace.method
	qt-method -f depth t | tail -n 200002 | uniq | expect 200000 -
}

@test "qt-method: -t, -p and -a keep the depths" {
	trace=$SCENARIOS/dalvik-threads/trace
	qt-method -t 100:155 -p 40 -f time,depth "$trace" | expect '100 1' '148 1'
	qt-method -a 42000000: -f time,object "$trace" | cut -f 1 | expect 49 130
}

@test "qt-method: names that are missing get one warning, and an absent stream is named" {
	exits 0 qt-method "$SCENARIOS/dalvik-unlisted-dex/trace"
	said 'qtrace.dexlist is incomplete, or is of another build; 1 of 5 methods unnamed'
	copy_trace dalvik-threads
	rm t/qtrace.dexlist
	exits 0 qt-bb -f method t
	said 'the trace has no qtrace.dexlist; 3 of 3 methods unnamed'
	sort -u out | expect - '?'
	exits 0 qt-method -f time t
	said
	rm t/qtrace.method
	refuses 't/qtrace.method: No such file' qt-method t
	refuses 't/qtrace.method: No such file' qt-bb -f +method t
}

@test "dexlist: as people save it" {
	copy_trace dalvik-basic
	qt-method t >want
	{ printf '\357\273\277' && sed 's/$/\r\n/' "$SCENARIOS/dalvik-basic/trace/qtrace.dexlist" | head -c -3; } >t/qtrace.dexlist
	qt-method t | same_as want
	iconv -t UTF-16 "$SCENARIOS/dalvik-basic/trace/qtrace.dexlist" >t/qtrace.dexlist
	refuses 'qtrace.dexlist: is UTF-16 text' qt-method t
}

@test "dexlist: a path must match whole names, and an offset exactly" {
	with_calls 49 +0x41001a40 +1 0  0 +2 +0 0
	named() {
		printf '%s\n' "#$1" '0x00001a40 24 java.lang.Thread run ()V Thread.java 1058' >t/qtrace.dexlist
		qt-method -f method t
	}
	named system/framework/core.jar | expect "$RUN" '?'
	named /out/mysystem/framework/core.jar | expect '?' '?'
	named /out/system/app/core.jar | expect '?' '?'
}

@test "dexlist: a bad line is reported, and the others are used" {
	copy_trace dalvik-basic
	qt-method t >want
	sed -i '2i Processing core.jar...' t/qtrace.dexlist
	exits 1 qt-method t
	said 'qtrace.dexlist: line 2: neither'
	cmp want out
}

@test "qt-method: streams cut anywhere, or of another run" {
	check_every_cut dalvik-threads method 2 qt-method
	check_every_cut dalvik-threads method 7 qt-bb -f +method
	check_every_cut dalvik-threads pid 37 qt-method
	with_calls 49 +0x41001a40 +1 0  1 +0 +0 3
	exits 1 qt-method -f method t
	said 'byte 8: unknown action 3; methods are unknown from time 49 on'
	expect "$RUN" <out
	with_calls 49 +0x41001a40 +77 0
	exits 1 qt-method t
	said 'qtrace.method: time 49: a thread is not in qtrace.pid'
}
