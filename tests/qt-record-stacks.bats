#!/usr/bin/env bats
# The call stacks of recorded programs. programs/stacks.cc prints what they should be.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=areas/record.bash
source "$BATS_TEST_DIRNAME/areas/record.bash"

# Leave only the program's own frames in the first field.
own_frames() {
	tsv_awk '{ count = split($1, frames, ";"); $1 = ""
		for (i = 1; i <= count; i++)
			if (frames[i] ~ /^(main$|t_|probe$)/) $1 = $1 ($1 == "" ? "" : ";") frames[i]
		print }'
}

# Compile with the given options, record, and check.
has_known_stacks() {
	local compiler
	compiler=$(cc_for "$1")
	"${compiler%cc}++" "${@:2}" -pthread -o prog "$TOP/tests/programs/stacks.cc"
	qt-record -o run.qtz ./prog | sort >want
	[ "$(wc -l <want)" = 20 ]

	qt-stack --events -f time,event,symbol run.qtz | tsv_awk '$2 == "enter" && $3 == "probe" { print $1 }' >entries
	qt-stack -f stack,time run.qtz | tsv_awk 'FILENAME == "entries" { entry[$1]; next } $2 in entry { print $1 }' entries - |
		own_frames | sed 's/;probe$//' | sort | same_as want

	# Wherever an alarm came, it has left nothing behind.
	qt-stack -s -f stack run.qtz | cut -f 1 >stacks
	own_frames <stacks | grep -E 't_(busy|measure|on_alarm)' | sort -u >storm
	grep -q t_on_alarm storm
	run ! grep -Evx 'main;t_storm(;t_busy)?(;t_measure)?(;t_on_alarm)?' storm
	run ! grep -Ev '^_start;__libc_start_main[^;]*;[^;]*;main(;|$)' <(grep -E '(^|;)main(;|$)' stacks)
}

@test "recorded stacks: x86-64" {
	has_known_stacks x86_64 -O2 -Wl,-z,lazy
	has_known_stacks x86_64 -O2 -static
}

@test "recorded stacks: a stripped program keeps its root" {
	strip -o prog "$WORK"
	qt-record -o run.qtz ./prog >/dev/null
	qt-stack -s -f stack run.qtz | cut -f 1 >stacks
	# The recursion of fibonacci has no names.
	grep -Eq '^prog\+0x[0-9a-f]+;__libc_start_main[^;]*;[^;]*(;prog\+0x[0-9a-f]+){10}' stacks
	run ! grep '^prog+0x[0-9a-f]*;prog+' stacks
}

# How deep the stack is each time that the C++ runtime is entered.
depths_in_runtime() {
	qt-stack --events -f time,event,depth,symbol run.qtz 2>/dev/null | grep -E 'enter.*__cxa_(throw|begin_catch)$'
}

@test "recorded stacks: exceptions land as deep in a stripped program as in a whole one" {
	for case in x86_64:-O0 arm:-O2; do
		compiler=$(cc_for "${case%:*}")
		"${compiler%cc}++" "${case#*:}" -o prog "$TOP/tests/programs/catches.cc"
		qt-record -o run.qtz ./prog
		depths_in_runtime >want
		cut -f 3 want | expect 6 4 7 4 8 4 9 4
		"$("$compiler" -print-prog-name=strip)" prog
		depths_in_runtime | same_as want
	done
}

@test "recorded stacks: aarch64" {
	has_known_stacks aarch64 -O2 -Wl,-z,lazy
	has_known_stacks aarch64 -O2 -static
}

@test "recorded stacks: Thumb-2 and ARM" {
	has_known_stacks arm -O2 -Wl,-z,lazy
	has_known_stacks arm -O2 -marm -static
}

@test "recorded stacks: fibers keep their own" {
	gcc -O2 -o prog "$TOP/tests/programs/fibers.c" -Wl,-z,now
	for preempted in '' yes; do
		qt-record -o run.qtz ./prog $preempted
		qt-stack -s -f stack run.qtz | cut -f 1 | grep -E '(left|right)$' | sed 's/.*;main;/main;/' | sort |
			expect 'main;task_a;left' 'task_b;right'
		qt-prof --calls run.qtz | tsv_awk '$2 ~ /^(left|right)$/ { print $1, $2, $3 }' | sort |
			expect 'task_a left 1' 'task_b right 1'
	done
}

@test "recorded stacks: --inline, as addr2line has it for each instruction" {
	cat >prog.c <<-'END'
		volatile long s;
		static inline void step(int i) { s += i; }
		static inline void mix(int n) { for (int i = 0; i < n; i++) step(i); }
		[[gnu::noipa]] void work(int n) { mix(n); s++; }
		static inline void outer(void) { work(100); s++; }
		int main(void) { outer(); }
	END
	gcc -O2 -g -no-pie -o prog prog.c
	qt-record -o run.qtz ./prog
	qt-insn -s -a 400000:500000 -f addr,count run.qtz | while read -r address count; do
		echo "$(addr2line -fie prog "$address" | sed -n 'p;n' | tac | paste -sd ';')"$'\t'"$count"
	done | grep ^work | sed 's/^/main;outer;/' | awk_sum 1 >want
	grep -q 'work;mix;step' want
	qt-stack --inline -s -f stack,cycles run.qtz | grep -o 'main;outer;work.*' | sort | same_as want
}

@test "recorded stacks: --calls has the cycles of a call's own thread" {
	cat >prog.c <<-'END'
		#include <pthread.h>
		#include <sched.h>
		[[gnu::noipa]] void request(int n) { for (volatile int i = 0; i < n; i++) continue; }
		void *serve(void *is_slow) { for (int i = 0; i < 100; i++) request(is_slow && i == 7 ? 30000 : 10000); return 0; }
		int main(void) { pthread_t other; pthread_create(&other, 0, serve, &other); serve(0); pthread_join(other, 0); }
	END
	gcc -O2 -pthread -o prog prog.c
	qt-record -o run.qtz ./prog
	qt-stack --calls -f symbol,cycles run.qtz | grep ^request >calls
	cut -f 2 calls | sort -n | uniq -c | awk '{ print $1 }' | expect 199 1
	awk_sum 1 <calls | same_as <(qt-bb -sH run.qtz | qt-sym run.qtz | tally -k symbol -w cycles -o | grep -w request |
		tsv_awk '{ print "request", $1 == "request" ? $2 : $1 }')
}
