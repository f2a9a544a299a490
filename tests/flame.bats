#!/usr/bin/env bats
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/draw.bash
source "$BATS_TEST_DIRNAME/helpers/draw.bash"

# The boxes of a still picture that have titles: level, x, width, the meaning of the colour, title.
boxes() {
	awk -F '"' -v OFS='\t' '
		/^<rect class=.*<title>/ {
			title = $0
			gsub(/^[^>]*><title>|<\/title>.*/, "", title)
			colour[++count] = substr($2, 1, 1); place[count] = -$6 / 18 OFS $4 OFS $8 + 0.5; text[count] = title
		}
		/^<g class="key"/ { meaning[$4] = $6 }
		END { for (i = 1; i <= count; i++) print place[i], meaning[colour[i]], text[i] }'
}

labels() {
	sed -n 's/^<rect .*<\/rect><text[^>]*>\(.*\)<\/text>$/\1/p'
}

legend() {
	sed -n 's/^<g class="key".*>\(.*\)<\/text><\/g>$/\1/p'
}

need_browser() {
	CHROMIUM=${CHROMIUM:-$(command -v chromium || command -v chromium-browser)} || skip 'Chromium is not installed'
}

browse() {
	timeout 120 node "$TOP/tests/helpers/browser.js" "$CHROMIUM" "$@"
}

@test "flame: boxes are as wide as their weights, and lie on their callers in order of name" {
	flame --width 1032 "$DRAW/stacks" | boxes | cut -f 1-3,5 | expect_fields \
		'1|0|1000|main (100, 100.00%)' '2|0|350|emit (35, 35.00%)' '3|0|350|write (35, 35.00%)' \
		'2|350|600|parse (60, 60.00%)' '3|350|300|lex (30, 30.00%)' \
		'3|650|200|parse (20, 20.00%)' '4|650|200|lex (20, 20.00%)'
	flame --width 1032 --up "$DRAW/stacks" | boxes | grep ^1 | cut -f 2,3,5 | expect_fields \
		'0|500|lex (50, 50.00%)' '500|50|main (5, 5.00%)' '550|100|parse (10, 10.00%)' '650|350|write (35, 35.00%)'
	rows 'stack cycles' 'a;b;c 0.5' 'a;d 1' 'a;e 8.5' | flame --min 20 | boxes | cut -f 1,5 | expect_fields \
		'1|a (10.0 cycles, 100.00%)' '2|(others) (1.5 cycles, 15.00%)' '2|e (8.5 cycles, 85.00%)'
	flame </dev/null | grep -c '>all: 0<' | expect 1
}

@test "flame: the order of the input does not matter" {
	random_stacks >in
	flame in >want
	sort -r in | flame | cmp - want
}

@test "flame: colours tell the kind of code" {
	kinds() { printf '%s 1\n' "${@#*=}" | flame | boxes | cut -f 4 | diff <(lines "${@%%=*}") -; }
	kinds 'JavaScript=(anonymous) /a/b.js:1:2' 'no name=?' 'V8 builtin=ArrayMap' 'no name=[libc.so.6]' \
		'regular expression=^a+\d' 'native=memcpy' 'JavaScript=old a.js:3' 'Node library=run node:fs:1:2' \
		'C++, Rust=v8::Heap::Scavenge(int)'
	kinds 'native=Init' 'other JIT code=Interpreter_[j]' 'array=[B' 'inlined=a/B.c_[i]' 'Java=demo.Event' \
		'script=f (a/b.py:3)' 'native=f.isra.0' 'Java=java.lang.String' 'Java=java/io/File:.exists_[j]' 'kernel=schedule_[k]'
	echo 'main;vector_swi;do_it;handler(int) 1' | flame | boxes | cut -f 4,5 | sed 's/ (.*//' |
		expect_fields 'native|main' 'kernel|vector_swi' 'kernel|do_it' 'C++, Rust|handler(int)'
	lines 'a;b_[k] 1' 'a;b_[k];on_signal 1' 'a;sys_init;c 2' | flame | legend |
		expect_fields 'native 75.0%' 'kernel 25.0%'
}

@test "flame: --up and --min change no frame's colour and no share in the legend" {
	lines 'main;sys_read;memcpy 6' 'main;memcpy 3' 'main;f(int) 1' >in
	flame --up in | legend | expect_fields 'C++, Rust 10.0%' 'native 30.0%' 'kernel 60.0%'
	flame --min 50 in | legend | expect_fields 'C++, Rust 10.0%' 'native 30.0%' 'kernel 60.0%' merged
	flame --up in | boxes | cut -f 4,5 | sed 's/ (.*//' | expect_fields 'C++, Rust|f(int)' 'native|main' \
		'native|memcpy' 'native|main' 'kernel|memcpy' 'kernel|sys_read' 'native|main'
}

@test "flame: a label that does not fit keeps what tells most" {
	printf '%s 1\n' 'run /a/very/long/path/to/b.js:1:2' '(anonymous) /a/very/long/path/c.js:3:4' \
		'void n::(anonymous namespace)::B<a::c<int> >::f(x::y) const' 'org/some/long/package/Class.method' \
		'x&x&x&x&x&x&x&x&x&x&x&x&x&x&' '漢字漢字漢字漢字漢字漢字漢字' | paste -s -d ';' | sed 's/ 1;/;/g' |
		flame --width 200 | labels | expect_fields 'run b.js:1:2' 'c.js:3:4' 'B::f' 'Class.method' \
		"$(printf 'x&amp;%.0s' {1..11})x…" '漢字漢字漢字漢字漢字漢…'
	echo '(anonymous namespace):: 1' | flame | labels | expect_fields '(anonymous namespace)::'
}

@test "flame -d: what went away stays in view, and colours tell the change" {
	flame -d --width 382 "$DRAW/stacks" "$DRAW/new-stacks" | boxes | cut -f 3- | expect_fields \
		'350|20–50% less|main (100 → 75, -25.00%)' '170|25–100% more|emit (35 → 50, +42.86%)' \
		'30|new|pack (0 → 15)' '140|about the same|write (35 → 35, +0.00%)' \
		'160|under half|parse (60 → 20, -66.67%)' '80|under half|lex (30 → 10, -66.67%)' \
		'40|gone|parse (20 → 0, -100.00%)' '40|gone|lex (20 → 0, -100.00%)'
	refuses 'compares two files' flame -d "$DRAW/stacks"
}

@test "flame -d: one input has both weights on each line" {
	lines 'a;thread 1 10 0' 'a;f(x, y) 10 30' 'b 0 2.5' | flame -d | boxes | cut -f 4- | expect_fields \
		'25–100% more|a (20.0 → 30.0, +50.00%)' 'over double|f(x, y) (10.0 → 30.0, +200.00%)' \
		'gone|thread 1 (10.0 → 0.0, -100.00%)' 'new|b (0.0 → 2.5)'
	lines 'a 1 2' 'b 3' >in
	exits 1 flame -d in
	said 'line 2.*is not a stack and two weights'
}

@test "flame, in Chromium: zoom, search and tooltips, down to frames too narrow for the picture" {
	need_browser
	rows 'stack cycles' 'main;parse;lex 30000' 'main;parse;parse;lex 20000' 'main;parse 10000' \
		'main;emit;write 36000' 'main;idle;lexer 20' 'main;idle 3980' | flame >graph.svg
	run -1 grep -q '<title>lexer' graph.svg
	browse graph.svg point parse read '#tooltip' click parse labels zoomed \
		press / type LEX read '#found' labels searched click Reset click idle labels narrow \
		press Escape press Escape labels whole press / type '/^pa.se$/' read '#found' \
		press Escape type '/(/' read '#found' click native read '#found' \
		evaluate 'new Promise(done => { onhashchange = () => done("back"); history.back(); })' labels back >seen
	expect_fields parse 'total: 60,000 cycles, 60.00%' 'self: 10,000 cycles, 10.00%' native \
		'50,020 cycles, 50.02%' '60,000 cycles, 60.00%' 'not a regular expression' '100,000 cycles, 100.00%' back <seen
	expect 'main 0 100 below' 'parse 0 100' 'lex 0 50' 'parse 50 33' 'lex 50 33' <zoomed
	expect 'main 0 100 missed below' 'parse 0 100 missed' 'lex 0 50 found' 'parse 50 33 missed' 'lex 50 33 found' <searched
	expect 'main 0 100 missed below' 'idle 0 100 missed' <narrow
	expect 'main 0 100' 'emit 0 36' 'idle 36 4' 'parse 40 60' 'write 0 36' 'lex 40 30' 'parse 70 20' 'lex 70 20' <whole
	expect 'main 0 100 below' 'idle 0 100' <back
}

@test "flame, in Chromium: names, the unit and the title stay text, in a comparison too" {
	need_browser
	attack='</title></metadata>]]><script>alert(1)</script><!-- &amp "'\'
	printf 'stack\t<unit>\n%s;b\\t\\x3b\x01\xff\xef\xbf\xbfé\t%s\n' "$attack" 1 >before
	sed 's/1$/2.5/' before >after
	flame -d -w '<unit>' --title "$attack" before after >graph.svg
	browse 'graph.svg#search=script' evaluate document.title evaluate 'document.querySelectorAll("script").length' \
		read '#found' labels shown point 'b\t' read '#tooltip' >seen
	name='b\t;\x01\xff\xef\xbf\xbfé'
	change='1.0 → 2.5 <unit>, +150.00%'
	expect_fields "$attack" 1 "$change" "$name" "total: $change" "self: $change" 'over double' <seen
	expect_fields "$attack|0|100|found" "$name|0|100|missed" <shown
}

@test "flame: the README's picture is the one that this command draws" {
	flame --title 'Requests to a Node web server' --width 1000 "$TOP/tests/data/server.folded.zst" |
		cmp - "$TOP/man/flame.svg"
}

@test "flame --heaviest: callees go by weight" {
	lines 'a 1' 'b;x 1' 'b;y 2' | flame --heaviest | boxes | cut -f 1,5 | cut -d ' ' -f 1 | expect '1 b' '2 y' '2 x' '1 a'
}

@test "flame -d --scale: the colours show how shares changed" {
	lines 'read 100 20' 'sort 300 20' | flame -d --scale | boxes | cut -f 4- | expect_fields \
		'25–100% more|read (10.0 → 20.0, +100.00%)' '20–50% less|sort (30.0 → 20.0, -33.33%)'
	refuses 'needs -d' flame --scale "$DRAW/stacks"
	refuses 'above 0' flame -d --scale "$DRAW/stacks" /dev/null
}

@test "flame: native frames have their library's colour, where the rows tell it" {
	# shellcheck disable=SC2016
	lines 'a"&b`main;libc.so`read 3' 'a"&b`main 1' 'List`1.Add 4' | flame | legend | tail -n 2 |
		expect_fields 'libc.so 37.5%' 'a&quot;&amp;b 12.5%'
	rows 'stack object count' 'main;read /lib/libc.so 3' 'main prog 1' 'init a 2' 'init b 2' | flame | legend |
		expect_fields 'native 50.0%' 'libc.so 37.5%' 'prog 12.5%'
}
