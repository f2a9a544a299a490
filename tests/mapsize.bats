#!/usr/bin/env bats
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/maps.bash
source "$BATS_TEST_DIRNAME/helpers/maps.bash"

totals_by_size() {
	size "$1" | awk -v OFS='\t' 'NR == 2 { print $1 + $2, $2 + $3 }'
}

# Rows must be in order, and each must start where the one before it in its section ended.
wrong_rows() {
	local start size section last='' end=0
	mapsize -f start,size,section "$1" | while read -r start size section; do
		[[ $section != "$last" || $((start)) = "$end" ]] || echo "$start $section"
		last=$section end=$((start + size))
	done
}

write_program() {
	cat >program.c <<-END
		static int table[100] = { 1 };
		char zeros[5000];
		_Thread_local long own, own_too = 2;
		int twin(int) __attribute__((alias("pick")));
		const char *message(int i) { switch (i) {
		$(seq -f 'case %g: return "diagnostic with a long explanation" __FILE__ TEXT(__LINE__);' "$1")
		} return ""; }
		int pick(int x) { return table[x]++ + zeros[x] + own++ + own_too++; }
		int main(int argc, char **) { return pick(*message(argc)); }
	END
	sed -i '1i #define QUOTE(x) #x\n#define TEXT(x) QUOTE(x)' program.c
}

@test "mapsize: the sums of every sample, as a binary and as a map, are those of size" {
	for binary in "$MAPS"/own/*.elf; do
		echo "$binary"
		cp "${binary%.elf}.map" alone.map
		for file in "$binary" "${binary%.elf}.map" alone.map; do
			totals "$file" | same_as <(totals_by_size "$binary")
		done
	done
	wrong_rows "$MAPS/own/gnuld-thumb.map" | expect
	wrong_rows "$MAPS/own/gnuld-thumb.elf" | expect
	wrong_rows "$MAPS/own/lld-thumb.map" | expect
}

@test "mapsize: each section is as large as size -A says, with four linkers" {
	write_program 10
	gcc -g -O1 -c program.c
	for linker in bfd gold lld mold; do
		echo "$linker"
		gcc -fuse-ld="$linker" -Wl,-Map=program.map program.o -o program
		size -A program | awk -v OFS='\t' 'NF == 3 && $2 > 0 && $3 > 0 { print $1, $2 }' | sed 1d | sort >want
		totals_by_size program >totals
		mv program moved
		for file in moved program.map; do
			mapsize -f section,size "$file" | awk_sum 1 | same_as want
			totals "$file" | same_as totals
			mapsize -f symbol,size,flash,ram "$file" | grep -E '^(zeros|twin)' | expect 'zeros 5000 0 5000'
		done
	done
}

@test "mapsize: strings that were added show as literals, and the changes add up" {
	for count in 40 140; do
		write_program "$count"
		gcc -Os -no-pie -fno-pie -ffunction-sections -fdata-sections program.c -Wl,-Map="$count.map" -o "$count.elf"
	done
	growth=$(($(totals_by_size 140.elf | cut -f 1) - $(totals_by_size 40.elf | cut -f 1)))
	for kind in map elf; do
		tally -d -k symbol -w flash <(mapsize -H "40.$kind") <(mapsize -H "140.$kind") | tail -n +1 >changes
		grep -v '^symbol' changes | head -n 1 | cut -f 1 | expect '[literals]'
		tsv_awk '{ sum += $4 } END { print sum }' changes | expect "$growth"
	done
}

@test "mapsize: firmware with an archive, code in RAM, a stack, overlays and data of the script" {
	echo 'int value = 5; __attribute__((section(".fast"))) void fast(void) {}
		__attribute__((section(".one"))) char one[24] = { 1 }; __attribute__((section(".two"))) char two[40] = { 2 };
		__attribute__((section(".dma"))) char dma[64];' >parts.c
	echo 'void fast(void); void start(void) { fast(); }' >start.c
	gcc -g -O1 -fno-pie -fno-asynchronous-unwind-tables -fcf-protection=none -c parts.c start.c
	ar rc libparts.a parts.o
	cat >script.ld <<-'END'
		MEMORY { FLASH (rx) : ORIGIN = 0, LENGTH = 64K  RAM (rwx) : ORIGIN = 0x100000, LENGTH = 64K }
		SECTIONS {
			.text : { *(.text*) . = ALIGN(32); LONG(7) } >FLASH
			.fast : { *(.fast) } >RAM AT>FLASH
			.dma (NOLOAD) : { *(.dma) } >RAM AT>FLASH
			.data : { *(.data*) } >RAM AT>FLASH
			.room : { . += 1024; } >RAM
			OVERLAY 0x108000 : AT(0x8000) { .one { *(.one) } .two { *(.two) } }
			/DISCARD/ : { *(.note*) }
		}
	END
	ld -T script.ld -e start -Map=firmware.map start.o libparts.a -o firmware 2>/dev/null
	mapsize -f symbol,file firmware.map | grep -E '^(start|fast|value)' | sed "s,$PWD/,," | expect 'start start.c' 'fast parts.c' 'value parts.c'
	totals firmware | expect '105 1133'
	rm firmware
	totals firmware.map | expect '105 1133'
	mapsize -f section,flash,ram,region,archive,symbol firmware.map | tail -n 7 | expect '.text 4 0 FLASH - ?' \
		'.fast 1 1 RAM libparts.a fast' '.dma 0 64 RAM libparts.a dma' '.data 4 4 RAM libparts.a value' \
		'.room 0 1024 RAM - [reserved]' '.one 24 24 RAM libparts.a ?' '.two 40 16 RAM libparts.a ?'
	exits 0 mapsym firmware.map 0x108000 0x100000
	said '1 of 2 answers in doubt: overlays share the address'
}

@test "mapsize: functions and variables have their source files, from GCC and clang" {
	echo 'static inline int twice(int x) { static int calls; return x * 2 + calls++; } extern int shared;' >inc.h
	printf '%s\n' '#include "inc.h"' 'int shared = 1; int f(int x) { return twice(x); }' >a.c
	echo 'extern char late[]; int f(int); int main(int n, char **v) { return f(late[n]); } char late[9];' >b.c
	for compiler in gcc 'gcc -gdwarf-3' clang; do
		$compiler -g -O1 a.c b.c -o program
		mapsize -f symbol,file program | sed -nE 's,^.*(calls|shared|late|main|^f)(\.[0-9]+)?\t.*/,\1\t,p' | sort |
			expect 'calls inc.h' 'f a.c' 'late b.c' 'main b.c' 'shared a.c'
	done
}

@test "mapsize: the maps of ld64 and MSVC add up to their sections" {
	mapsize -f section,size "$MAPS/own/ld64lld-arm64.map" | awk_sum 1 | grep -E 'text|bss' | expect '__bss 260' '__text 2716'
	mapsize -f section,flash,ram "$MAPS/own/lldlink-x64.map" | awk_sum 1 |
		expect '.CRT$XCU 8 0' '.bss 0 1312' '.data 256 256' '.rdata 64 0' '.text 2705 0'
}

@test "mapsize: a list with sizes, one without, and a cut map say what they cannot tell" {
	printf '%s\n' '00001000 00000010 T f' '00001000 00000010 T g' '00001020 T label' '00002000 00000008 D d' '00002008 00000100 b z' >list
	exits 0 mapsize list
	said 'list: has no sections, so the bytes outside its sized symbols are in no row'
	expect '0x00001000 16 16 0 ? ? f' '0x00002000 8 8 8 ? ? d' '0x00002008 256 0 256 ? ? z' <out
	refuses 'tells no sizes' mapsize "$MAPS/text/nm-plain.txt"
	refuses 'is a debug file' mapsize "$MAPS/elf/split.debug"
	head -n 20 "$MAPS/own/lld-thumb.map" >cut.map
	exits 1 mapsize cut.map
	said 'the map ends too early'
	tail -n 1 out | expect '0x08000050 1884 1884 0 .text ? ?'
}
