#!/usr/bin/env bats
# v8cat on overhead codes.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"

@test "v8cat -l: the 380 codes of the original module" {
	v8cat -lf code,name,category,check,runtime >out
	[ "$(wc -l <out)" = 380 ]
	tsv_awk '$4 == "defined" { print $1, $2, $3, $5, $6 }' "$V8/overhead-codes.tsv" | same_as out
}

@test "v8cat: rows get the names of their codes, also at the ends of the ranges" {
	# Where the original raises, a code keeps its range's category.
	tail -n +2 "$V8/overhead-codes.tsv" |
		tsv_awk '{ print $1, $2 ~ /^!/ ? "?" : $2, $3 ~ /^!/ ? "CrankshaftChecks" : $3, $5, $6 }' >want
	cut -f 1 want | v8cat -f name,category,check,runtime | same_as want
	rows 'n code' 'a 21' 'b ?' | v8cat | expect 'n code category name' 'a 21 CrankshaftChecks OptCheck_Bounds' 'b ? ? ?'
	rows '21 0x1' | v8cat -f name | expect '21 0x1 OptCheck_Bounds'
	rows '0x1 21' | v8cat -k 2 -f name | expect '0x1 21 OptCheck_Bounds'
	rows 21 x >codes
	exits 1 v8cat codes
	said 'line 2.*not understood'
}

@test "v8cat: the groups of the misses-only list" {
	v8cat -lf miss | sort -u | same_as <(tsv_awk '$1 ~ /^misses/ { print $3 }' "$V8/overhead/name-lists.tsv" | sort)
	rows 0 6001 1181 1182 4000 5000 5999 7000 | v8cat -f miss | cut -f 2 |
		expect UsefulWork Checks Runtime C_CreateObjectLiteral Runtime IC_LoadIC_Miss '?' Runtime
}

@test "v8cat: Pin reports, with every instruction in a row" {
	for report in "$V8"/overhead/report-*.txt; do
		exits 0 v8cat "$report"
		said
		sort out | same_as <(tsv_awk '$1 == "code" { print $3, $2, $4 ~ /^!/ ? "?" : $4, $5, $7 == "" ? "-" : $7 }' \
			"${report%.txt}.expected.tsv" | sort)
		tsv_awk '{ sum += $4 } END { print sum }' out | same_as <(sed -n 's/.*threadInsts(0)=//p' "$report" | head -n 1)
	done
}

@test "v8cat: a Pin report that does not add up has unknown useful work" {
	printf '%s\n' 'checkInsts(1)=5' >report
	exits 1 v8cat -f code,insns report
	expect '0 ?' '1 5' <out
	said 'no count for threadInsts\(0\)'
	printf '%s\n' 'threadInsts(0)=4' >>report
	exits 1 v8cat report
	said 'more instructions than'
	printf 'threadInsts(0)=40\ncheckInsts(1)=1' >report
	exits 1 v8cat -f code,insns report
	expect '0 ?' <out
	refuses '--gc does not go with a Pin report' v8cat -g report
}
