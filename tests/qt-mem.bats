#!/usr/bin/env bats
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/streams.bash
source "$BATS_TEST_DIRNAME/helpers/streams.bash"

# Append the thread and address of the last instruction that started before each row's time.
with_instruction() {
	tsv_awk 'NR == FNR { start[NR] = $1; maker[NR] = $2 OFS $3; count = NR; next }
		{ while (at < count && start[at + 1] < $1) at++; print $1, maker[at], $2, $3 }' "$1" -
}

@test "qt-mem: every sample's accesses, each with its thread and instruction" {
	for sample in "$SCENARIOS"/mem-* "$MINIOS"; do
		qt-mem -f time,op,data "$sample/packed" >accesses
		sed 's/0x//' accesses | is_table "$sample" mem
		qt-insn -f time,pid,addr "$sample/trace" >insns
		qt-mem "$sample/trace" | same_as <(with_instruction insns <accesses)
	done
	qt-mem "$SCENARIOS/mem-same-time/trace" | expect '36 1 0x00008098 load 0x00009000' '36 1 0x00008098 load 0x00009000' \
		'41 1 0x000080a4 store 0x00009004' '49 1 0x000080b0 load 0xbefffff0'
}

@test "qt-mem: -t, -p and -a keep the accesses that awk keeps" {
	qt-mem "$MINIOS/trace" >all
	check() {
		tsv_awk "$1" all >want
		[ -s want ]
		qt-mem "${@:2}" "$MINIOS/trace" | same_as want
	}
	check '$1 >= 500001 && $1 < 700000' -t 500001:700000
	check '$2 == 2 || $2 == 13' -p 2,13
	check '$3 "" >= "0xc0008048" && $3 "" < "0xc0008202"' -a c0008048:c0008202
	qt-mem -t 49: -f time,addr "$SCENARIOS/mem-deltas/trace" | head -n 1 | expect '52 0x00008098'
	qt-mem -t 49: -f time,addr "$SCENARIOS/mem-same-time/trace" | expect '49 0x000080b0'
}

@test "qt-mem: only the streams that the columns need are opened, and an absent one is named" {
	refuses 'basic/trace/qtrace.load: No such file' qt-mem "$SCENARIOS/basic/trace"
	copy_trace mem-same-time
	rm t/qtrace.{insn,exc,static}
	qt-mem -f time,pid t | expect '36 1' '36 1' '41 1' '49 1'
	refuses 't/qtrace.exc: No such file' qt-mem t
	rm t/qtrace.{bb,pid}
	qt-mem -f op t | expect load load store load
}

@test "qt-mem: accesses outlast a cut in the blocks or instructions" {
	for stream in bb insn; do
		check_every_cut mem-same-time "$stream" 3 qt-mem
		[ "$(wc -l <out)" = 4 ]
	done
	: >t/qtrace.insn
	exits 1 qt-mem -f pid,addr t
	uniq out | expect '1 ?'
}

@test "qt-mem: cut loads leave the stores" {
	copy_trace mem-same-time
	echo +0x9000 36 +4 | encode >t/qtrace.load
	exits 1 qt-mem -f time,op t
	said 'qtrace.load: byte 4: file ends inside a record; loads are unknown after time 36$'
	expect '36 load' '41 store' <out
}

@test "qt-mem: accesses after the last block are from another run" {
	copy_trace mem-same-time
	echo +8 49 +0 1 z2 | encode >t/qtrace.store
	exits 1 qt-mem -t 49: t
	said 'qtrace.store: time 49: it goes on after the blocks end'
	expect '49 1 0x000080b0 load 0xbefffff0' '49 1 0x000080b0 store 0x00000008' '50 ? ? store 0x00000008' <out
}

@test "qt-mem -s: the sums of the rows, with their sizes" {
	echo 'volatile short s; int main(void) { for (int i = 0; i < 1000; i++) s = 1; }' | gcc -O1 -xc -o prog -
	qt-record -M -o run.qtz ./prog
	qt-mem -f addr,op,count,size run.qtz | awk_sum 2 >want
	grep -q $'store\t1000\t2000$' want
	qt-mem -s -f addr,op,count,size run.qtz | sort | same_as want
	qt-mem -sH run.qtz | sed -n 1p | expect 'first pid addr op count'
}
