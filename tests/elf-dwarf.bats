#!/usr/bin/env bats
# DWARF, and the other files that hold parts of it, through mapsym.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"

# Arguments: the name of the function that is inlined at the start of main.
write_source() {
	cat >p.c <<-END
		extern volatile int v;
		static inline int $1(int x) { v = x; return 0; }
		volatile int v;
		int main(int argc, char **argv) { return $1(argc); }
	END
}

address_of() {
	nm "$1" | awk -v name="$2" '$3 == name { print "0x" $1; exit }'
}

# Arguments: mapsym's, ending in the program.
at_main() {
	exits "${STATUS-0}" mapsym -f line,inlined "$@" "$(address_of "${*: -1}" main)" && cut -f 2- out
}

# Arguments: the inlined function, the program, and options for dwz.
build_shared() {
	write_source "$1"
	gcc -O2 -g p.c -o "$2"
	cp "$2" twin
	dwz "${@:3}" "$2" twin
}

@test "dwarf: the file of dwz is found by a relative link or under the root, and is checked" {
	mkdir -p root/bin root/dwz
	for form in '' -5; do
		build_shared right_name root/bin/relative $form -r -m root/dwz/one
		at_main root/bin/relative | expect '2 right_name'
		build_shared right_name rooted $form -m root/dwz/real -M /dwz/link
		ln -sf /dwz/real root/dwz/link
		at_main -r root rooted | expect '2 right_name'
		at_main rooted | expect '2 ?'
		said 'rooted: without its shared debug file /dwz/link'
		build_shared a_wrong_and_longer_name newer $form -m root/dwz/real
		at_main -r root rooted | expect '2 ?'
		said 'real: is from another build than rooted' 'without its shared'
	done
}

@test "dwarf: a .dwo file is found where it was made, beside the program or under the root, and is checked" {
	write_source inner
	mkdir -p moved root/build
	for compiler in 'gcc -gdwarf-4' 'gcc -gdwarf-5' 'clang -gdwarf-4' 'clang -gdwarf-5'; do
		$compiler -O2 -gsplit-dwarf -c p.c && $compiler p.o -o moved/p
		at_main moved/p | expect '2 inner'
		$compiler -O2 -gsplit-dwarf -fdebug-prefix-map="$PWD=/build" -c p.c && $compiler p.o -o p
		at_main p | expect '2 inner'
		mv p.dwo root/build
		at_main -r root p | expect '2 inner'
		STATUS=1 at_main p | expect '2 ?'
		said '/build/p.dwo is missing'
	done
	write_source other
	clang -O2 -g -gsplit-dwarf -c p.c
	STATUS=1 at_main p | expect '2 ?'
	said 'p.dwo: is from another build' 'p.dwo is missing'
}

@test "dwarf: a .dwp file gives each unit its own calls" {
	write_source inner
	sed 's/inner/second/; s/main/other/; /^volatile/d' p.c >q.c
	for version in 4 5; do
		clang -O2 -gdwarf-$version -gsplit-dwarf -ffunction-sections -c p.c q.c && clang p.o q.o -o p
		llvm-dwp -e p -o p.dwp && rm p.dwo q.dwo
		mapsym -f symbol,inlined p "$(address_of p main)" "$(address_of p other)" | cut -f 2- |
			expect 'main inner' 'other second'
	done
}

@test "dwarf: a path is joined to a relative directory once" {
	mkdir library
	echo 'int main(void) { return 0; }' | tee p.c >library/p.c
	for compiler in 'gcc -gdwarf-4' 'gcc -gdwarf-5' 'clang -gdwarf-5'; do
		for source in library/p.c p.c; do
			$compiler -fdebug-prefix-map="$PWD=lib" $source -o p
			mapsym -f file p "$(address_of p main)" | cut -f 2 | expect "lib/$source"
		done
	done
}

@test "dwarf: a unit whose ranges end early keeps its lines, with or without .debug_aranges" {
	printf 'int unused(int x) { return x * 3; }\nint main(void) { return 0; }\n' >p.c
	gcc -gdwarf-4 -ffunction-sections -Wl,--gc-sections p.c -o p
	objcopy --dump-section .debug_ranges=ranges p
	dd if=/dev/zero of=ranges bs=16 count=1 conv=notrunc status=none
	objcopy --update-section .debug_ranges=ranges p
	at_main p | expect '2 -'
	objcopy -R .debug_aranges p
	at_main p | expect '2 -'
}

@test "dwarf: the parts that clang splits off a function have names and lines" {
	printf 'int puts(const char *);\nint main(int n, char **v) { if (n == 9) return puts(v[1]); return 1; }\n' >p.c
	clang --target=x86_64-linux-gnu -O0 -g -fbasic-block-sections=all -nostdlib -shared -fPIC -fuse-ld=lld \
		p.c -o p
	mapsym -f symbol,line p "$(address_of p main.__part.1)" | cut -f 2- | expect 'main.__part.1 2'
}

@test "dwarf: an object file's code is laid out from 0, and its debug sections are relocated" {
	write_source inner
	cat >>p.c <<-END
		__attribute__((section(".init.text"))) void setup(void) { v = 1; }
		__attribute__((section(".text.later"), aligned(256))) int later(int x) { return inner(x) + 1; }
	END
	for target in x86_64 i386 aarch64 armv7 riscv64 powerpc64le s390x; do
		clang --target=$target-linux-gnu -O2 -g -c p.c -o module.ko
		mapsym -f symbol,offset module.ko 0x0 0x100 0x200 | cut -f 2- | expect 'main 0' 'later 0' '? ?'
		printf '%x\n' {256..300} | mapsym -f symbol,line,inlined_at module.ko | cut -f 2- >rows
		grep -qx "later	2	$PWD/p.c:6" rows
		mapsym -f symbol,line module.ko "$(mapsym -l module.ko | awk '$3 == "setup" { print $1 }')" |
			cut -f 2- | expect 'setup 5'
	done
}
