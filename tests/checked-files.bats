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

@test "qt-sym: a rebuilt program without a build id gives its old names, whatever the columns" {
	hot='void hot(void) { for (int i = 0; i < 5000; i++) x += i; }'
	cold='void cold(void) { for (int i = 0; i < 5; i++) x ^= i; }'
	build() { gcc -O1 -fno-inline -fno-toplevel-reorder -Wl,--build-id=none -xc - -o p <<<"volatile long x; $1 $2 int main(void) { hot(); cold(); }"; }
	build "$hot" "$cold"
	qt-record -M -o p.qtz ./p
	qt-mem -H p.qtz | qt-sym p.qtz | grep -c 'hot$' | expect 10001
	build "$cold" "$hot"
	for decoder in qt-mem qt-insn qt-bb; do
		"$decoder" p.qtz | exits 0 qt-sym p.qtz
		[ "$(grep -c 'hot$' out)" -ge 5000 ]
		[ "$(grep -c 'cold$' out)" -lt 50 ]
	done
}

@test "qt-sym: a wrong file shows even if the other programs at its addresses are missing" {
	cp -R "$MINIOS/root" root
	qt-insn -s "$MINIOS/trace" >rows
	qt-sym -r root "$MINIOS/trace" <rows | grep -P '/beta\t' >want
	mv root/system/bin/alpha .
	qt-sym -r root "$MINIOS/trace" <rows | grep -P '/beta\t' | same_as want
	cp alpha root/system/bin/beta
	qt-sym -r root "$MINIOS/trace" <rows | grep -P '/beta\t' | awk '{ print $NF }' | uniq | expect '?'
}

@test "qt-sym: the symbols of another build of the kernel give no names" {
	nm -n "$MINIOS/vmlinux" >right.map
	while read -r address rest; do printf '%08x %s\n' $((0x$address + 4)) "$rest"; done <right.map >moved.map
	qt-bb -s -a c0000000:f0000000 "$MINIOS/trace" >rows
	exits 0 qt-sym -K right.map "$MINIOS/trace" <rows
	said
	for kernel in moved.map "$SCENARIOS/vmlinux"; do
		exits 0 qt-sym -f symbol -K "$kernel" "$MINIOS/trace" <rows
		said 'is not the code that ran; no symbol for .* rows .100%.$'
		awk '{ print $NF }' out | uniq | expect '?'
	done
}

@test "qt-sym: a warning gives its share of the weight, where the header names one" {
	rows 'time pid addr cycles' '1 0 0xc0008004 780' '1 0 0x00000004 220' | exits 0 qt-sym "$MINIOS/trace"
	said 'no symbol for 780 of 1000 cycles .78%.$'
}

@test "qt-sym: source lines are refused for whole blocks" {
	for decoder in qt-bb 'qt-bb -sH' 'qt-stack -H'; do
		$decoder -t :999 "$MINIOS/trace" >rows 2>/dev/null
		refuses 'these rows are blocks.*use qt-insn' qt-sym -f line "$MINIOS/trace" <rows
		qt-sym -k 3 -f line "$MINIOS/trace" <rows | wc -l | expect "$(wc -l <rows)"
	done
	qt-bb -sH -t :999 "$MINIOS/trace" >rows
	exits 2 mapsym -f line "$MINIOS/vmlinux" <rows
	said 'has no source lines' 'these rows are blocks.*use qt-insn'
	expect <out
	mapsym -k addr -f line "$MINIOS/vmlinux" <rows | wc -l | expect "$(wc -l <rows)"
	qt-exc -H "$MINIOS/trace" | qt-sym -f line "$MINIOS/trace" | grep -c . | expect "$(qt-exc -H "$MINIOS/trace" | wc -l)"
}
