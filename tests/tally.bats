#!/usr/bin/env bats
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"

@test "tally: counts whole rows, largest first and ties in byte order" {
	rows b 'a x' é B b a | tally | expect 'b 2' 'B 1' 'a 1' 'a x 1' 'é 1'
}

@test "tally: equals awk and sort on many keys, on any processor" {
	awk -v rows=200000 -v keys=70000 -f "$TOP/tests/bench/rows.awk" >in
	tsv_awk '{ print $4, $2, $5, 1 }' in | awk_sum 2 >by-key
	sort -s -t $'\t' -k 3,3nr by-key >by-size
	for level in "${CPU_LEVELS[@]}"; do
		TRACETAB_CPU=$level tally -k 4,2 -w 5,count in | same_as by-size
	done
	tally -o -k -2,2 -w -1,count in | same_as by-key
	tally -n 500 -k 4,2 -w 5,count in | same_as <(head -n 500 by-size)
	tally -o -n 500 -k 4,2 -w 5,count in | same_as <(head -n 500 by-size | sort)
	zstd -c in | tally -o -k 2,3 | same_as <(tsv_awk '{ print $2, $3, 1 }' in | awk_sum 2)
}

@test "tally: keys are bytes, copied untouched" {
	printf '%b\n' 1 01 1.0 0x1 'a\\tb' '\xff' 'x\0y' 'x\0z' 'x ' | tally -o | cut -f 1 |
		cmp - <(printf '%b\n' 01 0x1 1 1.0 'a\\tb' 'x\0y' 'x\0z' 'x ' '\xff')
}

@test "tally -o: its output joins" {
	rows 'b 1' 'a! 1' 'a 1' | tally -o -k 1 >left
	rows a b a! a | tally -o >right
	join -t $'\t' --check-order left right | expect 'a 1 2' 'a! 1 1' 'b 1 1'
}

@test "tally: sums are exact to 64 bits, signed or not" {
	rows 'a 9007199254740993' 'a 2' 'b 18446744073709551614' 'b +1' 'c -9223372036854775807' 'c -1' 'd -3' 'd 3' |
		tally -k 1 -w 2 | expect 'b 18446744073709551615' 'a 9007199254740995' 'd 0' 'c -9223372036854775808'
}

@test "tally: an overflow is reported with its line, and its sum is ?" {
	rows 'a 18446744073709551615' 'b 1' 'a 1' 'a 1' | exits 1 tally -k 1 -w 2
	said 'standard input: line 3: a sum overflows 64 bits'
	expect 'a ?' 'b 1' <out
}

@test "tally: bad rows are skipped, and the first is reported with its line" {
	for weight in x 1.5.0 1e 1e20 . 0x10 1,000 18446744073709551616; do
		rows 'a 1' '' "b $weight" c 'a 2' | exits 1 tally -k 1 -w 2
		said "line 3: field 2, \"$weight\", is not a number.*; 2 rows skipped"
		expect 'a 3' <out
	done
	rows 'a b' c | exits 1 tally -k 2
	said 'line 2: too few fields'
}

@test "tally: - weighs nothing, and so does ? but with status 1" {
	rows 'a 1' 'a -' 'b -' | tally -k 1 -w 2 | expect 'a 1' 'b 0'
	rows 'a 1' 'a ?' 'a ?' | exits 1 tally -k 1 -w 2
	said 'line 2: .*2 weights skipped'
	expect 'a 1' <out
}

@test "tally: no rows give no rows" {
	tally </dev/null | expect
	tally -P -k symbol -w cycles </dev/null | expect
	tally -H -k symbol -w cycles </dev/null | expect 'symbol cycles'
	rows 'pid cycles' | tally -H -w cycles | expect 'pid cycles'
}

@test "tally: headers are found by vocabulary or by a given name, and dropped" {
	rows 'pid cycles' '1 5' 'pid cycles' '1 6' | tally -k 1 -w 2 | expect '1 11'
	rows 'fruit price' 'fig 5' | tally -H -k 1 -w price | expect 'fruit price' 'fig 5'
	rows 'Fruit Price' 'fig 5' | tally -k fruit -w price | expect 'fig 5'
	rows 'fig 5' | tally -H -k 1 -w 2 | expect 'field1 field2' 'fig 5'
	rows time time | tally | expect 'time 2'
	rows 'time fig' | tally | expect 'time fig 1'
	refuses 'no field "size" in the first line, "pid.tcycles"$' tally -w size < <(rows 'pid cycles')
	refuses 'give -H to the first tool' tally -k pid < <(rows '1 5')
	refuses 'no quotes around them' tally -k pid < <(rows '"pid" "cycles"')
}

@test "tally: each file has its own header, or goes on from the one before" {
	rows 'pid cycles' '1 5' >a
	rows '1 1' >b
	rows 'cycles pid' '7 1' >c
	tally -k pid -w cycles a b - <c | expect '1 13'
	refuses 'absent: No such file' tally a absent
}

@test "tally -H: its output can be tallied again" {
	rows a b a | tally -H >one
	rows b b | tally -H >two
	tally -H one two | expect 'field1 count' 'b 3' 'a 2'
	cat one two | tally -k 1 | expect 'b 3' 'a 2'
	rows 'fruit n' 'fig 2' 'fig 3' | tally -H -k fruit >three
	tally three three | expect 'fig 4'
	rows 'pid count' '1 5' '2 5' | tally -H -k count | tally -H | expect 'key_count count' '5 10'
	refuses 'other columns than the file before' tally <(rows 'pid bb count') <(rows 'bb pid count')
}

@test "tally: FIELD/N rounds numbers and addresses down" {
	rows 0 99 100 -1 -100 - '?' | tally -o -k 1/100 | expect '- 1' '-100 2' '0 2' '100 1' '? 1'
	rows 'addr size' '0x0000807f 1' '0x00008040 2' '0xffffffff81000041 4' | tally -H -k addr/0x40 -w size |
		expect 'addr size' '0xffffffff81000040 4' '0x00008040 3'
	rows 5 x | exits 1 tally -k 1/2
	said 'line 2: field 1, "x"'
}

@test "tally -d: the largest change comes first" {
	rows 'same 5' 'gone 7' 'grew 1' >a
	rows 'new 2' 'grew 4' 'same 5' 'grew 1' >b
	tally -dH -k 1 -w 2 a b | expect 'field1 before after delta' 'gone 7 0 -7' 'grew 1 5 4' 'new 0 2 2' 'same 5 5 0'
	refuses 'two files' tally -d a
	refuses 'one weight' tally -d -w 1,2 a b
}

@test "tally -P: aligned, with shares of the whole, and safe for a terminal" {
	printf '%b\n' 'object\tsymbol\tcycles' 'libc\tsort\t1200' 'é\t\033[2J\t300' 'x\ty\t100' |
		tally -HP -n 2 -w cycles | diff - <(
		echo 'cycles        %                object  symbol'
		echo '  1200   75.00%  ████████████  libc    sort'
		printf '%s\n' '   300   18.75%  ███           é       \x1b[2J'
	)
}

@test "tally: bad options are refused" {
	refuses 'no field 0' tally -k 0
	refuses 'empty' tally -k 1,,2
	refuses 'multiple of 0' tally -k 1/0
	refuses 'too small' tally -n -1
}

@test "tally: saved files give the clean result, or a message that names the cause" {
	printf '\xef\xbb\xbfname\tsize\r\na\t 1 \r\n\t\r\n\r\na\t2' >saved
	cat saved <(echo) saved | tally -k name -w size | expect 'a 6'
	refuses 'with tabs between' tally -k name <(echo name,size)
	refuses 'UTF-16' tally <(printf '\xff\xfea\0\n\0')
	refuses 'CR alone' tally <(printf 'a\rb\r')
	refuses 'binary data' tally "$SCENARIOS/basic/trace/qtrace.static"
	refuses 'Is a directory' tally .
}

@test "tally: a line past the limit is refused" {
	exits 1 tally <(echo a && head -c 70000000 /dev/zero | tr '\0' x)
	said 'line 2: a line is longer than 64 MiB'
	expect 'a 1' <out
}

@test "tally: decimal weights are added exactly" {
	rows 'a 1.5' 'b 0.25' 'a 2' 'c 0.1' 'c 0.2' 'd 1e3' 'd -2.5E-1' | tally -k 1 -w 2 | expect 'd 999.75' 'a 3.5' 'c 0.3' 'b 0.25'
	rows 'a 18446744073709551614' 'a 0.000000000000000001' | tally -k 1 -w 2 | expect 'a 18446744073709551614.000000000000000001'
	rows 'a 1 .5' 'a 2 0.25' | tally -k 1 -w 2,3 | expect 'a 3 0.75'
	tally -d -k 1 -w 2 <(rows 'a 2' 'b 1') <(rows 'a 0.5' 'b 1.25') | expect 'a 2 0.5 -1.5' 'b 1 1.25 0.25'
	printf 'a;b 0.5\na;c 3.25\n' | calltree -H | tally -k frame -w self | expect 'c 3.25' 'b 0.5' 'a 0'
	yes $'a\t18446744073709551615.000000000000000001' | head -n 40 >huge || true
	exits 1 tally -k 1 -w 2 huge
	expect 'a ?' <out
}

@test "tally -P: wide characters fill two cells" {
	rows '日本語 x' 'abcdef y' | tally -P -k 1,2 | grep -o '[^ ]*  *[xy]$' | sort | same_as <(printf '%s\n' 'abcdef  y' '日本語  x')
}

@test "tally: no data row is lost as a header" {
	rows name name key name | exits 0 tally -k name
	said 'line 2: equals the header, and is kept as data'
	expect 'name 2' 'key 1' <out
	rows pid 1 pid 1 | tally -k pid | expect '1 2'
	rows 'fig count' 'pear size' | tally -k 2 | expect 'count 1' 'size 1'
	rows 'key name' 'size name' 'free data' 'name name' | tally -k name | expect 'name 2' 'data 1'
}

@test "tally: a header that changes is followed by name, or refused" {
	rows 'symbol object' 'f lib' 'object symbol' 'lib f' | tally -k symbol | expect 'f 2'
	rows 'pid cycles' '1 5' 'time cycles pid' '9 2 1' 'pid cycles' '1 1' >in
	tally -k pid -w cycles in | expect '1 8'
	refuses 'line 3: the header changes, and field 1 with it' tally -k 1 -w cycles in
	refuses 'line 3: has other columns than the header before' tally -w cycles in
	refuses 'no field "pid" in a later header' tally -k pid <(rows 'pid count' '1 5' 'bb count' '1 5')
}

@test "tally: a title, another separator or a trailing tab never turns sums into counts" {
	rows 'fruit Count' 'fig 1200' 'nut 35' 'fig 4500' >clean
	for edit in '' 's/$/\t/' 's/$/\t\t\r/'; do sed "$edit" clean | tally | expect 'fig 5700' 'nut 35'; done
	tsv_awk '{ print $2, $1 }' clean | tally | expect 'fig 5700' 'nut 35'
	refuses 'line 3: the header has a title' tally -k 1 <(printf 'Build 7\t\n\n' && sleep 0.1 && cat clean)
	for title in 'Build 7' 'What Amount'; do refuses 'line 2: the header has a title' tally <(rows "$title" && cat clean); done
	rows ' name size' '0 fig 5' | tally -k 2 -w 3 | expect 'fig 5'
	refuses 'has commas' tally <(tr '\t' , <clean)
	refuses 'has semicolons' tally <(echo title && tr '\t' ';' <clean)
	refuses 'has spaces' tally <(expand clean)
	refuses 'has spaces' tally <(expand clean | sed '1a -----   -----')
	refuses 'has bars' tally <(sed -E 's/^|\t|$/ | /g; 1a |---|--:|' clean)
	refuses 'has quotes' tally <(sed -E 's/[^\t]+/"&"/g' clean)
	refuses 'the lines end in a tab' tally -k 1 -w -1 <(rows 'fig 1 ' 'nut 2 ')
	printf '%s\n' 'word count' 'line count' | tally | cut -f 2 | expect 1 1
}

@test "tally -P: sums that are no parts of a whole have no percentage" {
	tally -dP -k frame -w total <(echo 'a;b 100' | calltree -H) <(echo 'a;b 200' | calltree -H) |
		awk '{ print $3 "\t" $4 }' | expect '100 -' '100 -'
	rows 'a 3' 'b -1' | tally -P -w 2 | awk '{ print $2 }' | expect - -
}

@test "tally -d --scale: brings the first file to the total of the second" {
	tally -d --scale -w 2 <(rows 'read 100' 'sort 300') <(rows 'read 20' 'sort 20') | expect 'read 10 20 10' 'sort 30 20 -10'
	tally -d --scale -w 2 <(rows 'a 1' 'b 2') <(rows 'a 1') | expect 'a 0.333 1 0.667' 'b 0.667 0 -0.667'
	refuses 'need -d' tally --scale /dev/null
}

@test "tally -d --max: status 3 if the total grew by more" {
	rows 'a 600' 'b 400' >before
	rows 'a 500' 'c 507' >after
	exits 0 tally -d --max 0.7% -w 2 before after
	exits 3 tally -d --max 0.69 -n 1 -w 2 before after
	said 'grew by 0.70%, from 1000 to 1007'
	expect 'c 0 507 507' <out
	exits 0 tally -d --max 0 -w 2 after before
	refuses 'null: has no total for --max' tally -d --max 2 -w 2 before /dev/null
	refuses 'give a percentage' tally -d --max much before after
}

@test "tally: a stray tab splits no key, and a header behind a # is refused" {
	printf 'name\tcount\nparse\t1200\t\nparse\t4\n' | tally | expect 'parse 1204'
	printf '# count\tname\n12\tparse\n' >table
	refuses 'the header starts with a #' tally -k 2 table
	printf 'route,millis\na,10\na,2.5\n' >table
	refuses 'the header has commas' tally table
}
