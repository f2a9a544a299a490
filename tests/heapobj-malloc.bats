#!/usr/bin/env bats
# heapobj on a fresh process and its core. The process itself tells what it holds.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/heap.bash
source "$BATS_TEST_DIRNAME/helpers/heap.bash"

setup_file() {
	build_subject pie
}

@test "heapobj: a stopped process, which stays stopped, and its core" {
	start_subject pie 1 20000
	exits 0 heapobj -f +reachable "$PID"
	said
	has_what_it_told <out
	tsv_awk '$4 != 1 { print $3 }' out | expect zoo::Stray zoo::Stray
	grep -q '^State:.T' "/proc/$PID/status"
	heapobj -f kind "$PID" | sort -u | expect main mmap thread
	take_core
	heapobj -f +reachable core | same_as out
	zstd -1 <core | heapobj -f +reachable | same_as out
}

@test "heapobj: an arena with several heaps" {
	start_subject pie 2 5000 wide
	heapobj -f +reachable "$PID" | has_what_it_told
}

@test "heapobj: dominators, paths and interior pointers among allocations" {
	start_subject pie 3 0
	heapobj -f +length,owners,retained "$PID" >all
	# A leak that points to the Cage does not take it from its keeper.
	grep zoo:: all | cut -f 5 | sort | expect zoo::Animal 'zoo::Animal;zoo::Cage<double>' \
		'zoo::Animal;zoo::Cage<double>;zoo::'{Animal,Animal,Pet} 'zoo::Animal[]' zoo::Pet zoo::Stray zoo::Stray
	read -r keeper _ <told
	[ "$(grep "^$keeper" all | cut -f 6)" = "$(head -n 5 told | awk '{ sum += $2 } END { print sum }')" ]
	grep -F '[]' all | cut -f 4 | expect 7

	heapobj -H --path "$(sed -n 3p told | cut -f 1)" -f class,from "$PID" | heapmap -k from -f symbol "$PID" |
		cut -f 1,3 | expect 'class symbol' 'zoo::Animal keeper' 'zoo::Cage<double> ?' 'zoo::Animal ?' 'zoo::Pet ?'
	heapobj --path "$(sed -n 6p told | cut -f 1)" -f from "$PID" | heapmap -k 1 -f symbol "$PID" | cut -f 2 | expect by_its_middle
	exits 0 heapobj --path "$(grep -m 1 Stray told | cut -f 1)" "$PID"
	said 'it has leaked'
	heapobj --refs -f from_class,to_class "$PID" | grep Stray | sort |
		expect 'zoo::Stray zoo::Cage<double>' 'zoo::Stray zoo::Stray'{,}
}

@test "heapobj: classes in a static stripped program, and in one without RTTI" {
	build_subject static -static -s
	start_subject static 4 3000
	heapobj -f +reachable "$PID" | grep 'zoo\|0$' | same_as <(grep zoo told | sort)
	build_subject no-rtti -no-pie -fno-rtti
	start_subject no-rtti 5 3000
	heapobj -f +reachable "$PID" | has_what_it_told
}

@test "heapobj: a cut core lists no chunk that is free, and claims no leak" {
	start_subject pie 6 3000
	take_core
	heapobj -f addr,size core >whole
	read -r offset size < <(readelf -lW core | awk -v heap="$(heapmap "$PID" | grep -F '[heap]' | cut -f 1)" '$3 == heap { print $2, $5 }')
	for end in $((offset + size)) $((offset + size / 4)); do
		head -c "$end" core >part
		exits 1 heapobj -f addr,size,reachable part
		grep -q 'the core is cut' err
		cut -f 1,2 out | comm -23 - whole | expect
		[ "$(wc -l <out)" -gt 100 ]
		cut -f 3 out | sort -u | expect 1 '?'
	done
}

@test "heapobj: an overwritten chunk header is reported, and the other heaps are listed" {
	start_subject pie 7 3000 overflow
	exits 1 heapobj -f addr,kind "$PID"
	said "the chunk header next to $(head -n 1 told | cut -f 1 | unpadded) is overwritten"
	grep -q thread out
}

# Start a program that runs some statements, with the pointers p[0] to p[19].
start_snippet() {
	gcc -w -xc -o snippet - <<-EOF
		#include <signal.h>
		#include <stdlib.h>
		#include <string.h>
		#include <sys/prctl.h>
		char *p[20];
		int main(void) {
			prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
			$1;
			return raise(SIGSTOP);
		}
	EOF
	start_stopped ./snippet
}

@test "heapobj: an overflow into the top chunk, and a write after free" {
	allocate='for (int i = 0; i < 20; i++) p[i] = malloc(40)'
	start_snippet "$allocate; memset(p[19], 'x', 48)"
	exits 1 heapobj -f size "$PID"
	said 'has overflowed into the top chunk'
	[ "$(grep -cx 40 out)" = 20 ]
	start_snippet "$allocate; for (int i = 0; i < 10; i++) free(p[i]); memset(p[4], 'x', 8)"
	exits 1 heapobj -f size "$PID"
	said 'the list of free chunks at .* is overwritten' '4 chunks that may be free are left out'
	[ "$(grep -cx 40 out)" = 10 ]
}

@test "heapobj: refuses a running process, and heaps that it does not know" {
	start_subject pie 8 3000 sbrk
	refuses 'main heap is in pieces, because the program calls sbrk' heapobj "$PID"
	refuses "is running; stop it with kill -STOP $$, or take a core" heapobj $$
	refuses 'no such process' heapobj 99999999
	start_snippet ''
	refuses "no heap of glibc's malloc was found" heapobj "$PID"
}
