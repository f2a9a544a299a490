#!/usr/bin/env bats
# shellcheck disable=SC2016 # a backtick is a part of dtrace's names
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/draw.bash
source "$BATS_TEST_DIRNAME/helpers/draw.bash"

# A sample as perf script prints it: its heading, and then each frame as an address and the rest.
sample() {
	local frame
	echo "$1"
	for frame in "${@:2}"; do printf '\t%16s %s\n' "${frame%% *}" "${frame#* }"; done
	echo
}

@test "stackcat: perf's frames, of every kind" {
	sample 'Web Content 41 [001]  12.000100:     250000 cpu-clock: ' 'ffffffff81000010 read_zero+0x10 ([kernel.kallsyms])' \
		'7f01 [unknown] (/lib/libc.so.6)' '7f02 [unknown] ([unknown])' '10 f(int, char (*)(int)) const+0x1 (inlined)' \
		'20 drop<[u8; 16]>+0x2 (/opt/a (1)/prog (deleted))' '30 JS:*g a.js:1:2+0x3 (/tmp/perf-41.map)' '40 operator() (/p)' >in
	stackcat in | expect_fields \
		'Web Content;operator();JS:*g a.js:1:2;drop<[u8\x3b 16]>;f(int, char (*)(int)) const;?;[libc.so.6];read_zero|1'
	stackcat --no-process --mark --libraries --folded in | expect_fields \
		'p`operator();JS:*g a.js:1:2_[j];prog (deleted)`drop<[u8: 16]>;f(int, char (*)(int)) const_[i];[unknown];[libc.so.6];read_zero_[k] 1'
	sample 'java 1 cycles:' '10 La/B;::f->La/C;::g+0x1 (/tmp/perf-1.map)' | stackcat --folded | expect_fields 'java;La/B:::f;La/C:::g 1'
	expand in | sed 's/$/\r/' | stackcat | same_as <(stackcat in)
}

@test "stackcat: perf's lists of fields" {
	while IFS=% read -r heading want; do
		sample "$heading" '10 f' '20 main' | stackcat -f time,tgid,pid,process,event,period,stack --no-process |
			expect_fields "$want|main;f"
	done <<-EOF
		a 1 2     7/8     [003] K      5.000001999:         30 cycles:u: %5000001|7|8|a 1 2|cycles:u|30
		kworker/0:1     8 [000]     5.000001: sched:sched_switch: prev_pid=8 ==> next_pid=0%5000001|?|8|kworker/0:1|sched:sched_switch|?
		java  3244 cpu-clock: %?|?|3244|java|cpu-clock|?
		sh     250000 %?|?|?|sh|?|250000
		24860     250000 cpu-clock: %?|?|24860|?|cpu-clock|250000
		:-1    -1 2027-01-05 10:00:00.000001     5.000001: %5000001|?|?|:-1|?|?
		%?|?|?|?|?|?
	EOF
}

@test "stackcat: perf without call chains, and with lines that are no frames" {
	printf '%16s %5d  5.00000%d: %10d cycles:  %16x %16x %s\n  a.c:7\n' dd 7 1 30 99 16 'f+0x1 (/dd)' dd 7 2 40 0 32 'add (/dd)' >in
	stackcat -w period in | expect 'dd;f 30' 'dd;add 40'
	{
		lines '# ========' '# cmdline : perf record' '#' 'sh 7  1.000000: PERF_RECORD_COMM exec: sh:7/7'
		sample 'sh 7  1.000001: cycles: ' $'10 f (/sh)\n  f.c:3' $'20 main (/sh)\n  sh[20]'
		sample 'sh 7  1.000002: cycles: '
	} | stackcat | expect 'sh;main;f 1' 'sh 1'
}

@test "stackcat: unlike events do not add up" {
	for event in cycles faults cycles; do sample "p 1 1.000001: $event:" '10 f'; done >in
	exits 0 stackcat -s in
	said 'kept cycles, and left out 1 stack of other events, such as faults'
	expect 'p;f 2' <out
	stackcat -e 'f*' in | expect 'p;f 1'
	stackcat -sf event in | sort | expect 'cycles 2' 'faults 1'
	refuses 'has no periods' stackcat -w period in
}

@test "stackcat: a damaged or cut sample is left out" {
	{
		sample 'p 1 1.000001: e:' '10 good'
		sample 'p 1 1.000002: e:' $'10 f\nWarning: lost' '20 main'
		sample 'p 1 1.000003: e:' '10 good'
	} >in
	exits 1 stackcat in
	said 'in: line 6: is no frame'
	expect 'p;good 1' 'p;good 1' <out
	head -n -1 in | sed 4,8d | stackcat | expect 'p;good 1' 'p;good 1'
	exits 1 stackcat <(head -n 5 in)
	said 'ends inside a stack'
	expect 'p;good 1' <out
}

@test "stackcat: bpftrace" {
	lines 'Attaching 1 probe...' '^C' '@[' '    read+16' ', ' '    0x7f01' '    ns::f(a, b)+32' ', shop]: 12' '@[cat, ' \
		$'\t4011 main+3 (/bin/cat)' ']: 2' '@[]: 3' '@total: 17' >in
	stackcat in | expect_fields 'shop;ns::f(a, b);0x7f01;read|12' 'cat;main|2' '?|3'
	exits 1 stackcat <(head -n 4 in)
	said 'ends inside a stack'
}

@test "stackcat: dtrace" {
	lines 'CPU     ID                    FUNCTION:NAME' '  0  64091                        :tick-60s ' '' '  shop' \
		'              unix`trap+0x2c7' '' '              0x1234' '              a.out`main+0x1' '                7' '' \
		'              unix`idle' '               30' | stackcat | expect 'shop;a.out`main;0x1234;unix`trap 7' 'unix`idle 30'
}

@test "stackcat: folded stacks are merged, and exported with exact weights" {
	rows 'cycles stack' '1.5 a;b\x3bc' '2 a' '1 a;b\x3bc' >in
	stackcat in | expect 'a 2.0' 'a;b\x3bc 2.5'
	stackcat --folded in | expect_fields 'a 2.0' 'a;b:c 2.5'
}

@test "stackcat --pprof: is the message that profile.proto describes" {
	# Strings, the sample type and a mapping; the frames ?, a and b; a sample of 300 in b under a.
	echo 'a;b 300' | stackcat --pprof | gzip -d | cmp - <(
		printf '\x32\0\x32\7samples\x32\5count\x0a\4\x08\1\x10\2\x1a\4\x08\1\x38\1'
		printf '\x32\1?\x2a\4\x08\1\x10\3\x22\x08\x08\1\x10\1\x22\2\x08\1'
		printf '\x32\1a\x2a\4\x08\2\x10\4\x22\x08\x08\2\x10\1\x22\2\x08\2'
		printf '\x32\1b\x2a\4\x08\3\x10\5\x22\x08\x08\3\x10\1\x22\2\x08\3'
		printf '\x12\7\x0a\2\3\2\x10\xac\2'
	)
}

@test "stackcat: flame and calltree send such text to it, and it sends perf.data to perf" {
	refuses 'pipe it through stackcat' flame "$DRAW/perf.txt"
	refuses 'pipe it through stackcat' calltree <(lines '@[' '    main+32' ']: 12')
	refuses 'perf script | stackcat' stackcat <(printf 'PERFILE2h\0\0\0')
}
