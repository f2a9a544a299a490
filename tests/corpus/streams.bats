#!/usr/bin/env bats
# The instructions, accesses and methods of real recordings, from $CORPUS.
# shellcheck source=../helpers/common.bash
source "$BATS_TEST_DIRNAME/../helpers/common.bash"
# shellcheck source=../helpers/emulator.bash
source "$BATS_TEST_DIRNAME/../helpers/emulator.bash"

fact() {
	tsv_awk -v key="$1" '$1 == key { print $2 }' out
}

@test "corpus: the instruction times and accesses of small" {
	qt-insn -f time "$E/small" | same_as <(table small insn-times)
	qt-mem -f time,data,op "$E/small" | sed 's/0x//; s/load/ld/; s/store/st/' | same_as <(table small addr)
}

@test "corpus: in small, only instructions that use memory make accesses" {
	qt-mem -a :bf000000 -f addr "$E/small" | tally -o | cut -f 1 >makers
	[ "$(wc -l <makers)" -gt 100 ]
	qt-insn -l -f addr,asm "$E/small" | grep -E $'\t(ld|st|push|pop|swp)' | cut -f 1 | sort -u | comm -23 makers - | expect
}

@test "corpus: the methods of small and large" {
	for trace in small large; do
		qt-method -f time,pid,addr,event "$E/$trace" |
			tsv_awk '{ print $1, $2, substr($3, 3), 4 * ($4 ~ /native/) + ($4 ~ /exit/) + 2 * ($4 ~ /unwind/) }' |
			same_as <(table "$trace" method)
	done
}

@test "corpus: with its dexlist, small has the blocks in methods that the original names" {
	mkdir t
	ln -s "$E"/small/qtrace.* "$E/small/dexlist/qtrace.dexlist" t
	qt-bb -f time,method t | grep -v -- '-$' | same_as <(zstd -dc "$E/small/dexlist/blocks-in-methods.tsv.zst")
}

@test "corpus: qt-info gives the totals of the complete recordings" {
	for trace in small nonames $([ -n "${SANITIZED:-}" ] || echo large); do
		exits 0 qt-info "$E/$trace"
		for key in blocks insns end_time static_blocks static_insns pids; do
			fact "$key" | expect "$(total "$trace" "$key")"
		done
	done
}

# The table takes each of the three stops for the end of its block, which then ran one more.
@test "corpus: the instructions of gaps stay with their blocks" {
	exits 0 qt-info "$E/gaps"
	fact insns | expect $(($(total gaps insns) + 3))
	qt-insn -s -f bb,cycles "$E/gaps" | sort | same_as <(qt-bb -s -f bb,cycles "$E/gaps" | sort)
}

@test "corpus: a killed recording gives each instruction that it has, and says where its streams end" {
	exits 1 qt-info "$E/killed"
	[ "$(wc -l <err)" = 6 ]
	fact bb.count | expect "$(total killed blocks)"
	fact bb.last_time | expect "$(total killed last_whole_bb_record_time)"
	fact pid.last_time | expect "$(total killed last_whole_pid_event_time)"
	count=$(fact insn.count)
	exits 1 qt-insn -s -f count "$E/killed"
	expect "$count" <out
}
