#!/usr/bin/env bats
# The expansion of repeats, on made-up streams, against a plain sort.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"

# Arguments: records, the largest gap between two, the unit of time, and whether starts may tie.
check_random_runs() {
	mkdir -p t
	awk -v records="$1" -v gap="$2" -v unit="$3" -v ties="$4" 'BEGIN {
		srand(records + gap)
		for (r = 1; r <= records; r++) {
			before = time
			do time += int(rand() * gap); while (!ties && (time in taken))
			wanted = rand() < 0.3 ? 0 : int(1 / (rand() + 0.01))
			stride = int(rand() * rand() * 3000) + (ties ? 0 : 1)
			block = 1 + int(rand() * rand() * 200000)
			for (k = 0; k <= wanted && (ties || !((at = time + k * stride) in taken)); k++) {
				taken[at = time + k * stride]
				printf "%.0f\t%d\t%d\n", at * unit, r, block > "starts"
				if (at > last) last = at
			}
			printf "%+d %.0f %d", block - previous, (time - before) * unit, k - 1
			if (k > 1) printf " %.0f", stride * unit
			print ""
			previous = block
		}
		printf "%+d %.0f 0 z3\n", -previous, (last + 1 - time) * unit
		printf "%.0f\t0\t0\n", (last + 1) * unit > "starts"
	}' | encode >t/qtrace.bb
	sort -k 1,1n -k 2,2n starts |
		tsv_awk 'NR > 1 { printf "%s\t%s\t%.0f\n", time, block, $1 - time } { time = $1; block = $3 }' >want
	for level in "${CPU_LEVELS[@]}"; do
		TRACETAB_CPU=$level qt-bb -f time,bb,cycles t | same_as want
	done
	qt-bb -s -f bb,cycles t | sort | same_as <(cut -f 2,3 want | awk_sum 1)
}

@test "merge: dense runs, long enough for the threads to start" {
	check_random_runs 60000 30 1 0
}

@test "merge: starts that tie come in the order of their records" {
	check_random_runs 20000 6 1 1
}

@test "merge: sparse runs" {
	check_random_runs 10000 2000 1 0
}

@test "merge: times beyond 32 bits" {
	check_random_runs 10000 30 4294967311 0
}

@test "merge: the end marker may be left out" {
	mkdir t
	echo +1 1 1 4 +1 9 0 z3 | encode >t/qtrace.bb
	qt-bb -f time,bb,cycles t | expect '1 1 4' '5 1 5' '10 2 0'
}

@test "merge: runs that contradict the format are damage" {
	mkdir t
	damaged() {
		echo "$1" | encode >t/qtrace.bb
		exits 1 qt-bb -f time,bb,cycles t
		said "$2"
	}
	damaged '+1 1 5 4 -1 6 0 z3' 'time 7: blocks repeat past the end'
	expect '1 1 4' '5 1 ?' <out
	damaged '+1 1 0 -1 6 0 +2 1 0 z3' 'byte 3: the end marker is not the last record'
	damaged '+1 1 0 -2 6 0 z3' 'byte 3: a number is invalid'
	damaged '+1 1 0 +1 0xffffffffffffff00 0 z3' 'byte 3: a number is invalid'
	damaged '+1 1 0 +1 1 0xffffffff 0xffffffffff z3' 'byte 3: a number is invalid'
	damaged "$(awk 'BEGIN { for (i = 0; i < 40000; i++) print "+1 1 1 900000" }')" 'more than 32768'
}
