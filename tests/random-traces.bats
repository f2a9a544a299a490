#!/usr/bin/env bats
# What must hold for any trace, on seeded random ones.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/archives.bash
source "$BATS_TEST_DIRNAME/helpers/archives.bash"

# Pairs of a seed and a count of steps. The longest has several batches of blocks.
RUNS=(1:20 2:200 3:6000)

invent() {
	local words
	echo "run $1"
	rm -rf t && mkdir t
	awk -v seed="${1%:*}" -v steps="${1#*:}" -f "$TOP/tests/helpers/random-trace.awk"
	for words in t/*; do encode <"$words" >"t/qtrace.${words#t/}" && rm "$words"; done
}

# Arguments: how many of the columns are keys, and a command.
sums_its_rows() {
	"${@:2}" t | awk_sum "$1" >want
	[ -s want ]
	"${@:2}" -s t | awk_sum "$1" | same_as want
}

@test "random traces: the blocks are those that ran, and -s gives the sums of the plain rows" {
	for run in "${RUNS[@]}"; do
		invent "$run"
		qt-bb -f time,pid,bb,insns,cycles t | same_as blocks
		for selection in -t0: "-t${run#*:}:$((${run#*:} * 9))" -p0,2 -a8100:8804; do
			sums_its_rows 2 qt-bb "$selection" -f pid,bb,insns,cycles,count
			sums_its_rows 2 qt-insn "$selection" -f pid,addr,cycles,count
			# Random calls seldom return, so a long run has very deep stacks.
			((${run#*:} > 200)) || sums_its_rows 2 qt-stack "$selection" -f pid,stack,cycles,count
		done
	done
}

@test "random traces: an archive gives back every byte, and reads as the directory does" {
	for run in "${RUNS[@]}"; do
		invent "$run"
		round_trip t
		said
		all_read_alike t t.qtz
		pack-finely t >fine.qtz
		for reader in "${DECODERS[@]}"; do reads_alike_or_empty "$reader" t fine.qtz -t "$((${run#*:} * 30)):"; done
	done
}
