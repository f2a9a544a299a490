#!/usr/bin/env bats
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/streams.bash
source "$BATS_TEST_DIRNAME/helpers/streams.bash"

# Start the trace "t" with one block at an address, of these words, that runs once.
one_block() {
	local address=$1
	shift
	mkdir -p t
	echo z16 w2 z68 q0 w0 w0 q1 "w$address" "w$#" "${@/#/w}" | encode >t/qtrace.static
	echo +1 1 0 -1 "$#" 0 z3 | encode >t/qtrace.bb
	echo 1 $(($# - 1)) | encode >t/qtrace.insn
	echo z7 | encode >t/qtrace.exc
}

# Halfwords as the emulator stores them.
wrapped() {
	for half; do echo $((0xf7f000f0 | (half & 0xfff0) << 4 | (half & 0xf))); done
}

@test "qt-insn: every sample's instructions" {
	for sample in $(samples); do
		echo "$sample"
		qt-insn -f time,pid,addr,word,isa "$sample/trace" |
			tsv_awk '{ print $1, $2, substr($3, 3), substr($4, $5 == "thumb" ? 7 : 3) }' | is_table "$sample" insn
	done
	for trace in $(forms "$SCENARIOS/last-block-marker"); do
		qt-insn "$trace" | tail -n 1 | cut -f 4 | expect 0xe6c00110
	done
}

@test "qt-insn: the cycles of a block's instructions add up to the block's" {
	for sample in "$SCENARIOS"/{exc-cut,exc-stop-resume,long-times}; do
		qt-insn -f time,bb,cycles "$sample/trace" | with_block_column "$sample" 1 | tsv_awk '{ print $4, $2, 1, $3 }' |
			awk_sum 2 | same_as <(expected "$sample" blocks | cut -f 1,3,6,7 | sort)
	done
	qt-insn -s -f pid,bb,count,cycles "$MINIOS/trace" | sort | same_as <(expected "$MINIOS" blocks | cut -f 2,3,6,7 | awk_sum 2)
}

@test "qt-insn: -t, -p and -a keep the instructions that awk keeps" {
	qt-insn -t :200000 "$MINIOS/trace" >all
	check() {
		tsv_awk "$1" all >want
		[ -s want ]
		qt-insn "${@:2}" "$MINIOS/trace" | same_as want
	}
	qt-insn -t 1500001: "$MINIOS/trace" | same_as <(qt-insn "$MINIOS/trace" | tsv_awk '$1 > 1500000')
	check '$1 >= 5 && $1 < 100003' -t 5:100003
	check '$1 >= 150000 && $2 == 2' -t 150000:200000 -p 2
	check '$3 "" >= "0xc0008048" && $3 "" < "0xc0008202"' -t :200000 -a c0008048:c0008202
	for ((time = 30; time < 52; time++)); do
		qt-insn -t "$time:$((time + 1))" -f time "$SCENARIOS/basic/trace"
	done | same_as <(expected "$SCENARIOS/basic" insn | tsv_awk '$1 >= 30 && $1 < 52 { print $1 }')
}

@test "qt-insn -s: qt-sym gives the expected profile" {
	qt-insn -sH "$MINIOS/trace" | name_rows "$MINIOS" -m | tally -k object,symbol -w count,cycles | sort |
		same_as <(expected "$MINIOS" blocks | tsv_awk '{ print $8, $9, $6, $7 }' | awk_sum 2)
}

# The texts are those of the ARM Architecture Reference Manual's encodings, in Capstone's spelling.
@test "qt-insn: ARM, Thumb and Thumb-2 are disassembled" {
	qt-insn -t 33:49 -f asm "$SCENARIOS/thumb2/trace" | tr ' ' _ |
		expect 'movw_r0,_#0x1234' - 'adds_r0,_#1' 'ldr.w_r1,_[r0,_#0x800]' - it_eq moveq_r1,_r0 'bl_#0x80b4' - \
			'push_{r4,_lr}' 'ldr_r1,_[r0]'
	one_block 0x8000 0xe92d4010 0xffffffff 0x0afffffc
	qt-insn -f word,asm t | tr ' ' _ | expect '0xe92d4010 push_{r4,_lr}' '0xffffffff ?' '0x0afffffc beq_#0x8000'
}

@test "qt-insn: a bad or split Thumb pair does not spoil its neighbours" {
	# shellcheck disable=SC2046
	one_block 0x8001 $(wrapped 0xffff 0xffff 0x3001 0xf7ff)
	qt-insn -f asm t | tr ' ' _ | expect '?' - 'adds_r0,_#1' '?'
	# shellcheck disable=SC2046
	echo z16 w2 z68 q0 w0 w0 q1 w0x8001 w1 w$(wrapped 0xbf08) q2 w0x9001 w1 w$(wrapped 0x4601) | encode >t/qtrace.static
	qt-insn -l -f asm t | tr ' ' _ | expect it_eq mov_r1,_r0
}

@test "qt-insn -l: the static code holds every instruction that ran, and needs no other stream" {
	mkdir t
	cp "$SCENARIOS/thumb2/trace/qtrace.static" t
	qt-insn -l -f addr,word,isa t | tsv_awk '{ print substr($1, 3), substr($2, $3 == "thumb" ? 7 : 3) }' |
		same_as <(expected "$SCENARIOS/thumb2" insn | cut -f 3,4)
	qt-insn -lH -a 80fe:8100 t | tr ' ' _ | expect 'bb addr word asm' '3 0x000080fe 0x0000bf08 it_eq'
	refuses '--sum does not go with --list' qt-insn -ls t
	refuses 't/qtrace.insn: No such file' qt-insn t
}

@test "qt-insn: a block longer than a batch of times" {
	# shellcheck disable=SC2046
	one_block 0x8000 $(yes 0xe1a00000 | head -n 20000)
	qt-insn -f time,addr,cycles t | same_as <(seq 0 19999 | awk '{ printf "%d\t0x%08x\t1\n", $1 + 1, 32768 + 4 * $1 }')
}

@test "qt-insn: any stream cut anywhere" {
	check_every_cut exc-cut insn 3 qt-insn -f +asm
	check_every_cut exc-cut bb 4 qt-insn
	check_every_cut exc-cut exc 9 qt-insn
	cmp want out
	check_every_cut exc-cut static 67 qt-insn -f +asm
	same_as <(cut -f 1,2,5 want) < <(cut -f 1,2,5 out)
}

@test "qt-insn: cut times give every instruction that they have, and the last has no cycles" {
	one_block 0x8000 0 0 0 0
	echo 1 1 | encode >t/qtrace.insn
	exits 1 qt-insn -f time,cycles t
	said '^qt-insn: t: qtrace.insn: time 2: file ends before the blocks do'
	expect '1 1' '2 ?' <out
	exits 1 qt-insn -s -f cycles,count t
	sort out | expect '1 1' '? 1'
}

@test "qt-insn: times of another run are noticed" {
	one_block 0x8000 0 0 0 0
	for times in '2 3' '1 4' '1 3 9 0' '1 1 9 1' '1 0xffffffff'; do
		echo "$times" | encode >t/qtrace.insn
		exits 1 qt-insn -t :99 -f time t
		said 'qtrace.insn: time .*another run'
	done
}
