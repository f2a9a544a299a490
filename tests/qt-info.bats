#!/usr/bin/env bats
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/streams.bash
source "$BATS_TEST_DIRNAME/helpers/streams.bash"

# The values of some keys in the file out.
facts() {
	tsv_awk -v keys="$*" '{ value[$1] = $2 }
		END { for (i = 1; i <= split(keys, key, " "); i++) $i = value[key[i]]; NF = i - 1; print }' out
}

# Little-endian numbers of a size, from an offset into a file.
numbers() {
	od -An --endian=little -t "u$1" -j "$2" -N $(($1 * $3)) "$4" | xargs | tr ' ' '\t'
}

@test "qt-info: every sample is whole, and has the totals of its expected blocks" {
	for sample in $(samples); do
		echo "$sample"
		exits 0 qt-info "$sample/trace"
		said
		facts header blocks insns insn.count cycles pids | same_as <(expected "$sample" blocks |
			tsv_awk '{ insns += $6; cycles += $7; pids += !seen[$2]++ }
				END { printf "raw\t%d\t%d\t%d\t%.0f\t%d\n", NR, insns, insns, cycles, pids }')
	done
}

@test "qt-info: the static totals are those that post_trace stored" {
	for sample in "$SCENARIOS"/{basic,empty,exc-*,last-block-marker,thumb2,zero-length-block} "$MINIOS"; do
		echo "$sample"
		exits 0 qt-info "$sample/post"
		facts static_blocks static_insns | same_as <(numbers 8 48 2 "$sample/post/qtrace.static")
	done
}

@test "qt-info: the header and extents of minios" {
	header=$MINIOS/post/qtrace.static
	exits 0 qt-info "$MINIOS/post"
	facts version header elapsed_us | expect '2 post-processed 2500000'
	facts started | expect "$(date -u -d "@$(numbers 4 20 1 "$header")" +%FT%TZ)"
	facts pids first_unused_pid | same_as <(numbers 4 36 2 "$header")
	facts blocks insns | expect "$(($(numbers 8 64 1 "$header") - 1)) $(numbers 8 72 1 "$header")"
	for table in bb:blocks exc:exc pid:pid; do
		facts "${table%:*}".{state,count,last_time} | same_as <(expected "$MINIOS" "${table#*:}" | tsv_awk '{ time = $1 } END { print "ok", NR, time }')
	done
	[ $(($(facts load.count) + $(facts store.count))) = 335884 ]
	facts method.count method.last_time dexlist.state | expect '0 - absent'
}

@test "qt-info: each cut stream is named, and hides only the totals that need it" {
	check() {
		copy_trace "$1"
		truncate -s -"${4:-1}" "t/qtrace.$2"
		exits 1 qt-info t
		said "qtrace.$2: "
		facts "$2.state" | expect damaged
		tsv_awk '$2 == "?" { print $1 }' out | paste -s | expect "$3"
	}
	check basic static 'static_blocks static_insns insns'
	check basic bb 'blocks insns cycles end_time pids first_unused_pid insn.state'
	check basic exc insns
	check basic pid 'pids first_unused_pid'
	check basic insn '' 2
	check dalvik-basic method ''
	check dalvik-basic dexlist '' 20
	check mem-deltas load ''
	check mem-deltas store ''
}

@test "qt-info: a stream of another run is noticed" {
	check() {
		copy_trace "$1"
		cp "$SCENARIOS/$2/qtrace.$3" t
		exits 1 qt-info t
		grep -q "qtrace.$3: .*another run" err
	}
	check basic fork-unnamed/trace static
	check basic repeat/trace insn
	check repeat exc-cut/trace exc
	check fork-unnamed dalvik-threads/trace pid
	check basic dalvik-threads/trace method
	check mem-same-time mem-deltas/trace load
	check mem-same-time mem-deltas/post static
}

@test "qt-info: an absent stream is named, and the trace is left as it was" {
	copy_trace dalvik-basic
	rm t/qtrace.insn
	cp -R t before
	exits 2 qt-info t
	said 't/qtrace.insn: No such file'
	facts insn.state insns dexlist.count | expect "absent $(expected "$SCENARIOS/dalvik-basic" insn | wc -l) 5"
	diff -r before t
	rm t/qtrace.pid
	refuses 't/qtrace.pid: No such file' qt-info t
}
