#!/usr/bin/env bats
# heapobj on a threaded program that knows its live set. GLIBCS may list more folders that each hold
# an unpacked x86 glibc with its development files, and SEEDS more seeds.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/heap.bash
source "$BATS_TEST_DIRNAME/helpers/heap.bash"

PROGRAM=$BATS_TEST_DIRNAME/programs/random-heap.c

# The source has every block that the program told of, and no more than a cache and a table of
# thread-local data for each thread. Stale words may hide a few leaks, but none may be invented.
agrees() {
	heapobj -f addr,size,reachable "$1" | sort >listed
	[ "$(wc -l <told)" -gt 2000 ]
	cut -f 1,2 told | sort | comm -23 - <(cut -f 1,2 listed) | head | expect
	[ "$(wc -l <listed)" -le $(($(wc -l <told) + 12)) ]
	grep '0$' listed | comm -23 - <(sort told) | head | expect
	[ "$(grep -c '0$' listed)" -ge $(($(grep -c '0$' told) - 12)) ]
}

agrees_for_each_seed() {
	for seed in ${SEEDS:-1 2 5}; do
		echo "seed $seed"
		start_stopped ./random "$seed"
		agrees "$PID"
		kill -KILL "$PID"
	done
}

build_with() {
	local root=$1 bits=-m64 loader
	in_root() { find "$root" -name "$1" -print -quit; }
	loader=$(in_root 'ld-linux*.so.2')
	[[ $loader == *x86-64* ]] || bits=-m32
	gcc "$bits" -std=gnu17 -no-pie -nostdlib -o random "$PROGRAM" \
		-isystem "$(dirname "$(in_root pthread.h)")" -isystem "$(dirname "$(in_root stubs.h)")/.." \
		"$(in_root crt1.o)" "$(in_root crti.o)" "$(in_root libpthread.so.0)" "$(in_root libc.so.6)" \
		"$(in_root libc_nonshared.a)" "$loader" "$(in_root crtn.o)" \
		-Wl,--dynamic-linker="$loader",-rpath="$(dirname "$(in_root libc.so.6)")"
}

@test "heapobj: the live set of a random program, whose ended threads hold nothing" {
	gcc -pthread -o random "$PROGRAM"
	agrees_for_each_seed
}

@test "heapobj: the same with each glibc in GLIBCS" {
	[ -n "${GLIBCS:-}" ] || skip 'GLIBCS is not set'
	for root in $GLIBCS; do
		echo "$root"
		build_with "$root"
		agrees_for_each_seed
	done
}
