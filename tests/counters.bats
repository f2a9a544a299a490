#!/usr/bin/env bats
# One reading of each family of counter files, whole and damaged.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/counters.bash
source "$BATS_TEST_DIRNAME/helpers/counters.bash"

# A sample's table of the given kind, without its heading.
table_of() {
	local stem=${1%.*}
	stem=${stem/synthetic-wide?/name32-multi}
	tail -n +2 "${stem/synthetic-bigendian/jdk17-g1}.$2.tsv"
}

@test "counters: V8 files of both layouts" {
	for file in "$COUNTERS"/v8/*.counters; do
		exits 0 counters -f name,kind,value,count "$file"
		said
		table_of "$file" expected |
			tsv_awk '$3 == "counter" { print $2, $3, $4, "-"; next } { print $2, $3, $5, $4 }' | same_as out
	done
}

@test "counters: StatsTables of all four variants, summed and by thread" {
	for file in "$COUNTERS"/statstable/*.stats; do
		exits 0 counters -f name,value "$file"
		table_of "$file" expected | cut -f 2,3 | same_or_empty out
		exits 0 counters --threads -f name,slot,value,thread,pid,tgid "$file"
		tsv_awk 'FILENAME == ARGV[1] { owner[$1] = ($2 == "" ? "-" : $2) OFS $3 OFS $4; next }
			{ print $2, $3, $4, owner[$3] }' <(table_of "$file" threads) <(table_of "$file" slots) | same_or_empty out
	done
	counters -e '*PaintMAX' -f value,max,kind "$TABLE" | expect '234 39 maximum'
	counters -e '?:Paint,noprefix' -f name,unit,seconds "$COUNTERS/statstable/name64-edge.stats" |
		expect 'c:Paint count -' 't:Paint ms 114.649000000' 'noprefix ? ?'
}

@test "counters: wide names become UTF-8" {
	cp "$COUNTERS/statstable/synthetic-wide2.stats" f
	poke f $((16 + 32 * 72)) '\xe9\x00\x3d\xd8\x00\xde\x00\xd8\x00\x00'
	counters -f name f | sed -n 1p | expect 'é😀\xed\xa0\x80'
}

@test "counters: hsperfdata of four JDKs and both byte orders" {
	for file in "$COUNTERS"/hsperfdata/*.hsperf; do
		[[ $file = *overflow* ]] && status=1 || status=0
		exits "$status" counters -f name,unit,kind,value "$file"
		table_of "$file" expected |
			tsv_awk '{ sub(/^"/, "\\x22", $5); print $1, $2 == "none" ? "-" : $2, $3, $5 == "" ? "-" : $5 }' |
			same_as out
	done
}

@test "counters: seconds follow the stored frequency" {
	frequency=$(jvm_value sun.os.hrt.frequency) ticks=$(jvm_value sun.os.hrt.ticks)
	edited "$JVM" "$frequency" 16 "$ticks" -1 $((ticks + 4)) -1
	counters -e '*.hrt.ticks' -f value,seconds f | expect '-1 -0.062500000'
	poke f "$frequency" "$(le32 0)"
	counters -e '*.hrt.ticks' -f seconds f | expect '?'
}

@test "counters: the manual's recipe gives what jstat -gc printed" {
	for name in jdk17-g1 jdk17-saved jdk21-zgc jdk25-serial; do
		counters -e 'sun.gc.*' -f name,value,seconds "$COUNTERS/hsperfdata/$name.hsperf" | awk -f "$COUNTERS/gc.awk" |
			same_as <(awk '{ $1 = $1; print }' "$COUNTERS/hsperfdata/$name.jstat-gc.txt")
	done
}

@test "counters: persistent histograms and their buckets" {
	for file in "$COUNTERS"/pma/*.pma; do
		exits 0 counters -f name,kind,count,value "$file"
		said
		table_of "$file" expected | cut -f 1-4 | same_or_empty out
		exits 0 counters --buckets "$file"
		said
		table_of "$file" buckets | same_or_empty out
	done
}

@test "counters: pipes, archives, several sources, -e and -H" {
	for file in "$D8" "$JVM" "$TABLE" "$PMA"; do
		counters "$file" >want
		zstd -qf "$file" -o packed
		counters packed | same_as want
		counters <"$file" | same_as want
		zstd -dc packed | counters - | same_as want
	done
	cp "$D8" 1 && cp "$JVM" b
	counters -H -f +source -e '*.CodeStubs' -e '*_sync_Inf*,none' ./1 b |
		expect 'name value unit source' 'c:V8.CodeStubs 119 count ./1' 'sun.rt._sync_Inflations 3 events b'
	(ulimit -n 20 && counters -e '*.hrt.ticks' b{,,,,,}{,,,,} | wc -l | expect 30)
	exits 0 counters -e none b
	said 'no counter matches none'
	exits 2 counters absent b
	said 'absent: No such file'
	counters b | same_as out
}

@test "counters: files that were caught in mid-write or cut" {
	# Arguments: a file, the sample that it came from, its rows, its status and its message.
	partial() {
		exits "$4" counters "$COUNTERS/partial/$1"
		said "${@:5}"
		counters "$2" | awk -v rows="$3" 'NR <= rows' | same_or_empty out
		[ "$(wc -l <out)" = "$3" ]
	}
	partial zeros.bin "$D8" 0 1 'no writer has started yet'
	partial v8-entry-pending.counters "$D8" 48 0 'no name yet'
	partial v8-cut.counters "$D8" 48 0 'is cut or padded, but has all'
	partial statstable-cut.stats "$TABLE" 8 1 'byte 12000: file ends before'
	partial hsperf-not-ready.hsperf "$JVM" 187 1 'still starting'
	partial hsperf-entry-pending.hsperf "$JVM" 187 0 'not yet written'
	partial hsperf-cut.hsperf "$JVM" 79 1 'byte 49[0-9]*: file '
	partial pma-trimmed.pma "$PMA" "$(table_of "$PMA" expected | wc -l)" 0

	exits 1 counters --buckets "$COUNTERS/partial/pma-cut.pma"
	said 'past the end'
	[ -s out ]
	table_of "$PMA" buckets | sort | comm -13 - <(sort out) | expect
}

@test "counters: a file that is cut anywhere gives only true rows, and status 1 if some are missing" {
	for file in "$COUNTERS"/v8/d8-*.counters "$JVM" "$TABLE" "$PMA"; do
		counters "$file" >whole
		for size in 0 3 15 26 63 100 1500 11000 17424; do
			head -c "$size" "$file" >f
			status=0
			counters f >out 2>err || status=$?
			head -n "$(wc -l <out)" whole | same_or_empty out
			if cmp -s whole out; then [ "$status" = 0 ]; else [ "$status" = 1 ]; fi
		done
	done
	zstd -qc "$JVM" | head -c -4 >f
	exits 1 counters f
	said 'ends inside a zstd frame'
}

@test "counters: overflow is reported, with status 1 if the writer has flagged a loss" {
	exits 1 counters "$COUNTERS/hsperfdata/jdk17-overflow.hsperf"
	said 'overflow: [0-9]+ bytes'
	exits 0 counters "$COUNTERS/statstable/name64-full.stats"
	said 'all 3000 rows are in use'
	edited "$D8" 4 48
	exits 0 counters f
	said 'all 48 entries are in use'
	edited "$PMA" 36 2
	exits 1 counters f
	said 'is full'
	edited "$PMA" 36 1
	exits 1 counters f
	said 'corrupt'
}

@test "counters: no count, length or offset is trusted" {
	damaged() {
		local message=$1
		shift
		edited "$@"
		exits 1 counters f
		said "$message"
	}
	damaged 'more entries are in use' "$D8" 12 -1
	damaged 'file ends after 256 of' "$D8" 4 -1 12 -1
	damaged 'size of names' "$D8" 8 -1
	damaged 'does not fit' "$TABLE" 8 -1 12 -1
	damaged 'does not fit' "$TABLE" 12 0
	damaged 'file lacks' "$JVM" 24 -8
	damaged 'not yet written' "$JVM" 28 -1
	damaged 'byte 32: file ends inside' "$JVM" 32 -1
	damaged 'byte 32: damaged entry' "$JVM" 36 4
	damaged 'byte 32: damaged entry' "$JVM" 48 -4
	damaged 'byte 32: skipped an entry of an unknown type' "$JVM" 44 73
	damaged 'past the end' "$PMA" 60 -8
	damaged 'damaged block' "$PMA" 60 56

	first=$(peek32 "$PMA" 60)
	damaged 'loops' "$PMA" $(($(peek32 "$PMA" 44) + 12)) "$first"
	counters "$PMA" | same_as out
	edited "$PMA" $((first + 16 + 16)) -1
	exits 1 counters --buckets f
	said 'damaged buckets'

	edited "$JVM" 8 -1 && truncate -s 65M f
	refuses 'more than 64 MiB' counters f
}

@test "counters: other files and bad usage" {
	echo text >f
	refuses 'f: is no counter file' counters f
	gzip -c "$JVM" | counters - | same_as <(counters "$JVM")
	edited "$JVM" && poke f 5 '\x01'
	refuses 'version 1' counters f
	edited "$PMA" 12 1
	refuses 'version 1' counters f
	refuses 'only a StatsTable' counters --threads "$JVM"
	refuses 'only a .pma' counters --buckets "$D8"
	refuses 'does not go with' counters --buckets --threads "$D8"
	refuses 'does not go with --watch' counters -wH "$D8"
	refuses 'needs a terminal' counters -w "$D8"
	refuses 'needs an interval' counters -n 2 "$D8"
	refuses 'from 1' counters -i 1 -n 0 "$D8"
	for interval in 0 0.00001 99us -1 1h 1e9; do refuses 'give seconds' counters -i "$interval" "$D8"; done
}
