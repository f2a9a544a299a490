#!/usr/bin/env bats
# What qt-record makes of execs, faults, system calls and signals.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=areas/record.bash
source "$BATS_TEST_DIRNAME/areas/record.bash"

PROGRAMS=$TOP/tests/programs

# Build a program from standard input: its processor, language and name, and any flags.
build() {
	"$(cc_for "$1")" -w -x "$2" -o "$3" "${@:4}" -
}

# The instructions that ran in a file of this folder.
insns_of() {
	qt-bb -H trace.qtz | qt-sym -f object trace.qtz 2>/dev/null | tally -k object -w insns | grep "/${1#./}"$'\t' | cut -f 2
}

@test "qt-record: scripts, wrappers and posix_spawn are followed, from one processor to another" {
	for arch in x86_64 aarch64 arm; do
		"$(cc_for $arch)" -nostdlib -static -o loop-$arch "$PROGRAMS/loop-$arch.s"
	done
	build arm c spawn -static <<-'EOF'
		#include <spawn.h>
		#include <sys/wait.h>
		int main(int, char **v) { int s, p; posix_spawn(&p, v[1], 0, 0, v + 1, 0); wait(&s); return WEXITSTATUS(s); }
	EOF
	printf '#! /bin/sh  -e \nno-such-program 2>/dev/null || ./loop-aarch64 || ./spawn ./loop-arm || echo "$0 $1 $?"\nexec ./loop-x86_64\n' >inner
	printf '#!/usr/bin/env sh\n./inner "$1"\n' >outer
	chmod +x inner outer
	exits 7 qt-record ./outer word
	said
	[ "$(cat out)" = './inner word 7' ]
	for arch in x86_64 aarch64 arm; do insns_of ./loop-$arch; done | expect 3004 3005 5006
	[ "$(stat -c %a trace.qtz)" = 600 ]
}

@test "qt-record: what cannot be followed still runs, and every tool says so" {
	cp /bin/echo gone
	exits 0 qt-record sh -c 'exec 5<gone; rm gone; exec /dev/fd/5 ran'
	expect ran <out
	said '^qt-record: not recorded: 1 program that ran outside QEMU; /dev/fd/5: has no path'
	exits 0 qt-bb -s trace.qtz
	said '^qt-bb: trace.qtz: not recorded: 1 program'
}

@test "qt-record: a block that QEMU starts again counts once" {
	build x86_64 assembler again -nostdlib -static -Wl,-N 2>/dev/null <<-'EOF'
		.globl _start
		_start: mov $1000, %ecx
		1: nop; incl count(%rip); nop; pause; dec %ecx; jnz 1b
		mov $60, %eax; xor %edi, %edi; syscall
		count: .long 0
	EOF
	qt-record ./again
	[ "$(qt-insn trace.qtz | wc -l)" = 6004 ]
	qt-record -c ./again
	qt-info trace.qtz | grep ^insns | expect 'insns 6004'
	refuses 'was recorded with -c' qt-insn trace.qtz
}

@test "qt-record: a crash ends at its instruction and in its thread, under each QEMU" {
	ulimit -c 0
	cat >crash.c <<-'EOF'
		#include <pthread.h>
		volatile int spins, *volatile nowhere = (int *)8;
		void *idle(void *) { for (;;) spins++; }
		int main() { pthread_t t; pthread_create(&t, 0, idle, 0); while (spins < 9999);
			*nowhere = 1; /* line 5 */
			spins = 1;
			return 0; }
	EOF
	for run in x86_64 aarch64 arm ${NEWER_QEMU:+"aarch64 --qemu=$NEWER_QEMU"}; do
		read -r arch option <<<"$run"
		"$(cc_for "$arch")" -g -static -o crash crash.c
		exits 139 qt-record ${option:+"$option"} ./crash
		qt-insn -H -t -1: -f time,pid,addr trace.qtz | qt-sym -f symbol,line trace.qtz | tail -n 1 | cut -f 4,5 | expect 'main 5'
		qt-exc -f kind,name,args trace.qtz | tail -n 1 | expect 'signal SIGSEGV 0x8'
	done
}

@test "qt-record: an instruction that QEMU lacks is explained" {
	ulimit -c 0
	echo 'int main() { asm("vpaddd %zmm0, %zmm1, %zmm2"); }' | build x86_64 c wide -static
	exits 132 qt-record ./wide
	grep -q 'main in .*/wide, at 0x.*AVX-512.*-march=x86-64-v3' err
}

@test "qt-exc: a recording's system calls and signals are those that strace sees" {
	build "$(uname -m)" c calls -static <<-'EOF'
		#include <fcntl.h>
		#include <signal.h>
		#include <unistd.h>
		void caught(int) { close(77); }
		int main() { signal(SIGUSR1, caught); chdir("."); openat(AT_FDCWD, "no/file", 0); raise(SIGUSR1); lseek(-5, -1, 1); }
	EOF
	strace -o seen ./calls
	qt-record ./calls
	qt-exc -f name trace.qtz | same_as <(sed -E '1d; $d; s/^--- (\w+).*/\1/; s/\(.*//' seen)
	qt-exc -f name,args,result trace.qtz | grep -E '^(chdir|openat|close|lseek)' | tr -d ' ' |
		expect "chdir '.' 0" "openat -100,'no/file',0,0 -2" 'close 77 -9' 'lseek -5,-1,1 -9'
}

@test "qt-record: generated code has the name that the perf map gave it when it ran" {
	build x86_64 c jit -static <<-'EOF'
		#include <stdio.h>
		#include <string.h>
		#include <sys/mman.h>
		#include <unistd.h>
		int main() {
			char path[40], *code = mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
			sprintf(path, "/tmp/perf-%d.map", getpid());
			FILE *map = fopen(path, "w");
			for (int i = 1; i <= 2; i++) {
				memset(code, 0x90, 10 * i), code[10 * i] = 0xc3;
				fprintf(map, "%lx 40 version%d\n", code, i), fflush(map);
				((void (*)(void))code)();
				usleep(300000);
			}
			unlink(path);
		}
	EOF
	qt-record ./jit
	qt-bb -sH trace.qtz | qt-sym trace.qtz | tally -k symbol -w insns -o | grep '^version[12]' | expect 'version1 11' 'version2 21'
}

@test "qt-record: a killed recorder has kept all but a second, and two do not share a file" {
	"$(cc_for x86_64)" -nostdlib -static -o loop "$PROGRAMS/loop-x86_64.s"
	mkfifo go
	# The recording's last block waits for the next one, so another program follows the loop.
	qt-record sh -c './loop; env true; read -r line <go' 3>&- &
	for ((tries = 0; tries < 200; tries++)); do
		[ "$(insns_of ./loop 2>/dev/null)" != 3004 ] || break
		sleep 0.1
	done
	refuses 'trace.qtz: another qt-record is writing it' qt-record true
	kill -9 $!
	echo >go
	{ insns_of ./loop 2>err || true; } | expect 3004
	grep -q 'file ends without its index' err
}

@test "qt-record: -M marks the accesses that QEMU does not report" {
	build aarch64 assembler zero -nostdlib -static <<-'EOF'
		.globl _start
		_start: adrp x1, area; dc zva, x1; mov x0, 0; mov x8, 94; svc 0
		.bss; .balign 4096; area: .skip 4096
	EOF
	qt-record -M ./zero 2>/dev/null
	exits 0 qt-mem trace.qtz
	said 'trace.qtz: not recorded: the stores of dc zva'
}
