#!/usr/bin/env bats
# Real recordings, from $CORPUS.
# shellcheck source=../helpers/common.bash
source "$BATS_TEST_DIRNAME/../helpers/common.bash"
# shellcheck source=../helpers/events.bash
source "$BATS_TEST_DIRNAME/../helpers/events.bash"
# shellcheck source=../helpers/emulator.bash
source "$BATS_TEST_DIRNAME/../helpers/emulator.bash"

hash_is() {
	[ "$(sha256sum)" = "$(total "$1" "$2")  -" ]
}

name() {
	qt-sym -r "$E/root" -K "$E/kernel/System.map.zst" "${@:2}" "$E/$1"
}

@test "corpus: the normal forms of small and nonames, raw and post-processed" {
	for trace in small nonames; do
		mkdir "$trace"
		ln -s "$E/$trace"/qtrace.{bb,exc,pid}.zst "$E/$trace/post/qtrace.static.zst" "$trace"
		for form in "$E/$trace" "$trace"; do
			qt-bb -f time,pid,addr,bb,insns "$form" | sed 's/0x//' | hash_is "$trace" sha256_normal_form
		done
	done
}

@test "corpus: the normal form of large" {
	[ -z "${SANITIZED:-}" ] || skip 'too slow under the sanitizers'
	qt-bb -f time,pid,addr,bb,insns "$E/large" | without-0x | hash_is large sha256_normal_form
}

# The table takes a stop for the end of its block, but the block runs on.
@test "corpus: gaps differs from its table only in the three blocks where tracing stopped" {
	qt-bb -f time,pid,addr,bb,insns "$E/gaps" | sed 's/0x//' | paste - <(table gaps blocks) |
		tsv_awk '$1 != $6 || $2 != $7 || $3 "" != $8 "" || $4 != $9 { print "wrong" } $5 != $10 { print NR, $5 - $10 }' |
		same_as <(table gaps exc | tsv_awk '$4 == "00000000" { print $2, 1 }')
	qt-exc -f kind "$E/gaps" | grep -c stop | expect 3
}

@test "corpus: events, exceptions and the cycles of each thread" {
	for trace in small large gaps nonames; do
		qt-pid "$E/$trace" | same_as <(table "$trace" pid |
			sed 's/\tsym\(add\|remove\)\t/\tsymbol-\1\t/; s/\texec\t[0-9]*/\texec/' | events_as_rows)
		qt-exc -f time,recnum,stored_pc,target,bb,bb_time,insns,kind "$E/$trace" | sed 's/0x//g' >out
		cut -f 1-7 out | same_as <(table "$trace" exc)
		qt-pid -l -f pid,cycles "$E/$trace" | awk_sum 1 | grep -v $'\t0$' |
			same_as <(table "$trace" by-pid | cut -f 1,2 | sort)
	done
}

# The tables have their own labels for what is not a file. They lump all from 0xffff0000 up, and
# know no boot loader.
@test "corpus: the profiles, whose cycles add up to the length of the trace" {
	for trace in small large; do
		qt-bb -s "$E/$trace" | name "$trace" -m | tsv_awk '
			$8 == "vmlinux" { $8 = "[kernel]" }
			$8 == "(dynamic)" { $8 = "[jit]" }
			$8 == "(bootloader)" { $8 = $9 = "?" }
			$3 "" >= "0xffff0000" { $8 = "[vectors]"; $9 = "?" }
			{ print $8, $9, $6, $7, $5 }' | tally -o -k 1,2 -w 3,4,5 |
			same_as <(table "$trace" profile | tsv_awk '{ print $4, $5, $1, $2, $3 }' | sort)
		qt-bb -s -f cycles "$E/$trace" | expect $(($(total "$trace" end_time) - 1))
	done
}

@test "corpus: C++ names as the original tools print them" {
	table small blocks | tsv_awk '$7 ~ /^_Z/ && !seen[$7]++ { print $1, $2, $3, $8 }' >want
	[ -s want ]
	cut -f 1-3 want | name small -f symbol | same_as want
}

@test "corpus: a profile is the same with and without -s" {
	profile() {
		{ qt-bb -H "${@:2}" "$E/$1" || true; } | { name "$1" -f +process,mode || true; } |
			{ tally -k pid,process,mode,object,symbol -w cycles,insns,count || true; }
	}
	for trace in small gaps nonames killed killed-early; do
		for selection in -t0: '-t200000:20000000 -a8000:c0100000' -p1,26,27; do
			read -ra options <<<"$selection"
			profile "$trace" "${options[@]}" >want 2>/dev/null
			[ -s want ] || [ "$trace $selection" = 'killed-early -p1,26,27' ]
			profile "$trace" -s "${options[@]}" 2>/dev/null | same_or_empty want
		done
	done
	profile large -t 400000000:420000000 >want
	profile large -s -t 400000000:420000000 | same_as want
}

@test "corpus: a killed run gives every certain block, and says where each stream ends" {
	for trace in killed killed-early; do
		exits 1 qt-bb "$E/$trace"
		sort -o err err
		said "qtrace.bb.zst: byte $(total "$trace" bb_bytes_in_whole_records): .* $(total "$trace" last_whole_bb_record_time)$" \
			"qtrace.exc.zst: .* $(table "$trace" exc | tail -n 1 | cut -f 1) on$" \
			"qtrace.pid.zst: .* $(total "$trace" last_whole_pid_event_time) on$" \
			"qtrace.static.zst: .* block $(total "$trace" static_blocks) on$"
		cut -f 1,4 out | hash_is "$trace" sha256_time_bb
		tsv_awk -v events="$(total "$trace" last_whole_pid_event_time)" -v blocks="$(total "$trace" blocks)" \
			-v exceptions="$(total "$trace" last_whole_exc_block_ordinal)" '
			($2 == "?") != ($1 >= events) || ($5 == "?") != (NR > exceptions) || ($6 == "?") != (NR == blocks) { wrong++ }
			$3 == "?" { lost++ }
			END { print wrong + 0, lost }' out | expect "0 $(total "$trace" blocks_without_static_record)"
		exits 1 qt-exc -f time,recnum,stored_pc,target,bb,bb_time,insns "$E/$trace"
		sed 's/0x//g' out | same_as <(table "$trace" exc)
	done
}

@test "corpus: where the emulator lost the paths, user code is ? and the warning says why" {
	qt-bb -sH "$E/nonames" | exits 0 name nonames
	said 'the emulator recorded empty paths'
	tsv_awk 'NR > 1 && $3 "" < "0xbf000000" { print $9 }' out | sort -u | expect '?'
}

@test "corpus: kallsyms names the kernel as System.map does" {
	qt-bb -sH "$E/small" >in
	name small <in >want
	qt-sym -r "$E/root" -K "$E/kernel/kallsyms.zst" "$E/small" <in | same_as want
}

@test "corpus: each tool stays under 64 MB on the large recording" {
	[ -z "${SANITIZED:-}" ] || skip 'the sanitizers need memory of their own'
	peak() { env time -a -o peaks -f %M "$@"; }
	peak qt-bb -s "$E/large" | peak qt-sym -r "$E/root" -K "$E/kernel/System.map.zst" -f +process "$E/large" >/dev/null
	peak qt-bb "$E/large" >/dev/null
	peak qt-exc "$E/large" >/dev/null
	peak qt-pid -l "$E/large" >/dev/null
	awk '$1 > 62500 { exit 1 } END { if (NR != 5) exit 1 }' peaks
}
