#!/usr/bin/env bats
# corestack on fresh cores and processes, against eu-stack, gdb and the program's source.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/heap.bash
source "$BATS_TEST_DIRNAME/helpers/heap.bash"
# shellcheck source=areas/heap.bash
source "$BATS_TEST_DIRNAME/areas/heap.bash"

SOURCE=$BATS_TEST_DIRNAME/programs/crashes.c

setup_file() {
	gcc -O2 -g -fomit-frame-pointer -pthread -o "$BATS_FILE_TMPDIR/crashes" "$SOURCE"
}

crash() {
	crash_into core "$BATS_FILE_TMPDIR/crashes" "$@"
}

# The program's own functions in the first thread, from the innermost, and any "?" that ends them.
own_frames() {
	corestack -f pid,addr,object,symbol "$@" |
		tsv_awk 'NR == 1 { pid = $1 } $1 == pid && ($2 == "?" || $3 ~ /crashes$/) { print $4 }' | paste -s
}

as_eu_stack_has_it() {
	eu-stack -q -n 0 "$@" | awk '/^TID/ { pid = $2 + 0 } /^#/ { print pid "\t" substr($1, 2) "\t" $2 }' | sort
}

@test "corestack: every frame as eu-stack has it, also through a signal and the vDSO" {
	for way in plain handled clock deep; do
		crash "$way"
		exits 0 corestack -f pid,depth,addr core
		sort out | same_as <(as_eu_stack_has_it --core core -e "$BATS_FILE_TMPDIR/crashes")
	done
	[ "$(wc -l <out)" -gt 10000 ]
}

@test "corestack: the signal, the fault, the line and the inlined call" {
	crash plain
	corestack -l -f signal,fault_addr core | unpadded | expect 'SIGSEGV 0x18' '- -'{,,}
	corestack -f symbol,inlined,line core | sed -n 1,2p |
		expect "fail store $(grep -n 'the fault' "$SOURCE" | cut -d : -f 1)" \
			"work - $(grep -n '^.fail();' "$SOURCE" | cut -d : -f 1)"
	corestack -s -f stack,count core | grep -c ';idle;.*2$' | expect 1
	corestack --inline -f stack core | grep -c ';work;fail;store$' | expect 1
	zstd -q core
	corestack core.zst | same_as <(corestack core)
}

@test "corestack: the registers, as gdb has them" {
	crash plain
	gdb -nx -batch -c core -ex 'info registers' 2>&1 | awk '$2 ~ /^0x/ { print $1 "\t" $2 }' | sort >want
	corestack --registers core | tsv_awk 'NR == 1 { pid = $1 } $1 == pid && $2 !~ /^orig|_base/ { print $2, $3 }' |
		unpadded | sort >got
	[ "$(wc -l <got)" -ge 24 ]
	comm -23 got want | expect
}

@test "corestack: a call through a null pointer, also under a handler" {
	crash null
	own_frames core | expect 'fail work'
	corestack -l -f fault_addr,addr,symbol core | sed -n 1p | unpadded | expect '0x0 0x0 ?'
	crash handled-null
	own_frames core | expect 'handle fail work'
	corestack -l -f signal,fault_addr core | sed -n 1p | expect 'SIGABRT -'
}

@test "corestack: a stack that cannot be followed ends in ?" {
	crash smash
	own_frames core | expect 'fail ?'
	crash plain
	mkdir empty
	exits 0 corestack -r empty -f depth,symbol core
	tally -k 1,2 out | sort | expect '0 ? 4' '1 ? 4'
	grep -q 'crashes: No such file' err
}

@test "corestack: without unwind tables, frame pointers are followed but skip nothing" {
	gcc -O2 -g0 -fno-asynchronous-unwind-tables -fno-omit-frame-pointer -pthread -o crashes "$SOURCE"
	crash_into core ./crashes null
	own_frames core | expect 'fail work'
	gcc -O2 -g0 -fno-asynchronous-unwind-tables -fomit-frame-pointer -pthread -o crashes "$SOURCE"
	crash_into core ./crashes plain
	own_frames core | expect 'fail ?'
	gcc -O2 -g -fno-asynchronous-unwind-tables -fomit-frame-pointer -pthread -static -o crashes "$SOURCE"
	crash_into core ./crashes plain
	own_frames core | grep '^fail.work.start_thread.[a-z_3]*$'
}

@test "corestack: a stopped process, which stays stopped" {
	start_stopped "$BATS_FILE_TMPDIR/crashes" stop
	corestack -f pid,depth,addr "$PID" | sort >got
	grep -q '^State:.T' "/proc/$PID/status"
	same_as <(as_eu_stack_has_it -p "$PID") <got
	refuses 'is running; stop it' corestack $$
}

@test "corestack: a stripped program that was deleted keeps its name and its debug file" {
	strip -o gone "$BATS_FILE_TMPDIR/crashes"
	start_stopped ./gone stop
	corestack -f symbol "$PID" >before
	grep -q '^gone+0x' before
	rm gone
	corestack -f symbol "$PID" | same_as before

	objcopy --only-keep-debug "$BATS_FILE_TMPDIR/crashes" gone.debug
	objcopy --strip-all --add-gnu-debuglink gone.debug "$BATS_FILE_TMPDIR/crashes" gone
	start_stopped ./gone stop
	rm gone
	corestack -f symbol "$PID" | grep -cx main | expect 1
}

@test "corestack: a bad source among good ones, and a cut core" {
	crash plain
	exits 2 corestack -l -f source,signal core "$HEAP/maps/node.maps" core
	grep -q 'node.maps: is no core' err
	grep SEGV out | expect 'core SIGSEGV'{,}
	head -c 100000 core >part
	exits 1 corestack part
	said 'the core is cut'
}

@test "corestack: AArch64, from QEMU's cores, with signed return addresses" {
	mkdir -p root/lib
	cp /usr/aarch64-linux-gnu/lib/{libc.so.6,ld-linux-aarch64.so.1} root/lib
	aarch64-linux-gnu-gcc -O2 -g -fomit-frame-pointer -mbranch-protection=standard -pthread -o crashes "$SOURCE"
	cp crashes root
	for way in plain:'fail work' handled:'handle fail work' handled-null:'handle fail work'; do
		(ulimit -c 200000 && qemu-aarch64 -cpu max,pauth-impdef=on -s 1048576 -L root ./crashes "${way%:*}") 2>/dev/null || true
		mv qemu_*.core core
		own_frames -r root core | expect "${way#*:}"
		corestack -r root -f addr core | grep -vc '?' | expect "$(corestack -r root core | wc -l)"
	done
	corestack -r root -s -f stack,count core | grep -c ';idle;.*2$' | expect 1
	exits 0 corestack -l -f signal core
	grep -q 'libc.so.6 is not at hand' err
}
