#!/usr/bin/env bats
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"

# A sample's blocks as: time pid addr object symbol offset.
expected_places() {
	expected "$1" blocks | tsv_awk '{ print $1, $2, "0x" $4, $8, $9, $10 == "-" ? "?" : $10 }'
}

basic() {
	name_rows "$SCENARIOS/basic" "$@"
}

@test "qt-sym: every sample's objects, symbols and offsets" {
	for sample in $(samples); do
		echo "$sample"
		expected_places "$sample" >want
		cut -f 1-3 want | name_rows "$sample" -m -f +offset | same_or_empty want
	done
}

@test "qt-sym: rows may come in any order, on any processor" {
	expected_places "$MINIOS" | sort -k 3,3 -k 1,1r >want
	for level in "${CPU_LEVELS[@]}"; do
		cut -f 1-3 want | TRACETAB_CPU=$level name_rows "$MINIOS" -m -f +offset | same_as want
	done
}

@test "qt-sym: the pipeline gives the expected profile" {
	qt-bb -sH "$MINIOS/packed" | name_rows "$MINIOS" -m | tally -o -k object,symbol -w cycles,count,insns |
		same_as <(expected "$MINIOS" profile | sort)
}

@test "qt-sym: C++ names are demangled unless -m is given" {
	rows '58 1 0xafe00334' | name_rows "$SCENARIOS/elf-symbols" -f symbol | cut -f 4 >out
	[ "$(cat out)" = 'android::Parcel::write(void const*, unsigned int)' ]
}

@test "qt-sym: tgid, process and mode" {
	rows '20 1 0xc0008040' '33 1 0x8094' '33 1 0xafe002d0' '33 1 0xffff0fc4' '33 1 0x50000000' '33 9 0x8094' |
		basic -f tgid,process,mode | cut -f 4- | expect '1 init kernel' '1 /system/bin/app program' \
		'1 /system/bin/app library' '1 /system/bin/app kernel' '1 /system/bin/app ?' '? ? ?'
}

@test "qt-sym: a missing or unfit binary gets one warning, and the status stays 0" {
	mkdir -p root/system/{bin,lib}
	rows '33 1 0x8094' '34 1 0x8094' '35 1 0xc0008000' >in
	unnamed() {
		exits 0 qt-sym -r root/ -K "$SCENARIOS/vmlinux" "$SCENARIOS/basic/trace" <in
		said "^qt-sym: root/system/bin/app: $1.*; no symbol for 2 of 3 rows .[0-9.e-]+%.$"
		cut -f 4,5 out | expect '/system/bin/app ?' '/system/bin/app ?' 'vmlinux stext'
		rm -f root/system/bin/app
	}
	unnamed 'No such file'
	mkfifo root/system/bin/app
	unnamed 'not a regular file'
	head -c 300 "$SCENARIOS/root/system/bin/app" >root/system/bin/app
	unnamed 'the ELF file is cut'
	# Byte 18 is the machine; 3 is x86.
	cp "$SCENARIOS/root/system/bin/app" root/system/bin/app
	printf '\3' | dd of=root/system/bin/app bs=1 seek=18 conv=notrunc status=none
	unnamed 'not a binary for the recorded processor'
}

@test "qt-sym: a stripped binary is told of only if it leaves rows unnamed" {
	cc -O1 -rdynamic -o whole "$TOP/tests/programs/work.c" -pthread -ldl
	objcopy --strip-all --add-gnu-debuglink=whole whole work
	qt-record -o run.qtz ./work >/dev/null
	qt-bb -s -f time,pid,addr run.qtz | qt-sym run.qtz 2>/dev/null | grep -E '\<(main|fibonacci)$' | cut -f 1-3,6 >named
	rm whole
	cut -f 1-3 named | exits 0 qt-sym run.qtz
	said "/work: is stripped, and its debug file is missing; no symbol for $(grep -c fibonacci named) of $(wc -l <named) rows .[0-9.e-]+%.$"
	grep main named | cut -f 1-3 | exits 0 qt-sym run.qtz
	said
}

@test "qt-sym: a binary that is not the code that ran gives no names" {
	for sample in $(samples); do
		echo "$sample"
		qt-bb -H "$sample/trace" | name_rows "$sample" -m 2>err | tail -n +2 | cut -f 7,8 |
			same_or_empty <(expected "$sample" blocks | cut -f 8,9)
		[ "$(grep -c 'not the code' err)" = 0 ]
	done
	cp -R "$MINIOS/root" root
	cp root/system/bin/{alpha,beta}
	qt-bb -sH "$MINIOS/trace" | exits 0 qt-sym -r root -K "$MINIOS/vmlinux" "$MINIOS/trace"
	said 'root/system/bin/beta: is not the code that ran; no symbol for [0-9]+ of'
	[ "$(tsv_awk '$8 ~ /beta$/ && $9 ~ /^a_/' out | wc -l)" = 0 ]
}

@test "qt-sym: file and line, and a kernel in any format" {
	rows '1 0 0xc0008004' '1 0 0xc0008010' >in
	printf '%s\n' 'MODULE Linux arm 0 vmlinux' 'FILE 3 head.S' 'FUNC c0008000 10 0 stext' 'c0008000 10 77 3' >kernel.sym
	qt-sym -K kernel.sym -f +file,line "$SCENARIOS/basic/trace" <in | cut -f 4- | expect 'vmlinux stext head.S 77' '? ? ? ?'
	mkdir t root
	echo 'int first(int x) { return x + 1; }
		int second(int x) { return x * 3; }' >lib.c
	clang --target=armv5te-linux-gnueabi -g -O1 -shared -nostdlib -fuse-ld=lld -Wl,-z,separate-code lib.c -o root/lib.so
	echo 1 5 0x40000000 0x40100000 0 '"/lib.so' z2 | encode >t/qtrace.pid
	nm -t d root/lib.so | awk '$2 == "T" { printf "1\t0\t%x\n", 1073741824 + $1 }' | qt-sym -r root -f symbol,file,line t |
		cut -f 4- | expect "first $PWD/lib.c 1" "second $PWD/lib.c 2"
}

@test "qt-sym: binaries and the kernel may be compressed or piped" {
	mkdir -p root/system/bin
	zstd -q "$SCENARIOS/root/system/bin/app" -o root/system/bin/app.zst
	rows '33 1 0x8094' '35 1 0xc0008000' |
		qt-sym -r root -K <(zstd -c "$SCENARIOS/vmlinux") -f symbol "$SCENARIOS/basic/trace" | cut -f 4 |
		expect main stext
}

@test "qt-sym: without the right kernel, its addresses are ? and the warning says why" {
	rows '1 0 0xc0008000' >in
	exits 0 qt-sym "$SCENARIOS/basic/trace" <in
	said 'not given with -K; no symbol for 1 of 1 row .[0-9.e-]+%.$'
	expect '1 0 0xc0008000 ? ?' <out
	exits 0 qt-sym -K "$SCENARIOS/root/system/lib/libm.so" "$SCENARIOS/basic/trace" <in
	said 'holds none of the kernel'
	exits 0 qt-sym -f mode "$SCENARIOS/basic/trace" <in
	said
}

@test "qt-sym -K: every layout of nm names the kernel as the ELF file does" {
	expected_places "$MINIOS" | tsv_awk '$4 == "vmlinux" && !seen[$3]++' >want
	for layout in -S -Sn -P; do
		nm "$layout" "$MINIOS/vmlinux" | sed 's/$/\r/' >list
		cut -f 1-3 want | qt-sym -K list -f +offset "$MINIOS/trace" | same_as want
	done
}

@test "qt-sym -K: a symbol list's ends, aliases and modules" {
	printf '%b\n' 'c0000100 T __b' 'c0000100 T z' 'c0000100 t a' 'c0000100 D A' 'c0000180 t $a' 'c0000190 A abs' \
		'         U undefined' 'c0000200 D data' 'c0000300 00000010 W _ZN1n1fEi@@V1' 'c0000400 T last' \
		'bf000010 t one\t[m]' 'bf000020 t two\t[m]' 'bf001000 t three\t[n]' >list
	printf '1\t0\t%s\n' c00000ff c00001ff c0000200 c000030f c0000310 c0000400 c0000401 bf00001f bf000021 |
		qt-sym -K list -f symbol "$SCENARIOS/basic/trace" | cut -f 4 |
		expect '?' a '?' 'n::f(int)' '?' last '?' one '?'
}

@test "qt-sym -K: what is no symbol table is refused, and a bad line is damage" {
	trace=$SCENARIOS/basic/trace
	printf '%s\n' '00000000 T a' '00000000 T b' >hidden
	refuses 'every address is 0' qt-sym -K hidden "$trace" </dev/null
	refuses 'is no linker map, symbol list or ELF file' qt-sym -K "$TOP/LICENSE" "$trace" </dev/null
	refuses 'is empty' qt-sym -K /dev/null "$trace" </dev/null
	refuses 'nowhere: No such file' qt-sym -r nowhere "$trace" </dev/null
	printf '%s\n' 'c0008000 T a' 'c0008100 t b' 'c00' >list
	exits 1 qt-sym -K list "$trace" < <(rows '1 0 c0008004')
	said 'list: line 3: not understood'
	expect '1 0 c0008004 vmlinux a' <out
}

@test "qt-sym -l: the symbols of every mapped file, as nm gives them" {
	basic -lH >out
	head -n 1 out | expect 'object symbol start size'
	cut -f 1 out | uniq | expect object vmlinux /system/bin/app /system/lib/libc.so
	nm -P -t d "$SCENARIOS/root/system/bin/app" |
		awk '$2 ~ /[tT]/ && $4 > 0 { printf "%s\t0x%08x\t%d\n", $1, $3 - $3 % 2, $4 }' | sort >want
	[ -s want ]
	tsv_awk '$1 == "/system/bin/app" { print $2, $3, $4 }' out | sort | same_as want
}
