#!/usr/bin/env bats
# The names of stripped ELF files, and of other unusual ones, through mapsym.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"

write_source() {
	cat >p.c <<-END
		static int twice(int x) { return 2 * x; }
		static int thrice(int x) { return 3 * x + twice(x); }
		int exported(int x) { return twice(x) + thrice(x); }
	END
}

# The start, size and name of a file's functions that match a pattern, as nm has them.
functions_of() {
	local start size name
	llvm-nm -nS "$1" | grep -E " [tT] ($2)\$" | while read -r start size _ name; do
		printf '0x%x\t%d\t%s\n' "0x$start" "0x$size" "$name"
	done
}

@test "elf: stripped code is split by .eh_frame, and named as file+offset" {
	write_source
	for target in x86_64 i386 aarch64 powerpc; do
		clang --target=$target-linux-gnu -funwind-tables -fPIC -shared -nostdlib -fuse-ld=lld \
			-Wl,--image-base=0x400000 p.c -o full
		functions_of full 'twice|thrice|exported' | while read -r start size name; do
			[ "$name" = exported ] || printf -v name 'lib.so+0x%x' $((start - 0x400000))
			printf '0x%x\t%s\t%d\t%d\n' $((start + 8)) "$name" 8 "$size"
		done >expected
		for option in --strip-all --discard-all; do
			llvm-objcopy $option full lib.so
			cut -f 1 expected | mapsym -f symbol,offset,size lib.so | same_as expected
		done
	done
}

@test "elf: .gnu_debugdata adds to the exports, and its damage is reported" {
	write_source
	gcc -fPIC -shared p.c -o full
	objcopy --only-keep-debug full mini && objcopy -g -N exported mini && xz -k mini
	objcopy -S --add-section .gnu_debugdata=mini.xz --add-gnu-debuglink=mini full lib.so && rm mini
	functions_of full 'twice|thrice|exported' >expected
	exits 0 mapsym -f size,symbol lib.so < <(cut -f 1 expected)
	said
	same_as expected <out
	head -c 100 mini.xz >cut.xz && objcopy --update-section .gnu_debugdata=cut.xz lib.so
	exits 1 mapsym lib.so 0x1
	said '.gnu_debugdata is cut or damaged' 'is stripped'
}

@test "elf: a stripped Go program has the names, lines and inlined calls of its DWARF" {
	cat >main.go <<-END
		package main
		var v int
		func leaf(n int) { v += n * n }
		func middle(n int) { leaf(n); v ^= 5 }
		//go:noinline
		func crunch(n int) { middle(n) }
		func main() { crunch(1000) }
	END
	GOCACHE=$PWD/cache GOFLAGS='' CGO_ENABLED=0 go build -o full main.go
	strip full -o app
	read -r start size _ < <(functions_of full main.crunch)
	seq $((start)) $((start + size - 1)) | xargs printf '0x%x\n' >addresses
	mapsym -f symbol,offset,size,file,line,inlined,inlined_at full <addresses >expected
	grep -q "	main.crunch	.*	3	main.middle;main.leaf	$PWD/main.go:6;$PWD/main.go:4\$" expected
	mapsym -f symbol,offset,size,file,line,inlined,inlined_at app <addresses | same_as expected
}

@test "elf: overlays are in doubt, and PowerPC's descriptors lead to the code" {
	printf '%s\n' '.section .one,"ax"' '.globl a' 'a: .fill 8' '.section .two,"ax"' '.globl b' 'b: .fill 16' |
		clang --target=x86_64-linux-gnu -c -xassembler - -o overlays.o
	ld.lld --no-check-sections --section-start=.one=0x400000 --section-start=.two=0x400004 -e a overlays.o -o overlays
	exits 0 mapsym overlays 0x400001 0x400005 0x400010
	said '1 of 3 answers in doubt: overlays'

	printf '%s\n' .text '.fill 8' '.Lcode: .fill 16' '.section .opd,"aw"' '.globl f' '.type f,@function' \
		'f: .quad .Lcode, 0, 0' '.size f, 16' | clang --target=powerpc64-linux-gnu -c -xassembler - -o f.o
	ld.lld -Ttext=0x10000000 -e f f.o -o f
	mapsym f 0x1000000c | cut -f 2- | expect 'f 4'
}

@test "elf: the labels of IAR's and TI's compilers name nothing" {
	# shellcheck disable=SC2016
	for label in '??f_0' 'C$$EXIT' 'table$$Limit'; do
		printf '%s\n' ".globl f, \"$label\"" '.type f,@function' ".type \"$label\",@function" \
			'f: .fill 4' "\"$label\": .fill 4" '.size f, 8' | clang --target=x86_64-linux-gnu -c -xassembler - -o f.o
		ld.lld -Ttext=0x400000 -e f f.o -o f
		mapsym f 0x400006 | cut -f 2- | expect 'f 6'
	done
}

@test "elf: C++20 names are demangled, and a readable alias beats a mangled one" {
	printf '%016x T %s\n' 16 _Z5twiceITkSt8integraliET_S0_ 32 _ZGRN4demoL5tableE_ 48 _Z1aI 48 _Z1bv 64 end >list
	mapsym -f symbol list 0x10 0x20 0x30 | cut -f 2 |
		same_as <(printf '%s\n' 'int twice<int>(int)' 'reference temporary for demo::table' 'b()')

	# Each further argument doubles the name, which would take terabytes.
	name=_Z1fITkSt8integraliEv1pIiiE
	for digit in {1..9} {A..Z}; do name+=S0_IS${digit}_S${digit}_E; done
	printf '%016x T %s\n' 16 "$name" 32 end >list
	mapsym -f symbol list 0x10 | cut -f 2 | expect "$name"
}
