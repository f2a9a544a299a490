#!/usr/bin/env bats
# mapsym on the frames of crash logs. The expected names and lines come from nm and addr2line.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	for name in a b; do
		printf 'int %s_first(int *p)\n{\n\treturn *p;\n}\nint %s_second(int *p)\n{\n\treturn p[1];\n}\n' $name $name >$name.c
		gcc -g -shared -fPIC -Wl,--build-id $name.c -o lib$name.so
	done
}

setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR"/lib?.so .
	at=$(nm libb.so | awk '$3 == "b_second" { print $1 }')
	id=$(readelf -n libb.so | awk '/Build ID/ { print $3 }')
}

notes() {
	mapsym --text "$@" | { grep -o '<[^>]*>' || true; } | tr -d '<>' | tr ' ' '\t'
}

frames() {
	printf '%s\n' "  #00 pc $at  /data/lib/libb.so (b_second+0) (BuildId: $id)" \
		"    #1 0x7f0000001000  (/data/lib/libb.so+0x$at) (BuildId: $id)" \
		"/data/lib/libb.so(+0x$at)[0x7f0000001000]" "/data/lib/libb.so(b_second+0x0) [0x7f0000001000]"
}

@test "--text: a frame is looked up in its own library alone" {
	frames | notes liba.so | expect
	frames | notes liba.so libb.so | expect b_second+0 b_second+0 b_second+0 b_second+0
	for line in "#1  0x$at in ?? () from /lib/libb.so" "1   libb.so   0x$at 0x0 + 4401" "/lib/libb.so[0x$at]" "libb.so@0x$at" "libb.so!0x$at" \
		"==7==    by 0x$at: ??? (in /lib/libb.so)" "  $at [unknown] (/lib/libb.so)" \
		"#0  0x$at n/a (libb.so + 0x999999)"; do
		notes liba.so <<<"$line" | expect
		notes libb.so <<<"$line" | expect b_second+0
	done
}

@test "--text: a build id picks a renamed file, and refuses another build" {
	mv libb.so renamed
	cp liba.so libb.so
	frames | head -n 2 | notes libb.so renamed | expect b_second+0 b_second+0
	frames | head -n 2 | exits 0 mapsym --text libb.so
	said '^mapsym: libb.so: is not the code that ran'
	same_as <(frames | head -n 2) <out
}

@test "--text: with no map, the files that the lines name are opened under the root" {
	mkdir -p root/data/lib
	frames | exits 0 mapsym --text -r root
	said 'root/data/lib/libb.so: No such file'
	cp libb.so root/data/lib
	frames | notes -r root | expect b_second+0 b_second+0 b_second+0 b_second+0
	notes <<<"./libb.so(b_first+0x4)[0x7f0000001000]" | expect b_first+4
	notes <<<"==7==    by 0x$at: ??? (in $PWD/libb.so)" | expect
}

@test "--text: with no root, a relative path may lead up or through a link, to a gzip file too" {
	mkdir below
	cp liba.so below/libb.so
	ln -s "$PWD/libb.so" below/link.so
	gzip <libb.so >below/packed.so.gz
	cd below
	printf '%s(+0x%s)[0x7f0000001000]\n' ../libb.so "$at" ./link.so "$at" ./packed.so "$at" |
		notes | expect b_second+0 b_second+0 b_second+0
}

@test "function+offset: a function comes before a file of its name" {
	cp libb.so b_second
	mapsym -f symbol,offset b_second b_second+0x8 "b_second+0x$at" | cut -f 2,3 | expect 'b_second 8' 'b_second 0'
	notes <<<'b_second(b_second+0x8)[0x7f0000001000]' | expect b_second+8
}

@test "--text: a library inside an APK, by its name or its offset" {
	jar --create --no-manifest --no-compress --file base.apk liba.so libb.so
	offset=$(grep -obUaP '\x7fELF' base.apk | sed -n '2s/:.*//p')
	printf '#00 pc %s  %s\n' "$at" "$PWD/base.apk!libb.so" "$at" "$PWD/base.apk (offset $(printf %#x "$offset"))" |
		notes | expect b_second+0 b_second+0
	notes libb.so <<<"#00 pc $at  /data/app/base.apk!libb.so (offset 0x$at)" | expect b_second+0
}

@test "function+offset: in texts, rows and operands, checked by the kernel's size" {
	line=$(addr2line -e libb.so "$(printf %x $((0x$at + 8)))" | sed 's/.*://')
	size=$(printf %#x $((0x$(nm -S libb.so | awk '$4 == "b_second" { print $2 }'))))
	printf '%s\n' "RIP: 0010:b_second+0x8/$size" " b_second+0x8/$size [libb]" 'libb!b_second+0x8' |
		notes -f line liba.so libb.so | expect "$line" "$line" "$line"
	rows b_second+0x8 nowhere+0x8 b_second+0x800 | mapsym -f line libb.so | expect "b_second+0x8 $line" 'nowhere+0x8 ?' 'b_second+0x800 ?'
	mapsym libb.so b_second+0x8 nowhere+0x8 | expect "$(printf '0x%016x' $((0x$at + 8))) b_second 8" '? ? ?'
	exits 0 mapsym --text libb.so <<<'b_second+0x1/0x2'
	said 'is not the code that ran'
	expect b_second+0x1/0x2 <out
}

@test "function+offset: a field's name may hold brackets" {
	printf '%016x T %s\n' 4096 'main.(*T).Run' 4160 _Z4workic 4224 end >list
	mapsym list 'main.(*T).Run+0x4' 'work(int, char)+0x8' | cut -f 1,3 | expect '0x0000000000001004 4' '0x0000000000001048 8'
}

@test "--text: a kernel module serves the frames that name it, and no registers" {
	cat >module.c <<-END
		int work(int x) { return x + 1; }
		__attribute__((section(".init.text"))) int setup(void) { return 0; }
		__attribute__((section(".rodata.late"))) const int limit = 1;
	END
	cc -g -c module.c -o dm-demo.ko
	printf '%s\n' 'RIP: 0010:work+0x4/0x1000 [dm_demo]' 'RAX: 0000000000000000 RBX: 0000000000000004' \
		' setup+0x4/0x1000 [dm_demo]' ' work+0x5/0x1000 [other]' | notes dm-demo.ko | expect work+4 setup+4
	notes -b ffffffffc0000000 dm-demo.ko <<<'RAX: ffffffffc0000004' | expect work+4
}

@test "--text --return: the faulting frame stays where it is" {
	printf '%s\n' "#0  0x$at in ?? ()" "pc : 0x$at" "RIP: 0010:b_second+0x0" "#01 pc $at  /libb.so" |
		notes --return -f symbol libb.so | expect b_second b_second b_second b_second
	printf '%s\n' "#1  0x$at in ?? ()" "lr : 0x$at" | notes --return -f symbol libb.so | expect b_first b_first
}

@test "heapmap: libraries that are mapped from inside an APK" {
	jar --create --no-manifest --no-compress --file base.apk liba.so libb.so
	base=$((0x70000000))
	mapfile -t starts < <(grep -obUaP '\x7fELF' base.apk | cut -d : -f 1)
	for start in "${starts[@]}"; do
		readelf -lW libb.so | while read -r type offset address _ size _; do
			[ "$type" != LOAD ] || printf '%x-%x r-xp %08x 08:01 5 /base.apk\n' $((base + address)) $((base + address + size)) $((start + offset))
		done
		base=$((base + 0x100000))
	done >maps
	printf '0x%x\n' $((0x70000000 + 0x$at)) $((0x70100000 + 0x$at)) | heapmap -k 1 -f symbol -r . maps | cut -f 2 | expect a_second b_second
}
