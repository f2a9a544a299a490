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
	grep zoo:: all | cut -f 5 | sort | expect '(leaked);zoo::Stray'{,} 'by_its_middle;zoo::Pet' \
		'herd;zoo::Animal[]' 'keeper;zoo::Animal'{,';zoo::Cage<double>'{,';zoo::'{Animal,Animal,Pet}}}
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
	heap=$(heapmap "$PID" | grep -F '[heap]' | cut -f 1)
	take_core
	heapobj -f addr,size core >whole
	read -r offset size < <(readelf -lW core | awk -v heap="$heap" '$3 == heap { print $2, $5 }')
	for end in $((offset + size)) $((offset + size / 4)); do
		head -c "$end" core >part
		exits 1 heapobj -f addr,size,reachable part
		grep -q 'the core is cut' err
		cut -f 1,2 out | comm -23 - whole | expect
		[ "$(wc -l <out)" -gt 100 ]
		cut -f 3 out | sort -u | expect 1 '?'
	done
}

@test "heapobj: a core with holes reads as it does without them" {
	start_snippet 'void **wide = calloc(1, 1 << 20); p[0] = (char *)wide; wide[70000] = malloc(40);
		for (int i = 1; i < 20; i++) p[i] = malloc(20000)'
	take_core
	cp --sparse=always core holed
	heapobj -f +reachable,dominator <(cat core) >whole
	grep -P '\t40\t-\t1\t' whole
	heapobj -f +reachable,dominator holed | same_as whole
	heapmap holed | same_as <(heapmap <(cat core))
	heapmap -x "$(grep -P '\t10\d{5}\t' whole | cut -f 1):500000" holed | cmp - <(head -c 500000 /dev/zero)
}

@test "heapobj: a core that does not list its files has the same leaks" {
	build_subject unlisted -static
	start_subject unlisted 9 0
	take_core
	heapobj -f addr,reachable core >whole
	# The type of the note, and its owner.
	at=$(grep -abo ELIFCORE core | tail -n 1 | cut -d : -f 1)
	printf NONE | dd of=core bs=1 seek="$at" conv=notrunc status=none
	exits 0 heapobj -f addr,reachable core
	said 'does not list its mapped files'
	same_as whole <out
}

@test "heapobj: an overwritten chunk header is reported, and the other heaps are listed" {
	start_subject pie 7 3000 overflow
	exits 1 heapobj -f addr,kind "$PID"
	said "the chunk header next to $(head -n 1 told | cut -f 1 | unpadded) is overwritten"
	grep -q thread out
}

# Start a program that runs some statements, with the pointers p[0] to p[19].
start_snippet() {
	gcc -w -pthread -xc -o snippet - <<-EOF
		#include <fcntl.h>
		#include <malloc.h>
		#include <pthread.h>
		#include <signal.h>
		#include <stdlib.h>
		#include <string.h>
		#include <sys/mman.h>
		#include <sys/prctl.h>
		#include <unistd.h>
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

@test "heapobj: a free list that leads out of a cut core costs no allocation before the cut" {
	start_snippet 'for (int i = 0; i < 20; i++) p[i] = calloc(1, 40);
		malloc(100000); free(malloc(40)); free(p[0])'
	heap=$(heapmap "$PID" | grep -F '[heap]' | cut -f 1)
	take_core
	head -c $(($(readelf -lW core | awk -v heap="$heap" '$3 == heap { print $2 }') + 8192)) core >part
	exits 1 heapobj -f size part
	[ "$(grep -cx 40 out)" = 19 ]
}

@test "heapobj: a process that was stopped while its heap grew or shrank" {
	allocate='for (int i = 0; i < 20; i++) p[i] = malloc(40)'
	for state in "$allocate; memset(p[19], 0, 48)" "$allocate; sbrk(-8192)" \
		"void *grow(void *_) { $allocate; memset(p[19], 0, 48); raise(SIGSTOP); }
		pthread_t thread; pthread_create(&thread, 0, grow, 0); pause()"; do
		start_snippet "$state"
		exits 0 heapobj -f size,retained "$PID"
		[ "$(grep -cx '40.40' out)" = 20 ]
	done
}

@test "heapobj: brings no page into a process, and finds roots in shared and mapped memory" {
	start_snippet 'int file = open("sparse", O_RDWR | O_CREAT, 0600); ftruncate(file, 1 << 28);
		void **shared = mmap(0, 1 << 28, 3, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
		void **private = mmap(0, 1 << 28, 3, MAP_PRIVATE, file, 0);
		shared[99999] = malloc(40); private[99999] = malloc(56); malloc(72); malloc(88);
		explicit_bzero(alloca(8192), 8192)'
	heapmap -f size,rss "$PID" | grep ^$((1 << 28)) >before
	# Only root may open shared memory that has no name.
	if [ "$UID" = 0 ]; then want=('40 1' '56 1' '72 0'); else want=('40 ?' '56 1' '72 ?'); fi
	heapobj -f size,reachable "$PID" | grep -E '^(40|56|72)\b' | expect "${want[@]}"
	heapmap -f size,rss "$PID" | grep ^$((1 << 28)) | same_as before
}

@test "heapobj: what a shared file or memory that is kept out of a core holds is no leak" {
	for mapping in 'MAP_PRIVATE | MAP_ANONYMOUS, -1' 'MAP_SHARED, file'; do
		start_snippet "int file = open(\"table\", O_RDWR | O_CREAT, 0600); ftruncate(file, 4096);
			void **table = mmap(0, 4096, 3, $mapping, 0); madvise(table, 4096, MADV_DONTDUMP);
			for (int i = 0; i < 100; i++) table[i] = malloc(1000)"
		heapobj -f size,reachable "$PID" | grep ^1000 | tally | expect '1000 1 100'
		take_core
		exits 0 heapobj -f size,reachable core
		said 'lacks the memory at'
		[ "$(grep -c '^1000.?' out)" -ge 98 ]
		awk '$2 == "0"' out | expect
	done
}

@test "heapobj: an ended thread holds its result until it is joined, but not its argument" {
	start_snippet 'void *job(void *size) { return malloc(*(int *)size); }
		void run(int size, pthread_t *thread) { int *given = malloc(size + 1000); *given = size;
			pthread_create(thread, 0, job, given); }
		pthread_t waiting, joined; run(104, &waiting); run(200, &joined); pthread_join(joined, 0);
		while (system("[ $(ls /proc/$PPID/task | wc -l) = 1 ]")) {}
		explicit_bzero(alloca(16384), 16384)'
	heapobj -f size,reachable "$PID" | grep -E '^(104|200|1112|1208)\b' | sort -n |
		expect '104 1' '200 0' '1112 0' '1208 0'
}

@test "heapobj: owners start at the variable or thread that holds them" {
	start_snippet 'static void **list, **both; void *volatile local = malloc(3000);
		for (int i = 0; i < 10; i++) { void **node = calloc(1, 1000); *node = list; list = node; }
		void *volatile stale = *list; p[0] = calloc(1, 2000); both = calloc(1, 4000); p[1] = (char *)both'
	heapobj -f size,owners "$PID" | grep '^.00.\b' | sed 's/\.[0-9]*;/;/' | tally | sort |
		same_as <(printf '%s\t%s;(raw)\t%s\n' 1000 list 10 2008 p 1 3000 "(thread $PID)" 1 4008 '(shared)' 1)
}

@test "heapobj --all: each private writable byte is in one row, and without it a line says so" {
	start_snippet 'static char *big[2000]; pthread_t thread; void *idle(void *_) { malloc(9); pause(); }
		pthread_create(&thread, 0, idle, 0); p[0] = malloc(1 << 20);
		for (int i = 0; i < 2000; i++) big[i] = memset(malloc(8000), 1, 8000), malloc(16);
		for (int i = 0; i < 2000; i++) free(big[i]);
		memset(mmap(0, 5 << 20, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, 5 << 20); usleep(50000);
		dprintf(1, "%zu", mallinfo2().fordblks)'
	exits 0 heapobj "$PID"
	said 'its allocations are 1.1 MB of the 2..[0-9] MB .*--all'
	writable=$(heapmap -f perms,size "$PID" | awk '/^.w.p/ { sum += $2 } END { print sum }')
	take_core
	for source in "$PID" core; do
		exits 0 heapobj --all -f addr,size,class,retained,owners "$source"
		said
		awk '{ sum += $2 } END { print sum }' out | expect "$writable"
		cut -f 1 out | sort -cu
		bytes_of() { awk -v class="($1)" '$3 == class { sum += $2 } END { print sum }' out; }
		[ $((($(bytes_of free) - $(<told)) / 1000)) = 0 ]
		[ $(($(bytes_of mapping) >> 20)) = 5 ]
		[ "$(bytes_of stack)" -gt $((1 << 20)) ]
	done
}

@test "heapobj: pointers in pages that the program has protected" {
	start_snippet 'void **held = memalign(4096, 8192); p[0] = (char *)held; *held = malloc(56);
		mprotect(held, 4096, PROT_READ)'
	exits 0 heapobj --refs -f offset "$PID"
	said
	grep -x 0 out
}

@test "heapobj: a process whose main thread has left" {
	start_snippet 'pthread_t first = pthread_self(), second; p[0] = malloc(1000);
		void *stop(void *first) { pthread_join((pthread_t)first, 0); raise(SIGSTOP); }
		pthread_create(&second, 0, stop, (void *)first); pthread_exit(0)'
	heapobj -f size,reachable "$PID" | grep ^1000 | expect '1000 1'
	heapmap "$PID" | grep '/snippet$'
}

@test "heapobj: refuses a running process, and heaps that it does not know" {
	start_subject pie 8 3000 sbrk
	refuses 'main heap is in pieces, because the program calls sbrk' heapobj "$PID"
	refuses "is running; stop it with kill -STOP $$, or take a core" heapobj $$
	refuses 'no such process' heapobj 99999999
	start_snippet ''
	refuses "no heap of glibc's malloc was found" heapobj "$PID"
}
