#!/usr/bin/env bats
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"

# A sample's blocks as: time pid addr bb insns cycles isa recnum.
expected_blocks() {
	expected "$1" blocks | tsv_awk '{ print $1, $2, "0x" $4, $3, $6, $7, $5, NR }'
}

@test "qt-bb: every sample's blocks, raw, compressed and post-processed" {
	[ "$(samples | wc -l)" = 46 ]
	for sample in $(samples); do
		expected_blocks "$sample" >want
		for trace in $(forms "$sample"); do
			echo "$trace"
			qt-bb -f +isa,recnum "$trace" | same_or_empty want
			qt-bb "$trace" | same_or_empty <(cut -f 1-6 want)
		done
	done
}

@test "qt-bb: columns come in any order" {
	qt-bb -f recnum,isa,cycles,pid,bb,time,count "$MINIOS/trace" |
		same_as <(expected_blocks "$MINIOS" | tsv_awk '{ print $8, $7, $6, $2, $4, $1, 1 }')
}

@test "qt-bb: tgid is the thread's process" {
	qt-bb -H -f pid,tgid "$SCENARIOS/fork-clone/trace" | uniq |
		expect 'pid tgid' '0 -' '1 1' '2 2' '3 1' '1 1' '3 1'
}

@test "qt-bb: -t, -p and -a keep the blocks that awk keeps" {
	expected_blocks "$MINIOS" >all
	check() {
		tsv_awk "$1" all >want
		[ -s want ]
		qt-bb -f +isa,recnum "${@:2}" "$MINIOS/trace" | same_as want
	}
	check '$1 >= 500000 && $1 < 700001' -t 500000:700001
	check '$1 < 1000' -t :1000
	check '$1 >= 1500000' --time=1500000:
	check '$2 == 0 || $2 == 1' -p 0,1
	check '$2 == 0 || $2 == 1' -p 0 -p 1
	check '$3 "" >= "0xc0000000"' -a C0000000:
	check '$3 "" >= "0x00008200" && $3 "" < "0x00009000" && $1 >= 90000' -a 0x8200:0x9000 -t 90000:
	qt-bb -t 17:33 -f time "$SCENARIOS/basic/trace" | expect 17
	qt-bb -t 17:17 "$SCENARIOS/basic/trace" | expect
}

@test "qt-bb -s: sums equal the expected blocks, and first is the earliest time" {
	for sample in $(samples); do
		echo "$sample"
		expected_blocks "$sample" >all
		qt-bb -s -f pid,addr,insns,cycles,count "$sample/trace" | sort |
			same_or_empty <(tsv_awk '{ print $2, $3, $5, $6, 1 }' all | awk_sum 2)
		qt-bb -s -f bb,first "$sample/trace" | cut -f 1,2 | sort |
			same_or_empty <(tsv_awk '!seen[$4]++ { print $4, $1 }' all | sort)
	done
}

@test "qt-bb -s: a profile is the same with and without it, under any selection" {
	profile() {
		qt-bb -H "${@:2}" "$1/trace" | name_rows "$1" -f +process,tgid,mode 2>/dev/null |
			tally -k pid,tgid,process,mode,object,symbol -w cycles,insns,count
	}
	for sample in $(samples); do
		for selection in -t0: -t40:100000 -p1,2,5 -a8000:c0008050 '-t30: -p1 -a:b0000000'; do
			echo "$sample $selection"
			read -ra options <<<"$selection"
			profile "$sample" "${options[@]}" >want
			profile "$sample" -s "${options[@]}" | same_or_empty want
		done
	done
}

@test "qt-bb -s: rows merge unless the thread's mappings differ" {
	qt-bb -sH "$SCENARIOS/exc-cut/trace" | tsv_awk 'NR == 1 || $4 == 3' |
		expect 'first pid addr bb insns cycles count' '33 1 0x00008094 3 29 56 4'
	qt-bb -s -f time,pid,addr,cycles -p 5 "$SCENARIOS/pid-reuse/trace" | sort |
		expect '33 5 0x00008094 32' '81 5 0x00008094 16'
	qt-bb -sH -f pid,addr -p 5 "$SCENARIOS/pid-reuse/trace" | expect 'pid addr count' '5 0x00008094 3'
	qt-bb -s -f cycles "$SCENARIOS/basic/trace" | expect 146
}

@test "qt-bb: only the streams that the columns need are opened" {
	copy_trace basic
	rm t/qtrace.{exc,pid,static}
	qt-bb -f time,bb,cycles t | tail -n 1 | expect '131 10 16'
	refuses 't/qtrace.pid: No such file' qt-bb -H t
	refuses 't/qtrace.static: No such file' qt-bb -f addr t
}

@test "qt-bb: a trace is its directory or any one stream" {
	qt-bb "$SCENARIOS/basic/trace" >want
	qt-bb "$SCENARIOS/basic/trace/" | same_as want
	qt-bb "$SCENARIOS/basic/packed/qtrace.pid.zst" | same_as want
	(cd "$SCENARIOS/basic/trace" && qt-bb qtrace.bb) | same_as want
	refuses 'vmlinux: is an ELF file; mapsym reads' qt-bb "$SCENARIOS/vmlinux"
	refuses 'standard input: not a trace' qt-bb - </dev/null
	refuses 'absent: No such file' qt-bb absent
}

@test "qt-bb: bad selections and columns are refused" {
	trace=$SCENARIOS/basic/trace
	refuses 'give FROM:TO in cycles' qt-bb -t 5 "$trace"
	refuses 'give FROM:TO in cycles' qt-bb -t 1ms: "$trace"
	refuses 'ends before it starts' qt-bb -t 9:5 "$trace"
	refuses 'given twice' qt-bb -t 1: -t :5 "$trace"
	refuses 'give LO:HI in hex' qt-bb -a 0x:g "$trace"
	refuses 'not a pid' qt-bb -p 1,-2 "$trace"
	refuses 'no column "symbol"; choose from time pid' qt-bb -f +symbol "$trace"
	refuses 'recnum' qt-bb -s -f +recnum "$trace"
}

@test "qt-bb -s: a thread that changes its mappings all the time needs little memory" {
	copy_trace basic
	echo +1 1 399999 1 -1 400000 0 z3 | encode >t/qtrace.bb
	awk 'BEGIN { for (i = 0; i < 200000; i++) print "1 5 4096 8192 0 \"/a 1 10 4096 8192"; print "z2" }' | encode >t/qtrace.pid
	env time -o peak -f %M qt-bb -s t | cut -f 6,7 | sort | uniq -c | awk '{ print $1, $2, $3 }' >out
	[ "$(cat out)" = '400000 1 1' ]
	[ -n "${SANITIZED:-}" ] || [ "$(cat peak)" -lt 30000 ]
}
