#!/usr/bin/env bats
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/events.bash
source "$BATS_TEST_DIRNAME/helpers/events.bash"

@test "qt-pid: every sample's events" {
	for sample in $(samples); do
		expected "$sample" pid | sed 's/\\xc3\\xa9/é/' | events_as_rows >want
		for trace in $(forms "$sample"); do
			echo "$trace"
			qt-pid "$trace" | same_or_empty want
		done
	done
}

@test "qt-pid: -t and -p select by time and running thread" {
	qt-pid -t 81:108 -p 300 -f event "$SCENARIOS/pid-records/trace" |
		expect name mmap munmap symbol-add symbol-remove exit switch
}

@test "qt-pid -l: every scenario's threads" {
	for sample in $(samples | grep -v minios); do
		for trace in $(forms "$sample"); do
			echo "$trace"
			qt-pid -l -f pid,tgid,parent,born,status,cycles,name "$trace" |
				same_as <(expected "$sample" tasks)
		done
	done
}

@test "qt-pid -l: cycles are those of the blocks, and died is the time of the exit" {
	qt-pid -l -f pid,cycles "$MINIOS/trace" | awk_sum 1 |
		same_as <(expected "$MINIOS" blocks | cut -f 2,7 | awk_sum 1)
	qt-pid -l -f pid,died "$MINIOS/trace" | grep -v -- - | sort |
		same_as <(expected "$MINIOS" pid | tsv_awk '$3 == "exit" { print $2, $1 }' | sort)
}

@test "qt-pid -l: -t keeps the threads that lived then, with their cycles in that time" {
	qt-pid -l -t 66:90 -p 1,5 -f pid,born,cycles "$SCENARIOS/pid-reuse/trace" | expect '1 1 0' '5 81 16'
}

@test "qt-pid --maps: a fork copies mappings and a clone shares them" {
	app='0x00008000 0x0000a000 0 /system/bin/app'
	libc='0x40000000 0x40001000 0 /system/lib/libc.so'
	pages='0x41000000 0x41005000 0 /system/lib/libpages.so'
	trace=$SCENARIOS/fork-clone/trace
	qt-pid --maps "$trace" | expect "1 $app" "1 $libc" "1 $pages" \
		"2 $app" '2 0x40000000 0x40001000 0 /system/lib/libm.so' "3 $app" "3 $libc" "3 $pages"
	qt-pid --maps=48 "$trace" | expect "1 $app" "2 $app" "3 $app"
	qt-pid --maps=49 -p 3 "$trace" | expect "3 $app" "3 $libc"
	qt-pid --maps=114 -f pid "$trace" | uniq | expect 2 3
	refuses 'give the time in cycles' qt-pid --maps=soon "$trace"
	refuses 'does not go with --maps' qt-pid -l --maps "$trace"
}

@test "qt-pid --maps: a hole splits a mapping and moves its offset" {
	mkdir t
	echo 1 5 0x1000 0x9000 0x100 '"/a'  0 10 0x2000 0x3000  0 5 0x5000 0x6000 0 '"/b'  z2 | encode >t/qtrace.pid
	qt-pid --maps -f start,size,file_offset,object t |
		expect '0x00001000 4096 256 /a' '0x00003000 8192 8448 /a' '0x00005000 4096 0 /b' '0x00006000 12288 20736 /a'
}

@test "qt-pid: text stays text" {
	mkdir t
	printf '1 12 1 "%b\n' - '?' '"q"' 'a\\b' '\033[0m' '\xc2\x9b' '\xed\xa0\x80' '\xc0\xaf' '日本語の名前' '' |
		cat - <(echo 0 4 3 '"-' '"' '"x' z2) | encode >t/qtrace.pid
	qt-pid -f text t | diff - <(printf '%s\n' '\x2d' '\x3f' '\x22q"' 'a\\b' '\x1b[0m' '\xc2\x9b' \
		'\xed\xa0\x80' '\xc0\xaf' '日本語の名前' - '\x2d - x')
}
