#!/usr/bin/env bats
# Names come only from a file that has been checked, and that stays as it was.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"

@test "-r: links and .. stay inside the root" {
	mkdir -p host root/lib "root$PWD/host"
	printf inside >"root$PWD/host/file"
	printf 'a host' >host/file
	cp "root$PWD/host/file" root/top
	cp host/file top
	ln -s "$PWD/host" root/lib/absolute
	ln -s ../../../top root/lib/climbing
	ln -s /lib/loop root/lib/loop
	for path in /lib/absolute/file /lib/climbing /../top; do
		[ "$(echo "1000-2000 r--p 00000000 08:01 6 $path" | heapmap -x 1000:6 -r root/)" = inside ]
	done
	echo '1000-2000 r--p 00000000 08:01 6 /lib/loop' | exits 1 heapmap -x 1000:6 -r root
	said 'a loop of links'
}

# Ask mapsym for two addresses in the file "list", and run a command between them.
ask_around() {
	rm -f pipe
	mkfifo pipe
	{ echo 0x10 && until [ -s out ]; do sleep 0.01; done && eval "$1" && echo "$2"; } >pipe &
	mapsym -f symbol list <pipe
}

symbol_list() {
	seq "$2" | awk -v name="$1" '{ printf "%016x 0000000000000010 T %s_%d\n", 16 * $1, name, $1 }'
}

@test "a small file that is rewritten while open gives the old answer" {
	symbol_list old 100 >list
	exits 0 ask_around 'symbol_list other 100 >list' 0x630
	expect '0x10 old_1' '0x630 old_99' <out
}

@test "a large file that is rewritten or cut while open gives one error, but it may grow or be replaced" {
	for change in 'symbol_list new 20000 >list' 'symbol_list longer 20000 >list' ': >list'; do
		symbol_list old 20000 >list
		exits 2 ask_around "$change" 0x40000
		said '^mapsym: list: was changed while it was being read$'
		expect '0x10 old_1' <out
	done
	for change in 'symbol_list more 1 >>list' 'rm list && symbol_list new 9 >list'; do
		symbol_list old 20000 >list
		exits 0 ask_around "$change" 0x40000
		expect '0x10 old_1' '0x40000 old_16384' <out
	done
}
