#!/usr/bin/env bats
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/heap.bash
source "$BATS_TEST_DIRNAME/helpers/heap.bash"

setup_file() {
	build_subject pie -g
}

linked_address() {
	nm "$1" | awk -v name="$2" '$3 == name { print "0x" $1 }'
}

# The run-time address of a symbol in a program that is mapped first in the process PID.
address_of() {
	printf '0x%016x\n' $(($(linked_address "$1" "$2") + 0x$(sed 's/-.*//; q' "/proc/$PID/maps")))
}

# The lines of a map in which a file is loaded at an address, and all of it is read-only.
loaded_at() {
	readelf -lW "$1" | grep -w LOAD | while read -r _ offset address _ _ size _; do
		printf '%x-%x r--p %08x 08:01 0 %s\n' $(($2 + address & -4096)) $(($2 + address + size + 4095 & -4096)) \
			$((offset & -4096)) "$PWD/$1"
	done
}

@test "heapmap: every kind of name and width in a map" {
	tail -n +2 "$HEAP/maps/synthetic.tsv" | while IFS=$'\t' read -r start end perms offset _ _ deleted name; do
		[[ $name == /* ]] && offset=$((offset)) || offset=-
		((deleted == 0)) || name+=' (deleted)'
		printf '%s\t' "$start" "$end" $((end - start)) "$perms" "$offset" 0 && echo "${name:--}"
	done >want
	heapmap "$HEAP/maps/synthetic.maps" | unpadded | same_as want
	{ printf '\xef\xbb\xbf' && sed 's/$/\r/' "$HEAP/maps/synthetic.maps"; } | heapmap | unpadded | same_as want
	head -c -1 "$HEAP/maps/node.smaps" | heapmap | same_as <(head -c -1 "$HEAP/maps/node.maps" | heapmap)
	heapmap -a 7f0000001fff:7f0000002001 "$HEAP/maps/synthetic.maps" | unpadded | same_as <(sed -n 6,7p want)
	sed 's/$/  /' "$HEAP/maps/node.maps" | heapmap | same_as <(heapmap "$HEAP/maps/node.maps")
}

@test "heapmap: smaps agrees with pmap -x" {
	for name in node java; do
		awk 'NR > 2 && $1 ~ /^[0-9a-f]+$/ { print "0x" $1, $2, $3, $4 }' "$HEAP/maps/$name.pmap-x.txt" >want
		heapmap -f start,size,rss,dirty "$HEAP/maps/$name.smaps" | awk '{ print $1, $2 / 1024, $3 / 1024, $4 / 1024 }' | same_as want
		heapmap "$HEAP/maps/$name.smaps" | same_as <(heapmap "$HEAP/maps/$name.maps")
	done
	heapmap -f rss,pss,swap "$HEAP/maps/node.maps" | uniq | expect '? ? ?'
}

@test "heapmap: a cut or damaged map gives its whole lines" {
	heapmap "$HEAP/maps/node.maps" >whole
	head -n 5 "$HEAP/maps/node.maps" | head -c -3 >part
	exits 1 heapmap part
	said 'line 5: the last line has no newline'
	head -n 4 whole | same_as out
	sed '3s/-/+/' "$HEAP/maps/node.maps" >bad
	exits 1 heapmap bad
	said 'bad: line 3: not a line of a memory map'
	sed 3d whole | same_as out
	head -n 30 "$HEAP/maps/node.smaps" >part
	exits 1 heapmap part
	said 'file ends inside an entry'
}

@test "heapmap: a dump's ranges, with what was saved of each" {
	for dump in le64 le32 be32 be64; do
		sed -n '2,/End address/p' "$HEAP/gcj/$dump/dump001" |
			awk 'NF >= 5 && $1 !~ /^-/ { print $4 == "00:00" && $2 ~ /^rw/ ? "all" : "none" }' >want
		heapmap -f size,saved "$HEAP/gcj/$dump/dump001" | awk '{ print $1 == $2 ? "all" : $2 == 0 ? "none" : "some" }' | same_as want
	done
	heapmap -f saved "$HEAP/gcj/synthetic/overlap" | expect 8192 4096 4096 4096
	heapmap -x 0xfff8000100000004:5 "$HEAP/gcj/synthetic/high" | grep -x page2
	heapmap -x 0x40004:5 "$HEAP/gcj/synthetic/overlap" | grep -x third
}

@test "heapmap -k: the class and vtable addresses of every dump" {
	for dump in le64 le32 be32 be64 pie stripped awkward twice name63; do
		echo "$dump"
		expected "$HEAP/gcj/$dump" lookups | heapmap -mk 1 -r "$HEAP/gcj/$dump/root" "$HEAP/gcj/$dump/dump001" >out
		[ "$(wc -l <out)" -gt 30 ]
		# The .bss that follows a file's mappings belongs to that file.
		tsv_awk '{ offset = $6 == "-" ? "-" : sprintf("%#x", $6); symbol = $7 == "?" ? "-" : $7 }
			offset != $3 || symbol != $4 || ($3 == "-" && $4 != "-" ? $5 !~ /bin.app/ : $5 != $2)' out | expect
	done
}

@test "heapmap -k: addresses that a process printed, through its saved map" {
	mkdir -p root/opt/demo/maps
	cp -R "$MAPS/proc" root/opt/demo/maps/c
	mv root/opt/demo/maps/c/{lib-with-space.so,'lib with space.so'}
	heapmap -k 1 -f object,symbol,offset -r root "$MAPS/proc/maps.txt" <"$MAPS/proc/expected.tsv" >out
	tsv_awk '{ sub(/.*\//, "", $5); sub(/ \(deleted\)/, "", $5); print $1, $5, $6, sprintf("%#x", $7) }' out |
		same_as "$MAPS/proc/expected.tsv"

	cp root/opt/demo/maps/c/{liblld-linked.so,libgone.so}
	rm root/opt/demo/maps/c/libbfd-linked.so
	printf '%s\n' 0x7f33dc6ad181 0x7f33dc89e181 0x10 - >addresses
	exits 0 heapmap -k 1 -f file_offset,symbol -r root "$MAPS/proc/maps.txt" <addresses
	expect '0x7f33dc6ad181 4481 ?' '0x7f33dc89e181 4481 ?' '0x10 ? ?' '- ? ?' <out
	sort -o err err
	said 'libbfd-linked.so: No such file or directory; no symbol for 1 of 4 rows' 'libgone.so: does not fit'
}

@test "heapmap: a process's ranges, symbols, lines and bytes; also while it runs" {
	start_subject pie 1 0
	heapmap -f start,end,perms,object "$PID" | same_as <(heapmap -f start,end,perms,object "/proc/$PID/maps")
	heapmap -f rss,object "$PID" | grep -x '[1-9][0-9]*.\[stack\]'
	address_of "$BATS_FILE_TMPDIR/pie" keeper | heapmap -k 1 -f symbol,word "$PID" | cut -f 2,3 |
		expect "keeper $(head -n 1 told | cut -f 1)"
	address_of "$BATS_FILE_TMPDIR/pie" main | heapmap -k 1 -f symbol,perms,file "$PID" | grep 'main.r-xp./.*subject.cc$'
	heapmap -x "$(address_of "$BATS_FILE_TMPDIR/pie" scribble):16" "$PID" | grep -x 'As it was linked'
	heapmap -x "$(heapmap $$ | sed -n '1s/\t.*//p'):0x4" $$ | cmp - <(printf '\177ELF')
}

@test "heapmap: unsaved bytes come from read-only mappings, relocated, or are missing" {
	for flags in -Wl,-z,relro -Wl,-z,pack-relative-relocs; do
		build_subject linked "$flags"
		start_subject linked 1 0
		cat "/proc/$PID/maps" >maps
		heapmap -x "$(address_of "$BATS_FILE_TMPDIR/linked" motto):14" maps | grep -x 'read-only text'
		exits 1 heapmap -x "$(address_of "$BATS_FILE_TMPDIR/linked" scribble):16" maps
		said 'is missing: it was not saved'
		# Every word of the program's relocated read-only data, against the process itself.
		read -r start end < <(heapmap -f start,end,perms,object maps | grep 'r--p.*linked$' | tail -n 1 | cut -f 1,2)
		seq $((start)) 8 $((end - 1)) | xargs printf '%#x\n' | heapmap -k 1 -f word maps | heapmap -k 1 -f word,symbol "$PID" >words
		tsv_awk '$2 != "?" && $2 "" != $3 ""' words | expect
		[ "$(tsv_awk '$4 ~ /^(vtable|typeinfo) for zoo::Pet/ && $2 != "?"' words | wc -l)" = 15 ]
		teardown
	done
}

@test "heapmap: no word of the dynamic linker's own protected variables comes from its file" {
	start_subject pie 1 0
	cat "/proc/$PID/maps" >maps
	read -r start end < <(heapmap -f start,end,perms,object maps | grep 'r--p.*/ld-[^/]*$' | tail -n 1 | cut -f 1,2)
	seq $((start)) 8 $((end - 1)) | xargs printf '%#x\n' | heapmap -k 1 -f word maps | heapmap -k 1 -f word "$PID" >words
	[ -s words ]
	tsv_awk '$2 != "?" && $2 "" != $3 ""' words | expect
}

@test "heapmap: a stripped file is mentioned only if that costs a name" {
	gcc -shared -nostdlib -o library -xc - <<<'static int inner(void) { return 1; } int outer(void) { return inner(); }'
	for name in inner outer; do
		printf '%#x\n' $((0x100000 + $(linked_address library $name))) >$name
	done
	touch gone
	objcopy --strip-all --add-gnu-debuglink=gone library
	rm gone
	loaded_at library 0x100000 >maps
	exits 0 heapmap -k 1 maps <outer
	said
	exits 0 heapmap -k 1 -f object,word maps <inner
	said
	exits 0 heapmap -k 1 maps <inner
	said 'library: is stripped'
}

@test "heapmap: a core's ranges and symbols, but not from another build" {
	cp "$BATS_FILE_TMPDIR/pie" $'my\nprogram'
	start_stopped $'./my\nprogram' 1 0
	take_core
	heapmap -f start,end,file_offset "$PID" | grep -v -- '-$' | same_as <(heapmap -f start,end,file_offset core | grep -v -- '-$')
	address_of $'my\nprogram' main >addresses
	heapmap -k 1 -f symbol core <addresses | cut -f 2 | expect main

	rm $'my\nprogram'
	heapmap -k 1 -f symbol "$PID" <addresses | cut -f 2 | expect main
	build_subject other -Wl,--build-id=0x0123456789012345678901234567890123456789
	cp "$BATS_FILE_TMPDIR/other" $'my\nprogram'
	exits 0 heapmap -k 1 -f symbol,word core <addresses
	cut -f 2,3 out | expect '? ?'
	said 'is from another build than the file that was mapped; no symbol for 1 of 1 row'
}

@test "heapmap: two deleted libraries of one name are kept apart" {
	for name in first other; do
		gcc -shared -o "$name.so" -xc - <<<"int $name(void) { return 0; }"
	done
	gcc -w -o loader -xc - <<-'EOF'
		#include <dlfcn.h>
		#include <signal.h>
		#include <stdio.h>
		#include <sys/prctl.h>
		void load(char *file, char *path, char *name) {
			rename(file, "plugin");
			printf("%p\n", dlsym(dlopen(path, RTLD_NOW), name));
			remove("plugin");
		}
		int main(void) {
			prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
			load("first.so", "./plugin", "first");
			load("other.so", "././plugin", "other");
			fflush(stdout);
			return raise(SIGSTOP);
		}
	EOF
	cp other.so spare
	start_stopped ./loader
	mv spare plugin
	heapmap -k 1 -f symbol "$PID" <told | cut -f 2 | xargs | grep -xE '(first|\?) other'
	take_core
	heapmap -k 1 -f symbol core <told | cut -f 2 | expect '?' '?'
}

@test "heapmap: relocations of every processor" {
	echo 'int far[4]; int *use(void) { return far; }' >library.c
	echo 'extern int far[]; static int near; int *const table[] = { &near, far + 2 };' >program.c
	for target in x86_64 i386 arm aarch64 powerpc powerpc64 powerpc64le; do
		echo "$target"
		build=(clang --target="$target-linux-gnu" -w -fPIC -nostdlib -fuse-ld=lld -e 0 -z max-page-size=4096)
		[ "$target" != powerpc64 ] || build+=(-mabi=elfv2)
		"${build[@]}" -shared -o library library.c
		"${build[@]}" -pie -o program program.c ./library
		{ loaded_at program 0x100000 && loaded_at library 0x200000; } >maps
		far=$((0x200000 + $(linked_address library far)))
		table=$((0x100000 + $(linked_address program table)))
		[[ $target == *64* ]] && word=8 || word=4
		got=$((0x200000 + 0x$(readelf -rW library | awk '$5 == "far" { print $1 }')))
		printf '%#x\n' "$table" $((table + word)) "$got" | heapmap -k 1 -f word maps | cut -f 2 | unpadded |
			same_as <(printf '%#x\n' $((0x100000 + $(linked_address program near))) $((far + 8)) "$far")
	done
}

@test "heapmap: a core with more segments than its header can count, whole and cut" {
	perl -e '$count = 70000; $end = 64 + 56 * $count;
		print pack("a16 v2 V Q<3 V v6", "\177ELF\2\1\1", 4, 62, 1, 0, 64, $end + $count, 0, 64, 56, 0xffff, 64, 1, 0);
		print pack("V2 Q<6", 1, 6, $end + $_, 4096 * ($_ + 1), 0, 1, 4096, 1) for 0 .. $count - 1;
		print "x" x ($count - 1), "z", pack("x44 V x16", $count)' >core
	heapmap -f size,saved core | tally | expect '4096 1 70000'
	heapmap -x "$(printf %x $((4096 * 70000))):1" core | grep -x z
	head -c -65 core >part
	exits 1 heapmap -f saved part
	said 'the core is cut'
	tally out | expect '1 69999' '0 1'
}

@test "heapmap: bad usage" {
	refuses 'give an address in hex, a colon and a length' heapmap -x 0x10 "$HEAP/maps/node.maps"
	refuses 'does not go with --extract' heapmap -x 0x10:4 -H "$HEAP/maps/node.maps"
	refuses "give the source's path or pid" heapmap -k 1
	refuses 'is no heap dump, core file or memory map' heapmap "$HEAP/maps/synthetic.tsv"
	exits 1 heapmap -x 0x10:4 "$HEAP/maps/node.maps"
	said 'the byte at 0x10 is missing: nothing is known to be mapped there'
}

@test "heapmap: a program without a build id that was rebuilt gives no names" {
	build() {
		echo "#include <signal.h>
			volatile long x; $1 $2 void (*const first)(void) = hot; int main(void) { raise(SIGSTOP); }" |
			gcc -pie -fPIE -Wl,--build-id=none -xc - -o "$3"
	}
	hot='void hot(void) { x += 1; }' cold='void cold(void) { x ^= 1; }'
	build "$hot" "$cold" program
	mkdir -p "other$PWD"
	build "$cold" "$hot" "other$PWD/program"
	start_stopped ./program
	cp "/proc/$PID/maps" maps
	take_core
	printf '%#x\n' $((0x$(head -n 1 maps | cut -d - -f 1) + 0x$(nm program | awk '$3 == "hot" { print $1 }'))) >address
	for source in "$PID" core maps; do
		heapmap -k 1 -f symbol "$source" <address | cut -f 2 | expect hot
	done
	for source in "$PID" core; do
		exits 0 heapmap -k 1 -f symbol -r other "$source" <address
		said 'is from another build'
	done
	mv "other$PWD/program" program
	exits 0 heapmap -k 1 -f symbol maps <address
	said 'has replaced the file that was mapped'
	# Nothing that the core holds has changed.
	build "${hot/1/2}" "$cold" program
	exits 0 heapmap -k 1 -f symbol core <address
	said 'was written after it was mapped'
}
