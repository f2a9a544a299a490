#!/usr/bin/env bats
# Real cores, and the large libgcj dump, from $CORPUS.
# shellcheck source=../helpers/common.bash
source "$BATS_TEST_DIRNAME/../helpers/common.bash"
# shellcheck source=../helpers/heap.bash
source "$BATS_TEST_DIRNAME/../helpers/heap.bash"

setup() {
	use_corpus heap
	CORES=$CORPUS_PART/core
}

@test "corpus: every allocation and leak in the cores, as the program logged them" {
	for sample in x86_64:1063 i386:560; do
		home=$CORES/${sample%:*}
		expected "$home" objects | tsv_awk '$5 != "freed" { print $1, $2, $3, $3 ~ /]$/ ? $4 : "-", $5 == "live" }' | sort >want
		for core in kernel gcore; do
			exits 0 heapobj -r "$home/root" -f +length,reachable "$home/$core.core.zst"
			[ "$(wc -l <out)" = "${sample#*:}" ]
			[ "$(grep -c '[0?]$' out)" = 18 ]
			# The 64-bit program keeps a writable page out of its core.
			case $sample/$core in
			x86_64*/kernel) said 'lacks the memory at 0x7eff7fe24000, which may hold the 18' ;;
			i386*) said ;;
			esac
			sed 's/?$/0/' out | unpadded | sort | comm -13 - want | expect
		done
		expected "$home" referrers | cut -f 3 >holders
		target=$(expected "$home" referrers | sed -n '1s/\t.*//p')
		heapobj --refs -f from -a "$target:$(printf %x $((target + 1)))" "$home/kernel.core.zst" | unpadded | same_as holders
	done
}

@test "corpus: the cores' ranges, symbols and bytes, as readelf and gdb have them" {
	for home in "$CORES"/{x86_64,i386}; do
		core=$home/kernel.core.zst
		awk '$1 == "LOAD" { print $3, $6, $5 }' "$home/expected/kernel.segments.txt" | xargs printf '%s\t%d\t%d\n' >want
		heapmap -f start,size,saved "$core" | same_as want
		heapmap -f start,end,file_offset "$home/maps" | grep -v -- '-$' | unpadded >files
		for core in "$home"/{kernel,gcore}.core.zst; do
			heapmap -f start,end,file_offset "$core" | grep -v -- '-$' | unpadded | same_as files
			expected "$home" lookups | heapmap -mk 1 -f symbol,offset -r "$home/root" "$core" >out
			tsv_awk '$2 != $5 "+" $6' out | expect
		done
		while IFS=$'\t' read -r address _ _ bytes; do
			[ "$(heapmap -r "$home/root" -x "$address:8" "$home/kernel.core.zst" | od -An -tx1 | tr -d ' ')" = "$bytes" ]
		done < <(expected "$home" lookups)
	done
	# gdb shows zeros for these: a page that was kept out of the core, and a file that is not there.
	printf '%s\n' 0x7eff7fe24000 0x7eff7fea2000 | heapmap -k 1 -f word "$CORES/x86_64/kernel.core.zst" | cut -f 2 | expect '?' '?'
}

@test "corpus: a cut core gives the allocations that are certain" {
	heapobj -f addr,size "$CORES/x86_64/kernel.core.zst" >whole
	for core in kernel gcore; do
		zstd -dc "$CORES/x86_64/$core.core.zst" >part
		truncate -s 600000 part
		exits 1 heapobj -r "$CORES/x86_64/root" -f addr,size,reachable part
		grep -q 'byte 600000: the core is cut' err
		cut -f 1,2 out | comm -23 - whole | expect
		[ "$(wc -l <out)" = 1062 ]
		cut -f 3 out | sort -u | expect 1 '?'
		exits 1 heapmap part
	done
}

@test "corpus: 2,228,231 objects, with a ring of 300,003" {
	home=$CORPUS_PART/gcj/large
	heapobj -r "$home/root" -f class,size,addr,dominator,retained "$home/dump001.zst" >out
	tally -k 1 -w count,2 out | sort | same_as <(expected "$home" classes | sort)
	expected "$home" top-retained | tsv_awk '{ print $4, $2, $1, $6 == "root" ? "-" : $6, $7 }' >want
	cut -f 3 want | xargs printf '0x%016x\n' | grep -Ff - out | unpadded | sort | comm -13 - <(sort want) | expect
}

@test "corpus: 60,022 mappings" {
	heapmap -f rss "$CORPUS_PART/maps/many.smaps.zst" | awk '{ sum += $1 } END { print NR "\t" sum / 1024 }' | expect '60022 121372'
}
