#!/usr/bin/env bats
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=areas/record.bash
source "$BATS_TEST_DIRNAME/areas/record.bash"

PROGRAMS=$TOP/tests/programs

# The instructions of each function, or whatever other columns of qt-sym are given.
profile() {
	qt-bb -sH "$1" | qt-sym -k addr -f "${2:-symbol}" "$1" | tally -k "${2:-symbol}" -w insns -o
}

expect_text() {
	diff <(printf '%s\n' "$@") -
}

# Wait for a file to have content.
await() {
	local tries
	for ((tries = 0; tries < 600; tries++)); do
		[ ! -s "$1" ] || return 0
		sleep 0.05
	done
	return 1
}

@test "qt-record: the known counts, stores and code of a loop, on each processor" {
	for case in x86_64:3004:'mov byte' aarch64:3005:strb arm:5006:strb.w; do
		IFS=: read -r arch count store <<<"$case"
		"$(cc_for "$arch")" -nostdlib -static -o loop "$PROGRAMS/loop-$arch.s"
		exits 7 qt-record -M -o run.qtz ./loop
		said
		[ "$(qt-insn run.qtz | wc -l)" = "$count" ]
		qt-insn -l -f addr,word run.qtz | sort -u | same_as <(qt-insn -s -f addr,word run.qtz | cut -f 1,2 | sort -u)
		qt-bb -s -f insns,cycles run.qtz | expect "$count $count"
		qt-insn -s -f addr,asm,count run.qtz | grep -F "$store" | cut -f 1,3 >stores
		qt-mem -f op,data,addr run.qtz | grep ^store | tally |
			expect "store 0x$(nm loop | awk '$3 == "cell" { print $1 }') $(tr '\t' ' ' <stores)"
		[ "$(cut -f 2 stores)" = 1000 ]
	done
	qt-insn -t :8 -f asm run.qtz | cut -d ' ' -f 1 | expect movw ldr bl blx strb.w blx subs bne
	qt-bb -t :8 -f isa run.qtz | expect arm arm thumb arm
}

@test "qt-record: x86 words are the assembler's bytes, and the exit is a system call" {
	"$(cc_for x86_64)" -nostdlib -static -o loop "$PROGRAMS/loop-x86_64.s"
	exits 7 qt-record -o run.qtz ./loop
	qt-insn -f word run.qtz | tail -n 3 | expect 0xb8e7000000 0xbf07000000 0x0f05
	qt-exc -f time,kind,name,args,result run.qtz | expect '3004 syscall exit_group 7 -'
}

@test "qt-record: ARM and Thumb code at the end of a page is objdump's" {
	"$(cc_for arm)" -nostdlib -static -o ends "$PROGRAMS/page-end-arm.s"
	exits 18 qt-record -o run.qtz ./ends
	"$("$(cc_for arm)" -print-prog-name=objdump)" -d ends |
		awk -F '[\t:]+' '$3 ~ /^(b|blx|movs?|add|svc)(\.w)?$/ { sub(/ +/, "0x000", $1); print $1 "\t" $3 }' >want
	[ "$(wc -l <want)" = 14 ]
	qt-insn -f addr,asm run.qtz | cut -d ' ' -f 1 | same_as want
}

@test "qt-record: callgrind's counts for the program's own functions, and the same again" {
	[ "$(uname -m)" = x86_64 ] || skip 'the counts are compared on x86-64'
	valgrind -q --tool=callgrind --skip-plt=no --separate-recs=1 --compress-strings=no --callgrind-out-file=counts "$WORK" >want
	qt-record -o run.qtz "$WORK" | same_as want
	refuses 'has no loads and stores; qt-record adds them with -M' qt-mem run.qtz
	profile run.qtz >first
	# The line after a call is the cost of the callee.
	awk -v OFS='\t' '/^fn=/ { name = substr($0, 4) } /^calls=/ { getline; next } /^[0-9+*-]/ { sum[name] += $2 }
		END { for (name in sum) print name, sum[name] }' counts | grep -E '^(main|fibonacci|by_value)\s' | sort >want
	[ "$(wc -l <want)" = 3 ]
	grep -E '^(main|fibonacci|by_value)\s' first | same_as want
	qt-record -o run.qtz "$WORK" >/dev/null
	qt-record -o again.qtz "$WORK" >/dev/null
	profile again.qtz | same_as <(profile run.qtz)
}

@test "qt-record: static, fixed and position-independent programs on each processor" {
	for arch in x86_64 aarch64 arm; do
		"$(cc_for $arch)" -O1 -fPIE -c "$PROGRAMS/work.c"
		for kind in -static -no-pie -pie; do
			"$(cc_for $arch)" $kind -o work work.o -pthread -ldl 2>/dev/null
			qt-record -o run.qtz ./work | expect_text '6765 5'
			qt-bb -sH -f +count run.qtz | qt-sym -f mode,symbol,offset run.qtz 2>/dev/null |
				tally -k mode,symbol,offset | grep -x 'program.fibonacci.0.21891' >/dev/null
		done
	done
}

@test "qt-record: each thread and forked child has its own name, end and whole count" {
	qt-record -o run.qtz "$WORK" spread
	qt-bb -sH run.qtz | qt-sym run.qtz | tally -k pid,symbol -w insns | grep -w spin | cut -f 3 | tally >spins
	[ "$(cut -f 2 spins)" = 5 ]
	[ "$(cut -f 1 spins)" -gt 2100000 ]
	qt-pid -l -f pid,tgid,status,name run.qtz | tsv_awk '{ sub(/.*\//, "", $4); print $1 == $2, $3, $4 }' | sort |
		expect '0 0 a' '0 0 b' '0 0 c' '1 0 work' '1 1280 work'
	qt-info run.qtz >/dev/null
}

@test "qt-record: libraries that follow one another at one address keep their names" {
	for name in first second; do
		echo "void $name(void) {} void entry(void) { $name(); }" | cc -shared -fPIC -o $name.so -x c -
	done
	qt-record -o run.qtz "$WORK" load ./first.so ./second.so
	profile run.qtz object,symbol | sed -n 's/.*\///; /^\(first\|second\).so.\1\s/p' | cut -f 1,2 |
		expect 'first.so first' 'second.so second'
	qt-pid -f event run.qtz | grep -c munmap | expect 2
}

@test "qt-record: a program that is rebuilt or gone keeps its names, and loses its lines" {
	for id in sha1 none; do
		cc -O1 -g -Wl,--build-id=$id -o work "$PROGRAMS/work.c" -pthread -ldl
		qt-record -o run.qtz ./work >/dev/null
		profile run.qtz >want
		grep -q ^fibonacci want
		sed s/fibonacci/renamed/g "$PROGRAMS/work.c" | cc -O1 -g -Wl,--build-id=$id -o work -x c - -pthread -ldl
		profile run.qtz | same_as want
		profile run.qtz symbol,line 2>err | grep ^fibonacci | cut -f 2 | expect '?'
		grep -q 'work: is not the code that ran' err
		rm work
		profile run.qtz | same_as want
	done
}

@test "qt-record: arguments, streams, descriptors and the status pass through" {
	echo in | exits 3 qt-record -o run.qtz sh -c 'read -r line; echo "$0 $1 $line"; echo err >&2; echo /proc/$$/fd/[3-9]; exit 3' -o 'a b' \
		3<&- 4<&- 5<&- 6<&- 7<&- 8<&- 9<&-
	said '^err$'
	# The shell itself has that directory open.
	sed 's/proc.[0-9]*/proc/' out | expect_text '-o a b in' /proc/fd/3
}

@test "qt-record: a crash or a kill leaves a whole archive, and is the recorder's end too" {
	ulimit -c 0
	for signal in 11 9; do
		exits $((128 + signal)) qt-record -o run.qtz "$WORK" raise $signal
		qt-pid -l -f status run.qtz | expect $signal
		profile run.qtz | grep -w spin >/dev/null
	done
}

@test "qt-record: an exit, or an exec from any thread, ends all the threads" {
	exits 6 qt-record -o run.qtz "$WORK" crowd 20
	qt-pid -l -f status run.qtz | tally | expect '1536 21'
	exits 1 timeout 30 qt-record -o run.qtz "$WORK" crowd 20 /bin/false
	said
	qt-pid -f event,arg run.qtz | grep ^exit | tally | expect 'exit 0 21' 'exit 256 1'
	profile run.qtz | grep -w spin >/dev/null
}

@test "qt-record: more than a thousand threads at once" {
	exits 6 qt-record -o run.qtz "$WORK" crowd 1100
	said
	qt-pid -l -f status run.qtz | tally | expect '1536 1101'
}

@test "qt-record: many children that translate the same code have the same counts" {
	qt-record -o run.qtz bash -c 'for i in {1..5}; do (printf %g 1.5 >/dev/null); done'
	qt-bb -sH run.qtz | qt-sym run.qtz 2>/dev/null | tally -k symbol,pid -w insns >profiles
	grep -F printf_fp profiles | cut -f 1,3 | tally | cut -f 3 | sort -u | expect 5
}

@test "qt-record: a pipe that the program closes is closed" {
	qt-record -o run.qtz sh -c 'exec >&- 5>&-; until [ -e go ]; do :; done' 5>&1 |
		{ timeout 20 cat || touch late; touch go; }
	[ ! -e late ]
	qt-pid -f event,arg run.qtz | grep ^exit | expect 'exit 0'
}

@test "qt-record: it waits for a child that outlives the program, also under nohup" {
	# The child signals the recorder once that has reaped the program.
	script='(while kill -0 $$; do :; done; eval "$0"; exit 3) >/dev/null 2>&1 &'
	exits 0 nohup qt-record -o run.qtz sh -c "$script" 'kill -HUP $PPID; sleep 0.1'
	qt-pid -f event,arg run.qtz | grep ^exit | sort -u | expect 'exit 0' 'exit 768'
	exits 0 qt-record -o run.qtz sh -c "$script" 'while kill $PPID; do :; done'
	said 'not recorded: the rest of the run; recording was stopped'
	exits 1 qt-info run.qtz
	said 'run.qtz: not recorded: the rest of the run'
}

@test "qt-record: a signal goes on to the program, which also outlives a killed recorder" {
	script='trap "echo stopped; exit 4" TERM; echo $$ >pid; while [ ! -e go ]; do :; done; echo done >finished'
	qt-record -o run.qtz sh -c "$script" >out 3>&- &
	await pid
	kill $!
	status=0
	wait $! || status=$?
	[ $status = 4 ]
	expect stopped <out
	qt-info run.qtz >/dev/null

	rm pid
	qt-record -o run.qtz sh -c "$script" 3>&- &
	await pid
	kill -9 $!
	wait $! || touch go
	await finished
}

@test "qt-record: what cannot be recorded is refused, and nothing is lost" {
	printf '#!/bin/sh\r\n' >script && chmod +x script
	refuses 'script: its interpreter .*carriage return' qt-record -o run.qtz ./script
	printf 'text\n' >plain && chmod +x plain
	refuses 'plain: is no program for x86-64' qt-record -o run.qtz ./plain
	cc -o odd -Wl,--dynamic-linker=/no/loader "$PROGRAMS/work.c" -pthread -ldl
	refuses '/no/loader' qt-record -o run.qtz ./odd
	refuses 'nowhere: No such file' qt-record -o run.qtz nowhere
	refuses 'give a file for the archive' qt-record -o - true
	refuses '-M needs the order' qt-record -cM true
	refuses 'script: exists and is no archive' qt-record -o script true
	refuses 'qemu-.*package qemu-user' qt-record --qemu qemu-none -o run.qtz true
	refuses 'to share with QEMU: File too large' prlimit --fsize=1000000 qt-record -o run.qtz true
	[ ! -e run.qtz ]
	qt-record -o run.qtz true
	cp run.qtz old.qtz
	refuses 'false: takes no plugins.*make deps install' qt-record --qemu false -o run.qtz true
	printf '#!/bin/sh\nexit 1\n' >qemu && chmod +x qemu
	refuses 'qemu did not start .*true; it must take plugins.*make deps install' qt-record --qemu ./qemu -o run.qtz true
	cmp run.qtz old.qtz
	exits 2 qt-record -o /dev/full echo still
	said '/dev/full: No space left'
	expect still <out
}

@test "qt-record: installed elsewhere, it finds its plugin" {
	mkdir -p a,b/bin a,b/lib/tracetab
	cp "$BUILD/bin/qt-record" a,b/bin
	refuses 'qt-record.so: No such file' a,b/bin/qt-record -o run.qtz true
	cp "$BUILD"/lib/tracetab/* a,b/lib/tracetab
	ln -s a,b/bin/qt-record link
	./link -o run.qtz true
	[ "$(qt-bb run.qtz | wc -l)" -gt 1000 ]
}

@test "qt-sym -k data: variables in .bss, .data and .rodata" {
	cat >table.c <<-'EOF'
		volatile int zeros[100000], set = 1;
		const volatile int fixed[] __attribute__((section(".rodata"))) = { 1, 2 };
		int main(void) { for (int i = 0; i < 1000; i++) zeros[i * 100] = set + fixed[i & 1]; }
	EOF
	for flags in -pie -no-pie -fuse-ld=lld; do
		gcc -w -O1 -fPIE "$flags" table.c -o table
		qt-record -M -o run.qtz ./table
		qt-mem -H run.qtz | qt-sym -k data -f symbol,size run.qtz | qt-sym -f symbol run.qtz |
			tally -ok addr_symbol,symbol,size | grep -P '^main\t(zeros|set|fixed)\t' | cut -f 2- |
			expect 'fixed 8 1000' 'set 4 1000' 'zeros 400000 1000'
	done
}
