#!/usr/bin/env bats
# The maps of armlink, IAR, TI, mold and wasm-ld, through mapsym and mapsize.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/maps.bash
source "$BATS_TEST_DIRNAME/helpers/maps.bash"

FIRMWARE=$BATS_TEST_DIRNAME/data/firmware

@test "firmware: armlink's symbols, archives, padding and code in RAM" {
	mapsym -f +object "$FIRMWARE/armlink.map" 0x08000011 0x08000024 0x0800002a 0x0800002d 0x20000009 0x20000010 | cut -f 2- |
		expect '__main 0 c_w.l(__main.o)' 'geo::area(int) 12 main.o' '? ? ?' 'odd 0 main.o' 'second 1 main.o' 'buffer 0 main.o'
	mapsize -f +archive,load_addr "$FIRMWARE/armlink.map" | cut -f 1-5,7- | expect \
		'0x08000000 16 16 0 RESET __Vectors - 0x08000000' \
		'0x08000010 8 8 0 !!!main __main c_w.l 0x08000010' \
		'0x08000018 14 14 0 .text geo::area(int) - 0x08000018' \
		'0x08000026 4 4 0 .text geo::area(int) - 0x08000026' \
		'0x0800002a 3 3 0 .text [padding] - 0x0800002a' \
		'0x0800002d 3 3 0 .rodata odd - 0x0800002d' \
		'0x20000000 4 4 4 .ramcode fast - 0x08000030' \
		'0x20000004 4 4 4 .data first - 0x08000034' \
		'0x20000008 2 2 2 .data second - 0x08000038' \
		'0x2000000a 2 2 2 .data [padding] - 0x0800003a' \
		'0x2000000c 4 0 4 .data [padding] - -' \
		'0x20000010 32 0 32 .bss buffer - -'
}

@test "firmware: armlink's compressed data, and its older maps without load addresses" {
	sed '/RW_IRAM1/ s/ABSOLUTE/ABSOLUTE, COMPRESSED[0x00000008]/' "$FIRMWARE/armlink.map" >packed.map
	totals packed.map | expect '56 48'
	mapsize -f start,flash,symbol packed.map | grep initial | expect '0x08000030 8 [initialisers]'
	sed -E '1s/.*/ARM Linker, 5.03 [Build 76]/; s/Exec base/Base/; s/Load base: [^ ]* //; s/^( +0x[0-9a-f]+) +[^ ]+( +0x)/\1\2/' \
		"$FIRMWARE/armlink.map" >old.map
	totals old.map | expect '60 48'
}

@test "firmware: IAR's digit groups, wrapped rows, blocks and initialisers" {
	mapsym -f +object "$FIRMWARE/iar.map" 0x0800000f 0x08000012 0x08000031 0x2000000a | cut -f 2- |
		expect '__vector_table 15 startup.o' 'a_function_with_a_very_long_name 2 main.o' 'memset 0 rt7M_tl.a(memset.o)' 'f::calls 2 main.o'
	mapsize -f +region "$FIRMWARE/iar.map" | cut -f 2- | tr ' ' _ | expect \
		'16 16 0 .intvec startup.o __vector_table A0' \
		'26 26 0 .text main.o a_function_with_a_very_long_name P1' \
		'4 4 0 .text main.o ? P1' \
		'2 2 0 .text - [padding] P1' \
		'8 8 0 .text.of_a_long_section memset.o memset P1' \
		'8 8 0 Initializer_bytes - [initialisers] P1' \
		'8 0 8 .data main.o counter P2' \
		'4 0 4 .bss main.o f::calls P2' \
		'1024 0 1024 CSTACK - [reserved] P2'
	sed "s/'//g" "$FIRMWARE/iar.map" | mapsize | same_as <(mapsize "$FIRMWARE/iar.map")
}

@test "firmware: TI's Thumb bits, statics, constants and code that is copied to RAM" {
	exits 0 mapsym "$FIRMWARE/ti.map" 0x20 0x44 0x64 0x7c 0x20000002 0x20000011
	said '1 of 5 answers in doubt'
	cut -f 2,3 out | expect 'main 0' 'helper 4' 'memset 4' '? ?' 'fast 2' 'flag 0'
	mapsize -f size,flash,ram,archive,symbol,region,load_addr "$FIRMWARE/ti.map" | expect \
		'32 32 0 - main FLASH 0x00000020' \
		'32 32 0 - helper FLASH 0x00000040' \
		'16 16 0 libc.a memset FLASH 0x00000060' \
		'10 10 0 libc.a exit FLASH 0x00000070' \
		'6 6 0 - [padding] FLASH 0x0000007a' \
		'8 8 0 - [initialisers] FLASH 0x00000080' \
		'16 16 16 - fast SRAM 0x00000088' \
		'1 0 1 - count SRAM -' \
		'1 0 1 ? flag SRAM -' \
		'512 0 512 - [reserved] SRAM -'
}

@test "firmware: on C2000 addresses count words, and sizes bytes" {
	sed 's/TI ARM Clang/TMS320C2000/; s/^00000021 /00000020 /' "$FIRMWARE/ti.map" >c2000.map
	mapsym -f +size c2000.map 0x23 | expect '0x00000023 main 3 64'
	totals c2000.map | expect '240 1060'
	sed -e '/^  FLASH /i\  BEGIN  00000080 00000008 00000008 00000000 RWIX\n  ADC  00007000 00000010 00000010 00000000 RWIX' \
		-e 's/^\(  FLASH  *\)00000000   00020000/\100000088 00001000/; /^  SRAM /i\  FLASHB 00000000 00000080 00000060 00000020 RWIX' \
		-e '/^\.cinit /i\AdcRegsFile 1 00007000 00000010 UNINITIALIZED' c2000.map >device.map
	mapsize -f region,flash,ram device.map | grep -E 'BEGIN|ADC' | expect 'BEGIN 16 0' 'ADC 0 0'
}

@test "firmware: a map may have CRLF, and lack its last newline" {
	for map in "$FIRMWARE"/*.map; do
		sed 's/$/\r/' "$map" | head -c -2 >saved.map
		mapsize saved.map | same_as <(mapsize "$map")
	done
}

@test "firmware: a TI map takes its statics from the ELF file that it names" {
	printf '%s\n' '.thumb' '.org 0x20' '.global main, memset, exit' '.thumb_func; main: .org 0x60' \
		'.thumb_func; memset: .org 0x62' '.thumb_func; "$C$L1": .org 0x68' '.thumb_func; fill: .org 0x70' '.thumb_func; exit: .org 0x80' >app.s
	arm-linux-gnueabihf-as app.s -o app.o
	arm-linux-gnueabihf-ld -Ttext=0 -e main app.o -o app.out
	grep -v '^20000001' "$FIRMWARE/ti.map" >app.map
	exits 0 mapsym app.map 0x64 0x6a
	said
	cut -f 2- out | expect 'memset 4' 'fill 2'
}

@test "firmware: a cut map gives only right names, and status 1" {
	for name in armlink iar ti; do
		map=$FIRMWARE/$name.map
		printf '0x%x\n' {0..127} {134217728..134217791} {536870912..536870959} >addresses
		mapsym -f symbol "$map" <addresses >want 2>/dev/null
		for ((lines = $(wc -l <"$map") - 4; lines > 8; lines -= 3)); do
			{ head -n "$lines" "$map" && printf 0; } >cut.map
			exits 1 mapsym -f symbol cut.map <addresses
			paste out want | tsv_awk '$2 != "?" && $2 != $4' | expect
		done
	done
}

write_program() {
	cat >program.c <<-'END'
		static int table[100] = { 1 };
		char zeros[5000];
		__attribute__((noinline)) static int hidden(int x) { if (x == 7) __builtin_trap(); return table[x]++; }
		__attribute__((noinline)) int shown(int x) { return hidden(x) * zeros[x]; }
		int main(void) { return shown(zeros[0]) + hidden(zeros[1]); }
	END
}

@test "mold: its map has the symbols that nm finds, for x86-64 and Thumb" {
	write_program
	mkdir linker && ln -s "$(command -v mold)" linker/ld
	for compiler in gcc arm-linux-gnueabihf-gcc; do
		"$compiler" -O1 -B linker -Wl,-Map=program.map program.c -o program
		"${compiler%gcc}nm" program | awk '$3 ~ /^(table|zeros|hidden|shown|main)$/ { print "0x" $1 "\t" $3 "\t0" }' >want
		[ "$(wc -l <want)" = 5 ]
		cut -f 1 want | mapsym program.map | same_as want
	done
}

@test "wasm-ld: the offsets in Node's stack trace are named as Node names them" {
	write_program
	clang --target=wasm32 -O1 -c program.c
	wasm-ld --no-entry --export=shown --export=main -Map=program.map program.o -o program.wasm
	node -e 'const { exports } = new WebAssembly.Instance(new WebAssembly.Module(fs.readFileSync("program.wasm")));
		try { exports.shown(7); } catch (error) { console.log(error.stack); }' |
		sed -nE 's/.*at (.*\.)?([a-z]+) \(wasm:.*:(0x[0-9a-f]+)\)/\3\t\2/p' >want
	cut -f 2 want | expect hidden shown
	cut -f 1 want | mapsym -f symbol program.map | same_as want
	# Every function ends in 0x0b.
	mapsym -l program.map | grep -E 'hidden|shown' | while read -r start size _; do
		od -An -tx1 -j $((start + size - 1)) -N 1 program.wasm | tr -d ' '
	done | expect 0b 0b
	mapsize -f size,flash,ram,symbol program.map | grep -E 'table|zeros' | expect '400 400 400 table' '5000 0 5000 zeros'
}
