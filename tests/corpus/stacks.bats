#!/usr/bin/env bats
# The stacks of real recordings. Nobody logged the true ones, so these hold them against other facts.
# shellcheck source=../helpers/common.bash
source "$BATS_TEST_DIRNAME/../helpers/common.bash"

setup() {
	use_corpus qtrace/emulator
	E=$CORPUS_PART
	SYMBOLS=(-r "$E/root" -K "$E/kernel/System.map.zst")
}

folded() {
	qt-stack -s -f stack,cycles "${SYMBOLS[@]}" "$@"
}

@test "corpus: each thread's stacks have its cycles" {
	for trace in small gaps nonames; do
		qt-stack -s -f pid,cycles "${SYMBOLS[@]}" "$E/$trace" | sort |
			same_as <(cut -f 1,2 "$E/$trace/expected/by-pid.tsv" | sort)
	done
}

@test "corpus: the top of each stack is the function that runs, or a method" {
	qt-stack -H "${SYMBOLS[@]}" "$E/small" | qt-sym "${SYMBOLS[@]}" "$E/small" | tsv_awk '
		NR > 1 { top = frames[split($5, frames, ";")] }
		NR > 1 && top != $7 && !($7 == "vm_interpret" && top ~ /classes.dex/) { print }' | expect
}

# The toy interpreter calls itself for each method, so the method events tell its true depth.
@test "corpus: each Java method stands on its own call of the interpreter" {
	mkdir t
	ln -s "$E"/small/qtrace.* "$E/small/dexlist/qtrace.dexlist" t
	folded t | cut -f 1 | grep demo/ >java
	grep -c 'fib(I)I;vm_call_native;Java_demo_Main_bits$' java
	sed -E 's/^_start;main;vm_entry(;vm_interpret;demo[^;]*)+(;vm_interpret)?//' java >rest
	run ! grep -E 'demo/|vm_interpret' rest
}

@test "corpus: in the large recording, stacks keep their roots and stay short" {
	[ -z "${SANITIZED:-}" ] || skip 'too slow under the sanitizers'
	folded "$E/large" >stacks
	tally -k 1 -w 2 <(sed 's/^[^\t]*/all/' stacks) |
		expect "all $(tsv_awk '{ sum += $2 } END { print sum }' "$E/large/expected/by-pid.tsv")"

	# The programs' functions stand on _start, or on the function that made their thread.
	qt-sym -l -r "$E/root" -f symbol "$E/large" 2>/dev/null | grep -vx '_start\|spawn_thread' >functions
	cut -f 1 stacks | cut -d ';' -f 1 | sort -u | grep -Fxf functions | grep -vx 'mem[a-z]*\|str[a-z]*' >rootless || true
	expect <rootless

	# Recursion aside, no stack is long, and none has a thread's outermost function twice.
	tsv_awk '{ delete seen; distinct = 0
		for (i = split($1, frames, ";"); i > 0; i--) if (!seen[frames[i]]++) distinct++
		if (distinct > 50 || seen["main"] > 1 || seen["kernel_init"] > 1) print }' stacks | expect

	for handler in 'touch_arm;on_segv' 'touch_thumb;on_segv' 'undefined_insn;on_ill' 'sys;on_alarm'; do
		grep -q "^_start;main;$handler"$'\t' stacks
	done
	run ! grep -E 'on_(segv|ill|alarm);.*on_(segv|ill|alarm)' stacks
}

@test "corpus: a killed recording has its stacks up to the first loss" {
	exits 1 qt-stack -s -f time,pid,stack "${SYMBOLS[@]}" "$E/killed"
	lost=$(sed -n 's/.*threads are unknown from time \([0-9]*\).*/\1/p' err)
	tsv_awk -v lost="$lost" '($1 >= lost) != ($2 $3 == "??")' out | expect
	grep -q '_start;main;' out
}
