#!/usr/bin/env bats
# The conventions of filters, through qt-sym.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"

symbol() {
	name_rows "$SCENARIOS/basic" -f symbol "$@"
}

@test "filter: a header is passed on once, with the new names" {
	rows 'time pid addr' '33 1 0x8094' 'time pid addr' '33 1 0x80c4' | symbol |
		expect 'time pid addr symbol' '33 1 0x8094 main' '33 1 0x80c4 helper'
	rows 'When Who Where note' '33 1 0x8094 x' | symbol | expect 'When Who Where note symbol' '33 1 0x8094 x main'
	rows 'addr first pid' '0x8094 33 1' | symbol | expect 'addr first pid symbol' '0x8094 33 1 main'
}

@test "filter: -H makes up a header that the next tool knows, and swallows no row" {
	rows '33 1 0x8094 7' | symbol -H | tee out | expect 'time pid addr field4 symbol' '33 1 0x8094 7 main'
	tally -k 5 -w 4 out | expect 'main 7'
	symbol -H </dev/null | expect 'time pid addr symbol'
	symbol </dev/null | expect
}

@test "filter: -k takes a name or a number, and names that are taken are changed" {
	rows 'time pid addr target' '33 1 0x8094 0x80c4' | symbol | symbol -k target | symbol -k 4 | tee out |
		expect 'time pid addr target symbol target_symbol target_symbol_2' '33 1 0x8094 0x80c4 main helper helper'
	tally -k -1 out | expect 'helper 1'
	rows '33 1 0x8094 0x80c4' | symbol -k -1 | expect '33 1 0x8094 0x80c4 helper'
	refuses 'no field "target" .*give -H' symbol -k target < <(rows '33 1 0x8094')
	refuses 'no field "pid" in the first line, "time.taddr.tbb"$' symbol < <(rows 'time addr bb' '33 0x8094 1')
}

@test "filter: rows as people type or save them" {
	printf '\xef\xbb\xbf33\t1\t0X80C4\r\n\r\n \t \n 33 \t1\t 80c4 \n33\t1\t00000000`000080c4\n33\t1\t0x80C4' |
		symbol | diff - <(printf '%b\thelper\n' '33\t1\t0X80C4' ' 33 \t1\t 80c4 ' '33\t1\t00000000`000080c4' '33\t1\t0x80C4')
}

@test "filter: - and ? pass quietly, and a kernel address needs no thread" {
	rows '33 1 -' '33 ? 0x8094' '? ? 0xc0008000' | exits 0 symbol
	said
	expect '33 1 - ?' '33 ? 0x8094 ?' '? ? 0xc0008000 stext' <out
}

@test "filter: bad keys get ?, one message and status 1" {
	rows '33 1 main' '33 1 0x8094' '33 1' 'x 1 0x8094' '33 1 0x10000000000008094' | exits 1 symbol
	said 'line 1: field 3, "main", is not an address; 4 rows'
	expect '33 1 main ?' '33 1 0x8094 main' '33 1 ?' 'x 1 0x8094 ?' '33 1 0x10000000000008094 ?' <out
	echo '33 1 0x8094' | exits 1 symbol
	said 'separated by tabs'
}

@test "filter: it answers each row before the next is sent" {
	mkfifo questions answers
	symbol <questions >answers &
	exec 5>questions 6<answers
	for pair in 0x8094:main 0x80c4:helper; do
		rows "33 1 ${pair%:*}" >&5
		read -r -t 20 _ _ _ name <&6
		[ "$name" = "${pair#*:}" ]
	done
	exec 5>&- 6<&-
	wait "$!"
}

@test "filter: long rows, and more addresses than it remembers" {
	awk 'BEGIN { for (i = 0; i < 300000; i++) printf "33\t1\t0x%08x\n", i % 2 ? 32916 : 268435456 + i }' |
		symbol | cut -f 4 | sort | uniq -c | awk '{ print $1, $2 }' | diff - <(printf '%s\n' '150000 ?' '150000 main')
	long=$(head -c 300000 /dev/zero | tr '\0' x)
	rows "33 1 0x8094 $long" '33 1 0x80c4 y' | symbol | expect "33 1 0x8094 $long main" '33 1 0x80c4 y helper'
}

@test "filter: a header that changes, or has a title above it, is refused" {
	rows 'time pid addr' '33 1 0x8094' 'pid time addr' '1 33 0x8094' | exits 2 symbol
	said 'line 3: the header changes'
	expect 'time pid addr symbol' '33 1 0x8094 main' <out
	rows Title 'time pid addr' '33 1 0x8094' >in
	refuses 'line 2: the header has a title' symbol <in
}
