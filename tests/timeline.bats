#!/usr/bin/env bats
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/draw.bash
source "$BATS_TEST_DIRNAME/helpers/draw.bash"

slices() {
	node "$TOP/tests/helpers/slices.js"
}

@test "timeline: calls nest within their threads, which a list of threads names and groups" {
	rows 'pid tgid name' '7 7 app' '8 7 worker' '9 9 -' >threads
	rows 'time pid event symbol' '0 7 enter main' '2 8 enter run' '2 8 enter f' '2 8 exit f' '3 7 enter g' >first
	rows 'symbol event pid time' 'g exit 7 5' 'run exit 8 6' 'old exit 9 7' >second
	timeline threads first second | slices | expect_fields \
		'thread_name|7|7|app' 'process_name|7|7|app' 'thread_name|7|8|worker' \
		'call|7|7|0|7|0|main|no exit in the input' 'call|7|8|2|6|0|run' 'call|7|8|2|2|1|f' \
		'call|7|7|3|5|1|g' 'instant|9|9|7|old|an exit with no entry'
	timeline </dev/null | expect '[]'
}

@test "timeline: depth ends the calls whose exits are missing" {
	rows 'time pid addr event depth method' '1 1 0x1 enter 4 a' '2 1 0x2 native-enter 5 -' '3 1 0x3 enter 6 ?' \
		'4 1 0x9 exit - z' '5 1 0x2 native-unwind 5 -' '6 1 0x4 enter 5 b' '7 1 0x5 enter 4 c' '8 1 0x6 exit 3 d' >in
	timeline in | slices | cut -f 1,4- | expect_fields 'call|1|7|0|a' 'call|2|5|1|native 0x2' 'call|3|5|2|? 0x3' \
		'instant|4|z|an exit with no entry' 'call|6|7|1|b' 'call|7|8|0|c' 'instant|8|d|an exit with no entry'
	timeline --depth 1 -k addr in | slices | grep ^call | cut -f 4- | expect '1 7 0 0x1' '7 8 0 0x5'
}

@test "timeline: calls that are too deep for Perfetto are left out, with a warning" {
	{ rows 'time event name' && seq 1200 | tsv_awk '{ print $1, $1 <= 600 ? "enter" : "exit", "f" }'; } >in
	exits 0 timeline in
	said 'left out 345 calls below level 255'
	slices <out | cut -f 4,5 | same_as <(seq 255 | tsv_awk '{ print $1, 1201 - $1 }')
	timeline --depth 512 in | grep -c '"B"' | expect 512
}

@test "timeline: samples are tracks, and strings are instants when they change" {
	rows 'time name value unit delta source' '0 used 5 bytes - a' '0 cause 1 string - a' '0 used -2 bytes - b' \
		'10 used 9 bytes 4 a' '10 cause 1 string - a' '20 used ? bytes ? a' '20 cause full string - a' >in
	timeline in | slices | sed 's/500000//g' | expect_fields 'process_name|0|0|a' 'counter|0|0|used bytes|5' \
		'instant|0|0|0|cause|1' 'process_name|1|1|b' 'counter|1|0|used bytes|-2' \
		'counter|0|10|used bytes|9' 'instant|0|0|20|cause|full'
	timeline -w delta in | slices | grep -v ^process | cut -f 3- | expect_fields '10|used delta|4'
	rows 'time name slot value' '1 n 1 0.5' '1 n 2 7' | timeline | slices | grep ^counter | cut -f 4- |
		expect_fields 'n id: 1 value|0.5' 'n id: 2 value|7'
}

@test "timeline: names stay text" {
	printf 'time\tevent\tname\n1\tenter\t%s\n' '\x22},{"a\\b\n\x00\xff é'$'\x01\xc0' | timeline | slices |
		cut -f 7 | expect_fields '"},{"a\b\n\x00\xff é\x01\xc0'
}

@test "timeline: bad rows are skipped and counted, and other columns are refused" {
	rows 'time pid event symbol' '5 1 enter a' '4 1 enter b' '6 1 jump c' 'x 1 enter d' '6 ? enter e' '6 1' '7 1 exit a' >in
	exits 1 timeline in
	said 'in: line 3: field 1, "4", is not in order.*; 5 rows skipped'
	slices <out | expect 'call 1 1 5 7 0 a'
	rows 'time name value unit' '1 n 1,5 bytes' >in
	exits 1 timeline in
	said '"1,5", is not a number'
	tail -n +2 "$DRAW/events" >bare
	refuses 'give -H to' timeline bare
	refuses 'and those of -k and -w' timeline -k nothing "$DRAW/events"
	rows 'first pid event symbol count' '1 1 enter a 2' >summed
	refuses 'must name the columns time' timeline summed
	refuses 'is a trace archive' timeline "$TOP/tests/data/qtz-1/family.qtz"
}

@test "timeline: qt-stack's events start the calls that the emulated system logged" {
	qt-stack -H --events -t :300000 -r "$MINIOS/root" -K "$MINIOS/vmlinux" "$MINIOS/trace" |
		timeline <(qt-pid -lH "$MINIOS/trace") - | slices >all
	tsv_awk '$1 == "call" { print $4, $3, $6, $7 }' all | sort | same_as <(expected "$MINIOS" stacks | tsv_awk '
		$1 < 300000 {
			split(last[$2], before, ";")
			count = split(last[$2] = $3, now, ";")
			for (i = 1; i <= count && now[i] == before[i]; i++) continue
			for (; i <= count; i++) print $1, $2, i - 1, now[i]
		}' | sort)
	grep -qP '^process_name\t.*alpha$' all
}

@test "timeline: qt-method's rows, with exits that are missing or have no entry" {
	qt-method -H "$SCENARIOS/dalvik-unbalanced/trace" | timeline | slices | cut -f 1,4- | sed 's/(.*//' | expect \
		'instant 49 java.lang.String.length' 'call 56 91 0 java.lang.Thread.run' 'call 63 77 1 com.example.Demo.onCreate' \
		'call 70 77 2 java.lang.String.length' 'instant 84 java.lang.String.<init>'
}

@test "timeline: every sample of counters is there" {
	counters -H -i 0.01 -n 2 "$COUNTERS/hsperfdata/jdk17-g1.hsperf" >samples
	timeline samples | slices | grep ^counter | cut -f 3- >got
	[ -s got ]
	tsv_awk 'NR > 1 && $4 != "string" { print $1, $2 " " ($4 == "-" ? "value" : $4), $3 }' samples | same_as got
}

@test "timeline: a delta falls to 0 where counters -c has no row" {
	rows 'time name delta' '0 gc -' '100 gc 1' '800 gc 1' '900 gc 2' '900 other 5' '1600 gc 1' >in
	exits 0 timeline -w delta in
	said 'has only changes.* 100$'
	slices <out | grep ^counter | cut -f 3- | sort -n | expect_fields '100|gc delta|1' '200|gc delta|0' \
		'800|gc delta|1' '900|gc delta|2' '900|other delta|5' '1000|gc delta|0' '1000|other delta|0' '1600|gc delta|1'
	rows 'time name delta' '0 gc 0' '100 gc 1' '800 gc 1' | timeline -w delta | grep -c '"C"' | expect 3
}

@test "timeline: sampled stacks are calls in time order, which end where the thread has no samples" {
	rows 'time pid stack' '0 1 main;a' '10 1 main;a;b' '12 2 run' '20 1 main;c' '30 1 main' '40 1 -' '50 1 main' \
		'500 1 main;a' | timeline | slices | cut -f 3- | sort | expect '1 0 20 1 a' '1 0 40 0 main' '1 10 20 2 b' \
		'1 20 30 1 c' '1 50 60 0 main' '1 500 510 0 main' '1 500 510 1 a' '2 12 22 0 run'
	rows 'time cycles stack' '0 5 f' '5 2 f;g' '9 1 f' | timeline | slices | cut -f 4- |
		expect '0 7 0 f' '5 7 1 g' '9 10 0 f'
	v8cat -H -f time,stack "$V8/node/node12-mix.log" 2>/dev/null | timeline --depth 9 | slices >all
	grep -q ^call all
}

@test "timeline: a sleep after the first sample is no call" {
	for count in 4 1000; do
		{ rows 'time stack' '0 start' && seq -f $'%.0f\twork' 90010 10 $((90000 + 10 * count)); } |
			timeline | slices | cut -f 4- | expect '0 10 0 start' "90010 $((90010 + 10 * count)) 0 work"
	done
}

@test "timeline: each V8 log is a track, from one input to the next" {
	rows 'time stack log' '0 f main.log' '10 f main.log' '5 g worker.log' '15 g worker.log' >ticks
	rows 'time symbol log' '7 g worker.log' >deopts
	timeline ticks deopts >json
	slices <json | grep -P '^(call|instant)' | cut -f 1,3- | sort | expect 'call 0 0 20 0 f' 'call 1 5 25 0 g' 'instant 1 7 g worker.log'
	grep -q 'thread_name.*worker.log' json
}

@test "timeline: other events are instants, with their fields" {
	rows 'time kind symbol reason' '7 eager f wrong-map' | timeline |
		node -p 'const [e] = JSON.parse(fs.readFileSync(0)); [e.ph, e.ts, e.name, Object.entries(e.args)].join()' |
		expect i,7,f,kind,eager,reason,wrong-map
	v8log -H deopt "$V8/node/node12-mix.log" >in
	timeline in | grep -c '"ph":"i"' | expect "$(($(wc -l <in) - 1))"
}

@test "timeline --shortest: keeps just the calls that last so long" {
	qt-stack -H --events -t :300000 -r "$MINIOS/root" -K "$MINIOS/vmlinux" "$MINIOS/trace" >in
	timeline --shortest 0.5ms in | slices | grep ^call | sort |
		same_as <(timeline in | slices | tsv_awk '$1 == "call" && $5 - $4 >= 500' | sort)
	refuses 'give a time' timeline --shortest soon in
}

@test "timeline: tables that were joined keep their own headers" {
	rows 'pid name' '7 app' 'time pid event symbol' '0 7 enter f' 'symbol event time pid' 'f exit 4 7' | timeline |
		slices | expect 'thread_name 7 7 app' 'process_name 7 7 app' 'call 7 7 0 4 0 f'
}
