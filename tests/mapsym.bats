#!/usr/bin/env bats
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"

small_map() {
	printf '%s\n' '00001000 00000010 T first' '00001010 00000008 T _Z6secondv' '00001010 00000008 T twin' >small.map
}

@test "mapsym: the key is the addr column, else the first field with 0x, else field 1" {
	small_map
	rows 'target addr' '0x1010 0x1004' | mapsym small.map | expect 'target addr symbol offset' '0x1010 0x1004 first 4'
	rows 'main 7 0x1004 0x1010' | mapsym -H small.map |
		expect 'field1 field2 addr field4 symbol offset' 'main 7 0x1004 0x1010 first 4'
	rows 'who where' 'me 0x1004' | mapsym small.map | expect 'who where symbol offset' 'me 0x1004 first 4'
	rows '1004 9' '100F 9' | mapsym small.map | expect '1004 9 first 4' '100F 9 first 15'
	rows '0x1010 0x1004' | mapsym -k -1 small.map | expect '0x1010 0x1004 first 4'
}

@test "mapsym: padding and bad keys are ?" {
	small_map
	rows 0xfff 0x1018 - zzz 0x1000 | exits 1 mapsym small.map
	said 'line 4: field 1, "zzz", is not an address'
	expect '0xfff ? ?' '0x1018 ? ?' '- ? ?' 'zzz ? ?' '0x1000 first 0' <out
}

@test "mapsym: operands, aliases, raw names and -l" {
	small_map
	mapsym -H -f +start,size,aliases,raw,object small.map 0x1017 |
		expect 'addr symbol offset start size aliases raw object' '0x00001017 twin 7 0x00001010 8 twin;second() twin small.map'
	mapsym -lm -b 0x100000 small.map | expect '0x00101000 16 first' '0x00101010 8 twin' '0x00101010 8 _Z6secondv'
	mapsym -f aliases,object "$MAPS/own/lldlink-x86.map" 0x401030 | expect '0x00401030 twin_a;twin_b;twin_c main.obj'
}

@test "mapsym: names are undecorated as llvm-undname has them" {
	for name in lldlink-x86 lldlink-x64 lldlink-arm64; do
		tsv_awk 'NR > 1 && $4 ~ /^\?/ && $5 != "-" { print $4, $5 }' "$MAPS/own/$name.symbols.tsv" | sort -u >want
		[ -s want ]
		mapsym -l -f raw,symbol "$MAPS/own/$name.map" | sort -u | comm -13 - want | expect
	done
	mapsym -l -f symbol "$MAPS/own/lldlink-x86.map" | grep 'c_.*call\|c_plain' | sort |
		expect c_fastcall c_plain c_stdcall c_vectorcall
	mapsym -f symbol "$MAPS/own/ld64lld-arm64.map" 0x100000570 | expect '0x0000000100000570 twin_a(int)'
}

@test "mapsym: several files at their load addresses name a real process as it named itself" {
	ln -s "$MAPS/proc/lib-with-space.so" 'lib with space.so'
	ln -s "$MAPS"/proc/{app,lib*.so} .
	files=()
	for file in app libbfd-linked.so liblld-linked.so 'lib with space.so' libgone.so; do
		files+=(-b "$(grep -m 1 "/$file" "$MAPS/proc/maps.txt" | cut -d - -f 1)" "$file")
	done
	while IFS=$'\t' read -r address file symbol offset; do
		printf '%s\t%s\t%s\t%d\n' "$address" "$file" "$symbol" "$offset"
	done <"$MAPS/proc/expected.tsv" >want
	cut -f 1 want | mapsym -f object,symbol,offset "${files[@]}" | same_as want
}

@test "mapsym: -b 0 takes module offsets, and maps that overlap are refused" {
	for name in lldlink-x64 gnuld-mingw64 gnuld-x64 gold-x64 ld64lld-arm64; do
		read -r address _ <<<"$(sed -n 2p "$MAPS/own/$name.lookups.tsv")"
		printf '%x\n' $((address & 0xffff)) | mapsym -b 0 -f offset "$MAPS/own/$name.map" | cut -f 2 | expect 0
	done
	small_map
	refuses 'small.map: overlaps small.map at 0x1008' mapsym small.map -b 8 small.map 0x1
	mapsym small.map -b 0x18 small.map 0x1018 | expect '0x00001018 first 0'
	refuses 'must come before' mapsym small.map -b 8
	refuses 'not an address' mapsym -b zz small.map
	refuses 'give a map' mapsym 0x1000
}

@test "mapsym --return: the call is before the address" {
	small_map
	mapsym --return small.map 0x1010 0x1018 0x1000 | cut -f 2- | expect 'first 16' 'twin 8' '? ?'
}

@test "mapsym: bit 0 of a code address only marks Thumb" {
	for file in gnuld-thumb.map lld-thumb.map gnuld-thumb.elf; do
		mapsym "$MAPS/own/$file" 0x8000709 0x2000051d | expect '0x08000709 c_stdcall 0' '0x2000051d __dso_handle 1'
		mapsym --return -f start "$MAPS/own/$file" 0x8000011 | expect '0x08000011 0x08000000'
	done
}

@test "mapsym --text: addresses get notes, and every other byte stays" {
	map=$MAPS/own/lldlink-x64.map
	printf '%b' 'at 00000001`40001035,\r\n\n[<0000000140001030>] x0x140001035 0x5 f+0x1a/0x140001035\nLLDLINK-X64.exe+0x1031 \xff' |
		mapsym --text "$map" | cmp - <(printf '%b' 'at 00000001`40001035 <with_inlines+5>,\r\n\n' \
		'[<0000000140001030 <with_inlines+0>>] x0x140001035 0x5 f+0x1a/0x140001035\nLLDLINK-X64.exe+0x1031 <with_inlines+1> \xff')
	[ "$(echo './full.so(+0x1041)' | mapsym --text -f +file,line "$MAPS/elf/full.so")" = \
		'./full.so(+0x1041 <complain+1 /opt/demo/maps/c/lib.c:5>)' ]
}

@test "mapsym --text: an offset is into the module of that name, which needs no load address" {
	echo '00001000 00000010 T in_app' >my-app.exe.map
	echo '00001000 00000010 T in_library' >libc++.so.1.2
	rows 'my_app+0x1001' 'my-app.dll+0x1001' '/lib/libc++.so.1(+0x1002)' '0x1003' | mapsym --text my-app.exe.map libc++.so.1.2 |
		diff - <(printf '%s\n' 'my_app+0x1001 <in_app+1>' 'my-app.dll+0x1001' '/lib/libc++.so.1(+0x1002 <in_library+2>)' 0x1003)
}

@test "mapsym: it answers as a coprocess, before and after it sorts its table" {
	small_map
	mkfifo questions answers
	mapsym small.map <questions >answers &
	exec 5>questions 6<answers
	for offset in {0..15}; do
		printf '0x%x\n' $((0x1000 + offset)) >&5
		read -r -t 20 _ answer <&6
		[ "$answer" = "first"$'\t'"$offset" ]
	done
	exec 5>&- 6<&-
	wait "$!"
}

@test "mapsym: a damaged map does not hide what is wrong with the next" {
	printf '1000 10 f\n2000 10 g' >cut.map
	printf '3000 10 h\n' >whole.map
	exits 1 mapsym -f line cut.map whole.map 0x3000
	said '^mapsym: cut.map: ' 'whole.map: has no source lines'
}

@test "mapsym: the highest addresses are printed as they were given" {
	echo 'ffffffffffffff00 00000000000000ff T top' >list
	mapsym list 0xfffffffffffffffe 0xffffffffffffffff | expect '0xfffffffffffffffe top 254' '0xffffffffffffffff ? ?'
}
