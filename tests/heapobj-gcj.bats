#!/usr/bin/env bats
# heapobj on libgcj dumps. The expected tables come from the dumped programs' own logs.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/heap.bash
source "$BATS_TEST_DIRNAME/helpers/heap.bash"

DUMPS=(le64 le32 be32 be64 pie stripped awkward twice name63)

# Arguments: a sample and options.
objects_of() {
	heapobj -r "$HEAP/gcj/$1/root" "${@:2}" "$HEAP/gcj/$1/dump001"
}

# Start the dump "d" as a copy of le64.
copy_dump() {
	cp "$HEAP/gcj/le64/dump001" d
	cp "$HEAP/gcj/le64/dump001.bytes" d.bytes
	ln -s "$HEAP/gcj/le64/root" root
	heapobj -r root d >whole
}

@test "heapobj: every dump's objects, classes, text, dominators and references" {
	for dump in "${DUMPS[@]}"; do
		echo "$dump"
		exits 0 objects_of "$dump" -f addr,size,kind,class,length,dominator,retained,text
		said
		expected "$HEAP/gcj/$dump" objects | sed 's/\\u0000/\\x00/; s/\\ud800/\\xed\\xa0\\x80/' |
			tsv_awk '{ print $1, $2, $3, $4, $5, $6 == "root" ? "-" : $6, $7, $9 == "" ? "-" : $9 }' >want
		unpadded <out | same_as want
		objects_of "$dump" --refs | unpadded | same_as <(expected "$HEAP/gcj/$dump" refs | cut -f 1-3)
	done
	objects_of le32 | head -n 1 | grep -E '^0x[0-9a-f]{8}'$'\t'
	objects_of le64 -f reachable | uniq | expect 1
}

@test "heapobj: owners follow the expected dominators, and feed flame" {
	expected "$HEAP/gcj/le64" objects | tsv_awk '
		{ addr[NR] = $1; class[$1] = $4; above[$1] = $6; gsub(/;/, "\\x3b", class[$1]) }
		END {
			for (i = 1; i <= NR; i++) {
				stack = last = ""
				for (at = addr[i]; at != "root"; at = above[at]) {
					if (class[at] != last) stack = class[at] (stack == "" ? "" : ";") stack
					last = class[at]
				}
				print stack
			}
		}' >want
	objects_of le64 -f owners | same_as want
	objects_of le64 -f owners,size | flame | grep -F 'java.util.HashMap$Entry' >/dev/null
}

@test "heapobj: --path is a shortest chain of real references" {
	expected "$HEAP/gcj/le64" refs >edges
	expected "$HEAP/gcj/le64" objects | tsv_awk '$4 == "[I" { print $1 }' >goal
	objects_of le64 --path "$(<goal)" -f class | expect Main demo.Config '[I'
	goal=$(expected "$HEAP/gcj/le64" objects | tsv_awk '$4 == "demo.Event" && !seen++ { print $1 }')
	objects_of le64 --path "$(printf %x $((goal + 9)))" -f from,offset,addr | unpadded >path
	[ "$(tail -n 1 path | cut -f 3)" = "$goal" ]
	head -n 1 path | cut -f 1,2 | expect '- -'
	expected "$HEAP/gcj/le64" roots | grep "^$(head -n 1 path | cut -f 3)"
	tail -n +2 path | sort | comm -23 - <(cut -f 1-3 edges | sort) | expect
	refuses 'no object is there' objects_of le64 --path 0x10
	refuses 'not an address' objects_of le64 --path nowhere
}

@test "heapobj: --refs names both ends, and -a keeps who points into a range" {
	read -r goal _ < <(expected "$HEAP/gcj/le64" objects | grep -F $'\t[I\t')
	objects_of le64 --refs -a "$goal:$(printf %x $((goal + 1)))" -f from_class,to_class | expect 'demo.Config [I'
}

@test "heapobj: --blocks, with no negative room in uncollectable blocks" {
	expected "$HEAP/gcj/le64" blocks | tsv_awk '{ print $1, $2, $3 * 4096, $5 * $1 }' | sort >want
	objects_of le64 --blocks -f size,kind,total,used | awk_sum 2 | same_as want
	objects_of le64 --blocks | tsv_awk '$2 == 2' | expect '0x000000001f5cd000 2 24 24 4056 16'
	# gc-analyze's own rows, but for the two that it gets wrong.
	sed -n 's/,//g; s/^ \{30,\}[0-9]\+ \+\([0-9]\+\) \+\([0-9]\+\) \+\([0-9]\+\)$/\1\t\2\t\3/p' \
		"$HEAP/gcj/le64/expected/gc-analyze-tables.txt" | sort -u >theirs
	objects_of le64 --blocks | tsv_awk '$2 != 2 && $2 != 3 { print $4, $5, $6 }' | sort -u | comm -23 - theirs | expect
}

@test "heapobj: a dump with only a block map" {
	dump=$HEAP/gcj/blocks-only/dump002
	exits 0 heapobj --blocks "$dump"
	objects_of le64 --blocks | tsv_awk '$2 == 2 || $2 == 3 { $4 = $5 = "?" } 1' | same_as out
	refuses 'has no object map; --blocks' heapobj "$dump"
	refuses 'has no address map' heapmap "$dump"
}

@test "heapobj: high addresses, overlapping ranges and sums past 2 GiB" {
	heapobj -f addr,text "$HEAP/gcj/synthetic/high" |
		expect '0x0000000000010000 page0' '0x7ffffffffffff000 page1' '0xfff8000100000000 page2'
	heapobj -f text "$HEAP/gcj/synthetic/overlap" | expect first second third
	heapobj -f class,size "$HEAP/gcj/synthetic/big3" | tally -k 1 -w 2 | expect '? 2831155200'
}

@test "heapobj: without its binaries a class is ?, with a warning for each file" {
	exits 0 heapobj -r . "$HEAP/gcj/le64/dump001"
	said 'bin/app: No such file or directory; no class for [0-9]+ of 2329 rows' 'libjrt.so: No such file'
	objects_of le64 | paste - out | tsv_awk '$6 != "?" && $3 != $6' | expect
	grep -q 'plugin.Listener$' out
}

@test "heapobj: compressed, with CRLF, and with its lines in any order" {
	copy_dump
	zstd -q --rm d.bytes
	sed 's/$/\r/' d | zstd -q >d.zst
	heapobj -r root d.zst | same_as whole
	{ sed '/Begin object/q' d && grep ^used d | sort -t , -k 6 && sed -n '/End object/,$p' d; } >mixed
	mv mixed d
	heapobj -r root d | same_as whole
	tr '\n' '\r' <d >old-mac
	refuses 'lines that end in CR alone' heapobj old-mac
}

@test "heapobj: an object of a debug build is pointed to behind its header" {
	copy_dump
	# The object before the one array of ints gives way to its header.
	read -r header array size < <(expected "$HEAP/gcj/le64" objects | tsv_awk '$4 == "[I" { print last, $1, $2 } { last = $1 }')
	sed -i "/^used.* ptr = $header,/d; s/ptr = $array, size = $size, kind = 0/ptr = $header, size = $((array + size - header)), kind = 5/" d
	holder=$(expected "$HEAP/gcj/le64" refs | grep -P "\t$array\t" | cut -f 1,2)
	heapobj -r root --refs d | unpadded | grep -x "$holder.$header"
	heapobj -r root -f kind,length d | grep ^5 | expect '5 ?'
}

@test "heapobj: a cut or damaged summary gives its whole lines" {
	copy_dump
	head -c 100000 "$HEAP/gcj/le64/dump001" >d
	exits 1 heapobj -r root -f addr,size,retained d
	said '^heapobj: d: byte 100000: the summary is cut$'
	[ "$(wc -l <out)" = $(($(grep -c ^used d) - 1)) ]
	cut -f 1,2 out | comm -23 - <(cut -f 1,2 whole) | expect
	cut -f 3 out | uniq | expect '?'
	exits 1 heapobj -r root d
	grep -v '?$' out | comm -23 - whole | expect
	for size in 45 300 "$(($(wc -c <"$HEAP/gcj/le64/dump001") - 10))"; do
		head -c "$size" "$HEAP/gcj/le64/dump001" >d
		exits 1 heapobj -r root d
	done
	sed '100s/size/sise/; 101p' "$HEAP/gcj/le64/dump001" >d
	exits 1 heapobj -r root d
	said 'byte [0-9]+: not a line of the object map' 'overlaps another'
	[ "$(wc -l <out)" = 2328 ]
}

@test "heapobj: with a cut, empty or absent .bytes file, what is lost is ?" {
	copy_dump
	for size in 1100000 1000 0; do
		head -c "$size" "$HEAP/gcj/le64/dump001.bytes" >d.bytes
		exits 1 heapobj -r root d
		said 'd.bytes: byte [0-9]+: file ends inside a record'
		paste whole out | tsv_awk '$1 != $4 || ($6 != "?" && $3 != $6)' | expect
		[ "$(grep -c demo.Event out)" = 695 ]
	done
	head -c $((24 + $(od -An -td8 -j 16 -N 8 "$HEAP/gcj/le64/dump001.bytes"))) "$HEAP/gcj/le64/dump001.bytes" >d.bytes
	exits 1 heapobj -r root d
	said 'file ends before its last record'
	rm d.bytes
	exits 1 heapobj -r root d
	said 'its memory is missing: there is no d.bytes'
}

@test "heapobj: a long ring in which two classes take turns" {
	# 32-bit objects of 8 bytes: an unnamed Java one, then a raw one, each pointing to the next.
	awk -v count=100000 'function word(n) { printf "%c%c%c%c", n % 256, n / 256 % 256, n / 65536 % 256, n / 16777216 }
		BEGIN {
			word(4); word(65536); word(8 * count)
			print "---------- Begin address map ----------\n---------- End address map ----------" >"d"
			print "---------- Begin object map ----------" >"d"
			for (i = 0; i < count; i++) {
				word(0); word(65536 + (i + 1) % count * 8)
				printf "used = 1, ptr = %#x, size = 8, kind = 4, klass = %s, data = 0\n", 65536 + 8 * i, i % 2 ? 0 : "0x8" >"d"
			}
			print "---------- End object map ----------\n---------- Begin block map ----------" >"d"
			print "---------- End block map ----------" >"d"
		}' >d.bytes
	heapobj -f retained d | same_as <(seq 800000 -8 8)
	heapobj -f owners d | tail -n 1 | awk -F ';' '{ print NF, $1, $2, $63, $64 }' | tr ' ' '\t' | expect '64 ? (raw) ... (raw)'
	[ "$(heapobj --path 0xd34f8 d | wc -l)" = 100000 ]
}

@test "heapobj: other kinds of file" {
	refuses 'is a memory map.*heapmap reads it' heapobj "$HEAP/maps/node.maps"
	refuses 'is no libgcj dump, so it has no block map' heapobj --blocks "$HEAP/maps/node.maps"
	refuses 'give its summary' heapobj "$HEAP/gcj/le64/dump001.bytes"
	refuses 'no core; mapsym reads' heapobj "$HEAP/gcj/le64/root/srv/heapdemo/bin/app"
	refuses 'is empty' heapobj /dev/null
	refuses 'does not go with' heapobj --refs --blocks x
}
