#!/usr/bin/env bats
# Each symbol format, through mapsym.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/maps.bash
source "$BATS_TEST_DIRNAME/helpers/maps.bash"

@test "formats: every sample's lookups, also with CRLF and compressed" {
	count=0
	for table in "$MAPS"/*/*.lookups.tsv; do
		# Away from its binary, a map tells only what the table expects of it.
		map=$(basename "$table" .lookups.tsv).map
		echo "$map"
		cp "${table%.lookups.tsv}.map" .
		sed 's/\r*$/\r/' "$map" | zstd -c >saved
		wrong_lookups "$map" "$table" | expect
		wrong_lookups saved "$table" | expect
		wrong_excerpts "$map" "$table" | expect
		count=$((count + 1))
	done
	[ "$count" = 17 ]
}

@test "formats: a binary, and each listing of it by nm, has the symbols that llvm-nm found" {
	for binary in "$MAPS"/own/*.elf; do
		tsv_awk 'NR > 1 && $2 > 0 { print $1, $2, $4 }' "${binary%.elf}.symbols.tsv" | sort >want
		mapsym -lm "$binary" | sed 's/^0x0*/0x/' | sort | comm -13 - want | expect
	done
	tsv_awk 'NR > 1 && $2 > 0 { print $1 }' "$MAPS/own/gnuld-x64.symbols.tsv" >addresses
	mapsym -f start,offset "$MAPS/own/gnuld-x64.elf" <addresses >want
	for list in plain posix sizes-demangled; do
		mapsym -f start,offset "$MAPS/text/nm-$list.txt" <addresses | same_as want
	done
	mapsym -f symbol "$MAPS/text/nm-dynamic-libc.txt" 0x144640 | expect '0x0000000000144640 xprt_unregister@GLIBC_2.2.5'
}

@test "formats: a default version is no part of a name, and an old version yields to any other" {
	printf '00001%s000 00000010 T %s\n' 0 cfree@V_1 0 free 1 open@@V_2 1 open@V_1 2 copy@V_1 3 _Z1fi@@V_2 >list
	mapsym -f symbol,raw list 0x10000 0x11000 0x12000 0x13000 | cut -f 2,3 |
		expect 'free free' 'open open@@V_2' 'copy@V_1 copy@V_1' 'f(int) _Z1fi@@V_2'
}

@test "formats: lines and inlined calls, from DWARF that is separate, compressed or clang's" {
	for file in full.so split.so split.debug zstd-dwarf.so; do
		wrong_frames "$MAPS/elf/$file" "$MAPS/elf/full.frames.tsv" | expect
	done
	wrong_frames "$MAPS/proc/liblld-linked.so" "$MAPS/proc/liblld-linked.frames.tsv" | expect
}

@test "formats: lines of an MSVC map end with their function" {
	map=$MAPS/synthetic/msvc6-lines-crlf.map
	tsv_awk 'NR > 1 && NF > 2 { print $1, $3 == "-" ? "?" : $3, $4 }' "${map%.map}.lookups.tsv" >want
	cut -f 1 want | mapsym -f line,symbol "$map" | same_as want
	mapsym -f file,object "$map" 0x10001000 0x100010c0 | cut -f 2,3 |
		diff - <(printf '%s\t%s\n' 'C:\\Program Files (x86)\\src\\port.cpp' port.obj '?' 'my lib:dll main.obj')
}

@test "formats: Delphi's units, segments and lines" {
	printf '%s\r\n' '' ' Start Length Name Class' ' 0001:00401000 00000100H .text CODE' ' 0002:00000000 00000008H .tls TLS' \
		'Detailed map of segments' ' 0001:00000000 00000040 C=CODE S=.text G=(none) M=Main ACBP=A9' \
		'  Address Publics by Name' ' 0001:00000010 Main.TForm.Show' ' 0002:00000000 Main.Local' \
		'  Address Publics by Value' ' 0001:00000010 Main.TForm.Show' \
		'Line numbers for Main(C:\a (1)\Main.pas) segment .text' '  7 0001:00000010  9 0001:00000020' >app.map
	mapsym -f +object,aliases,line app.map 0x40100f 0x40103f 0x401040 |
		expect '0x0040100f ? ? ? ? ?' '0x0040103f Main.TForm.Show 47 Main Main.TForm.Show 9' '0x00401040 ? ? ? ? ?'
	mapsym -b 0x10000000 app.map 0x10001011 | expect '0x10001011 Main.TForm.Show 1'
}

@test "formats: in Breakpad's, a FUNC wins over a PUBLIC, and calls nest by depth" {
	printf '%s\n' 'MODULE windows x86 0 app.pdb' 'FILE 7 a.c' 'INLINE_ORIGIN 0 outer' 'INLINE_ORIGIN 5 in;ner' 'NEW thing' \
		'FUNC m 100 40 0 f(int, int)' 'INLINE 1 20 7 5 114 4' 'INLINE 0 10 7 0 100 4 110 10' '100 40 3 7' \
		'PUBLIC 100 0 _f' 'PUBLIC 120 0 inside' 'PUBLIC 200 0 next' 'PUBLIC 300 0 last' >app.sym
	mapsym -f offset,inlined,inlined_at,object app.sym 0x104 0x114 0x118 0x130 0x140 0x2ff 0x301 | cut -f 2- |
		expect '4 - - app.pdb' '20 outer;in\x3bner a.c:10;a.c:20 app.pdb' '24 outer a.c:10 app.pdb' '48 - - app.pdb' \
			'? ? ? ?' '255 ? ? app.pdb' '? ? ? ?'
}

@test "formats: a Breakpad range that was joined across two callers has each of them" {
	printf '%s\n' 'MODULE Linux x86_64 0 app' 'FILE 0 a.c' 'INLINE_ORIGIN '{'0 open','1 shut','2 turn','3 click'} \
		'FUNC 1000 40 0 main' 'INLINE 0 10 0 0 1000 10' 'INLINE 0 11 0 1 1010 10' 'INLINE 1 20 0 2 1000 20' \
		'INLINE 2 30 0 3 100c 8 1018 8' '1000 40 31 0' >app.sym
	mapsym -f inlined,inlined_at app.sym 0x1000 0x100f 0x1010 0x1014 0x101c 0x1020 | cut -f 2- |
		expect 'open;turn a.c:10;a.c:20' 'open;turn;click a.c:10;a.c:20;a.c:30' 'shut;turn;click a.c:11;a.c:20;a.c:30' \
			'shut;turn a.c:11;a.c:20' 'shut;turn;click a.c:11;a.c:20;a.c:30' '- -'
}

@test "formats: a list in decimal or octal gives what the one in hex does" {
	for binary in gnuld-x64 gnuld-thumb; do
		for layout in -n -S -P; do
			nm "$layout" "$MAPS/own/$binary.elf" | mapsym -l - >want
			for radix in d o; do
				nm "$layout" -t "$radix" "$MAPS/own/$binary.elf" | mapsym -l - | same_as want
			done
		done
	done
	printf '%016d T %s\n' 4198400 a 4198416 b 4198432 c -2130706432 kernel | mapsym - 0x401011 0xffffffff81000000 |
		cut -f 2- | expect 'b 1' 'kernel 0'
}

@test "formats: the maps of GNU ld and gold in another language" {
	printf '%s\n' 'Sections éliminées' ' .text.unused   0x00000000        0xd a.o' 'Configuration mémoire' \
		'FLASH            0x00000000 0x00010000 xr' '*default*        0x00000000 0xffffffff' 'Script et mémoire' \
		'.text           0x00000000       0x40' ' .text.first    0x00000000       0x40 a.o' \
		'                                 0x32 (taille avant relaxe)' 'LOAD a.o' 'OUTPUT(fw elf32-i386)' >fr.map
	mapsym -l fr.map | expect '0x00000000 64 first'
	sed 's/^Memory map/内存映射/; s/^Discarded input.*/舍弃的输入节/; s/\*\* file header/** 文件头/' "$MAPS/own/gold-x64.map" |
		mapsym -l - | same_as <(mapsym -l "$MAPS/own/gold-x64.map")
}

@test "formats: a GNU map takes its statics from the linked file, or counts the answers in doubt" {
	link() { echo "volatile int x; $1 int main(void) { helper(); }" | gcc -no-pie -xc - -o "$2" -Wl,-Map="$2.map"; }
	api='void api(void) { x = 1; }' helper='static void helper(void) { x++; }'
	mkdir 'a b'
	link "$api $helper" 'a b/app'
	mapfile -t addresses < <(nm 'a b/app' | awk '$3 == "api" || $3 == "helper" { print "0x" $1 }')
	mv 'a b' moved
	exits 0 mapsym moved/app.map "${addresses[@]}"
	said
	cut -f 2- out | expect 'api 0' 'helper 0'
	strip -x moved/app
	mapsym moved/app.map "${addresses[@]}" | cut -f 2 | expect api '?'
	link "$helper $api" other
	mv other moved/app
	exits 0 mapsym moved/app.map "${addresses[@]}"
	said 'app.map: 1 of 2 answers in doubt: it lists no static symbols there; moved/app is stripped, or from another link'
	rm moved/app
	exits 0 mapsym moved/app.map < <(for _ in {1..10}; do printf '%s\n' "${addresses[@]}"; done)
	said '10 of 20 answers in doubt: .*; put app beside it'
}

@test "formats: a linked file is of another link even if only the statics at its end have changed" {
	echo 'void start(void) {} static void uart(void) {}' | gcc -nostdlib -static -e start -xc - -o app -Wl,-Map=app.map
	address=0x$(nm app | awk '$3 == "uart" { print $1 }')
	echo 'void start(void) {} static int adc(int x) { return x; }' | gcc -nostdlib -static -e start -xc - -o app
	exits 0 mapsym app.map "$address"
	said '1 of 1 answer in doubt: .*app is stripped, or from another link'
}

@test "formats: a table of another kind is no perf map or symbol list" {
	printf '        %08x    00000040     part.obj (.text)\n' 64 128 192 >table
	od -Ax -tx1 -N 256 "$MAPS/elf/full.so" >dump
	objdump -t "$MAPS/elf/full.so" >symbols
	printf '%s\n' 'LOAD r1, 0x10' 'STORE r1' >program
	for file in table dump symbols program; do
		refuses "$file: is " mapsym "$file" 0x40
	done
}

@test "formats: an inner symbol interrupts an outer one, and in a perf map the last line wins" {
	printf '%s\n' '00001000 00000100 D outer' '00001010 00000010 D inner' '00001040 d label' >list
	mapsym list 0x100f 0x1010 0x1020 0x1040 0x1100 | cut -f 2- | expect 'outer 15' 'inner 0' 'outer 32' 'outer 64' '? ?'
	printf '%s\n' '1010 10 old' '1000 100 new' '0x1080 0x10 newest' >perf.map
	exits 0 mapsym perf.map 0x1010 0x1080 0x1090
	said '2 of 3 answers in doubt: other code had the address before'
	cut -f 2- out | expect 'new 16' 'newest 0' 'new 144'
}

@test "formats: a list of exports without sizes counts its answers as in doubt" {
	echo 'volatile int x; void api(void) { x = 1; } static void helper(void) { x++; } void last(void) { helper(); }' |
		cc -shared -fPIC -xc - -o lib.so
	address=0x$(nm lib.so | awk '$3 == "helper" { print $1 }')
	nm -D lib.so >list
	exits 0 mapsym list "$address"
	said '1 of 1 answer in doubt: it lists no static symbols there; list the sizes'
	nm -DS lib.so >list
	mapsym -f symbol list "$address" 2>&1 | expect "$address ?"
	nm lib.so >list
	mapsym -f symbol list "$address" 2>&1 | expect "$address helper"
}

@test "formats: nm's thread-local offsets, source lines, Thumb bits and Mach-O underscores" {
	printf '%b\n' '00000000 00005000 B per_thread' '00001000 T _init\t/src/a.c:3' '00001101 00000010 T thumb' \
		'00001100 t $t' '00006000 00000004 D real' >list
	mapsym list 0x0 0x1004 0x1101 0x1110 0x6000 | cut -f 2- | expect '? ?' '_init 4' 'thumb 0' '? ?' 'real 0'
	printf '%s\n' '0000000100000000 T __mh_execute_header' '0000000100000570 T __Z1fv' '0000000100000580 T _main' >list
	mapsym -b 0 list 0x571 0x580 | cut -f 2- | expect 'f() 1' 'main 0'
}

write_program() {
	cat >program.c <<-'END'
		static int table[100] = { 1 };
		char zeros[5000];
		__attribute__((noinline)) static int hidden(int x) { return table[x]++; }
		__attribute__((noinline)) int shown(int x) { return hidden(x) * zeros[x]; }
		int start(void) { return shown(zeros[0]) + hidden(zeros[1]); }
	END
}

# The first and the last byte of each of the program's symbols, as nm finds them in a binary.
probes_of() {
	local address size name
	nm -S "$1" | grep -E ' (table|zeros|hidden|shown|start)$' | while read -r address size _ name; do
		printf '0x%x\t%s\t%d\n' "0x$address" "$name" 0 $((0x$address + 0x$size - 1)) "$name" $((0x$size - 1))
	done
}

@test "formats: the maps of GNU ld, gold and ld.lld agree with the binaries linked here" {
	write_program
	for linker in bfd gold lld; do
		for kind in -no-pie -shared; do
			echo "$linker $kind"
			gcc -O1 -fPIC -frecord-gcc-switches -ffunction-sections -fdata-sections -nostdlib "$kind" -fuse-ld="$linker" \
				-Wl,-e,start,-Map=program.map program.c -o program
			probes_of program >want
			[ "$(wc -l <want)" = 10 ]
			cut -f 1 want | mapsym program.map | same_as want
			cut -f 1 want | mapsym program | same_as want
			mapsym -b 0x70000000 -l program.map | grep shown | same_as <(mapsym -b 0x70000000 -l program | grep shown)
		done
	done
}

@test "formats: so do those of lld-link, and a program stands for the map of its own link" {
	write_program
	for machine in x86_64 i686; do
		clang --target="$machine-pc-windows-msvc" -O1 -c program.c -o program.obj
		lld-link /entry:start /subsystem:console /nodefaultlib /debug:symtab /timestamp:1000 /map:program.map program.obj
		nm program.exe | sed -nE 's/^(.*) . _?(table|zeros|hidden|shown|start)$/0x\1\t\2\t0/p' >want
		[ "$(wc -l <want)" = 5 ]
		cut -f 1 want | mapsym program.exe | same_as want
	done
	lld-link /entry:start /subsystem:console /nodefaultlib /timestamp:2000 program.obj
	refuses 'program.map: is from another link than program.exe' mapsym program.exe 0x1
	rm program.map
	refuses 'program.exe: is a Windows program, and there is no program.map beside it' mapsym program.exe 0x1
}

@test "formats: a debug file is found by build id under the root, and one of another build is not used" {
	write_program
	gcc -g -O1 -fPIC -shared -nostdlib -Wl,--build-id=0xabcdef01 program.c -o full
	address=$(probes_of full | awk '$2 == "hidden" && $3 == 0 { print $1 }')
	mkdir -p root/usr/lib/debug/.build-id/ab
	objcopy --only-keep-debug --compress-debug-sections full root/usr/lib/debug/.build-id/ab/cdef01.debug
	strip full -o stripped
	mapsym -r root -f symbol,line stripped "$address" | cut -f 2- | expect 'hidden 3'
	cp "$MAPS/elf/split.so" .
	cp full split.debug
	exits 0 mapsym split.so 0x1120
	said 'split.debug: is from another build' 'split.so: is stripped, and without its debug file split.debug'
	[ "$(cut -f 2 out)" != private_step ]
}

@test "formats: the lines of discarded functions do not show in firmware that starts at 0" {
	{
		echo 'volatile int v; __attribute__((section(".vectors"))) const int vectors[4] = { 1 };'
		echo 'void start(void) { v = 1; v = 2; v = 3; v = 4; }'
		echo 'void unused(void) {'
		printf 'v = %d;\n' {1..100}
		echo '}'
	} >firmware.c
	echo 'SECTIONS { .text 0 : { KEEP(*(.vectors)) *(.text*) } .bss : { *(.bss*) } }' >firmware.ld
	for version in 3 4 5; do
		gcc -gdwarf-"$version" -O1 -ffunction-sections -nostdlib -static -Wl,--gc-sections,--build-id=none,-e,start \
			-T firmware.ld firmware.c -o firmware 2>/dev/null
		printf '%x\n' {16..40} | mapsym -f symbol,line firmware | cut -f 2- | uniq | expect 'start 2'
	done
	echo 'SECTIONS { .text 0 : { *(.text*) } .bss : { *(.bss*) } }' >firmware.ld
	gcc -g -O1 -ffunction-sections -nostdlib -static -Wl,--gc-sections,--build-id=none,-e,start \
		-T firmware.ld firmware.c -o firmware 2>/dev/null
	printf '%x\n' {0..24} | mapsym -f symbol,line firmware | cut -f 2- | uniq | expect 'start 2'
}

@test "formats: debug information that is missing or unreadable is reported" {
	exits 0 mapsym -f line "$MAPS/elf/dynsym-only.so" 0x1180
	said 'has no source lines'
	head -c 200 /dev/zero | tr '\0' '\377' >junk
	for section in info line; do
		objcopy --update-section ".debug_$section=junk" "$MAPS/elf/full.so" broken.so
		exits 1 mapsym -f symbol,line broken.so 0x1120
		said 'broken.so: cannot read its debug information'
		cut -f 2- out | expect 'private_step ?'
	done
}

@test "formats: a cut map gives only right names, and status 1" {
	for name in gnuld-x64 lld-x64-pie ld64lld-arm64 lldlink-x64; do
		map=$name.map
		cp "$MAPS/own/$map" .
		mapsym -l -f start "$map" >addresses
		mapsym -f start "$map" <addresses >want
		for percent in 55 70; do
			head -c $(($(wc -c <"$map") * percent / 100)) "$map" >cut.map
			exits 1 mapsym -f start cut.map <addresses
			head -n 1 err | grep -qE 'cut.map: line [0-9]+: (has no newline|the map ends too early)'
			# MSVC lists the statics last, and without them the publics seem longer.
			[ "$name" = lldlink-x64 ] || paste out want | tsv_awk '$2 != "?" && $2 "" != $4 ""' | expect
			grep -qxFf want out
		done
	done
	for cut in gnuld-x64:400 gold-x64:200 lld-x64-pie:100 lldlink-x64:40 lldmap-x64:60; do
		head -n "${cut#*:}" "$MAPS/own/${cut%:*}.map" >cut.map
		exits 1 mapsym cut.map 0x1
		said "line $((${cut#*:} + 1)): the map ends too early"
	done
}

@test "formats: what is no symbol table is refused by name" {
	echo '{"version":3,"sources":["a.js"],"mappings":"AAAA"}' >a.js.map
	refuses 'a.js.map: is a JavaScript source map' mapsym a.js.map 0x1
	printf 'V1 {\n  global: f;\n  local: *;\n};\n' >version.map
	refuses 'version.map: is a linker version script' mapsym version.map 0x1
	echo '#      IAR Universal Linker V6.6.2.104' >xlink.map
	refuses "is a map of IAR's XLINK" mapsym xlink.map 0x1
	echo 'BL51 BANKED LINKER/LOCATER V6.22' >c51.map
	refuses "is a map of Keil's 8051" mapsize c51.map
	refuses 'Mach-O' mapsym "$MAPS/own/ld64lld-arm64.macho" 0x1
	refuses 'is no linker map' mapsym "$MAPS/own/gnuld-x64.lookups.tsv" 0x1
}
