#!/usr/bin/env bats
# heapobj on dumps of the JVM at hand, against its own histogram, and on a tiny made-up one.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	javac -d . "$TOP/tests/programs/Keeper.java"
	java -Xmx64m Keeper usual.hprof >usual.histogram
	java -Xmx64m -XX:+UseSerialGC -XX:-UseCompressedOops -XX:ObjectAlignmentInBytes=16 Keeper wide.hprof >wide.histogram
	node "$TOP/tests/helpers/tiny-hprof.js" 4 >tiny4.hprof
	node "$TOP/tests/helpers/tiny-hprof.js" 8 >tiny8.hprof
}

setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
	ln -s "$BATS_FILE_TMPDIR"/*.h* .
}

# Arguments: a class of Keeper that has one object, and the columns of the path to it.
path_to() {
	heapobj --path "$(heapobj usual.hprof | tsv_awk -v class="Keeper\$$1" '$3 == class { print $1 }')" -f "$2" usual.hprof
}

@test "hprof: sizes are those of the JVM's histogram, in two layouts" {
	for dump in usual wide; do
		exits 0 heapobj -s -f class,count,size "$dump.hprof"
		said
		sort out >sums
		heapobj -f class,size "$dump.hprof" | tsv_awk '{ print $1, 1, $2 }' | awk_sum 1 | same_as sums
		# The program goes on between the histogram and the dump, so some counts differ.
		awk -v OFS='\t' '$1 ~ /:$/ && $4 !~ /^(\[|java.lang.Class$)/ { print $4, $2, $3 }' "$dump.histogram" |
			sort | join -t $'\t' - sums | tsv_awk '$2 == $4' >both
		[ "$(wc -l <both)" -gt 200 ]
		grep -q '^java.lang.Thread' both
		tsv_awk '$3 != $5' both | expect
	done
}

@test "hprof: a class retains each byte of a long list once" {
	bytes=$(awk '$4 == "Keeper$Link" { print $3 }' usual.histogram)
	heapobj -s -f class,class_retained,count usual.hprof | grep '^Keeper.Link' | expect "Keeper\$Link $bytes 3000"
}

@test "hprof: a path has its fields and its kind of root, and is weak only if it must be" {
	path_to Both name | tail -n 3 | expect far '[1]' '[0]'
	path_to Soft name | tail -n 2 | expect soft referent
	path_to Local name,kind | expect '<thread> thread' '<java_frame> java_frame'
	heapobj -f class,owners usual.hprof | grep '^Keeper.Cache' | grep -q $'[\t;]class Keeper;Keeper.Cache$'
	path_to Cache class,text | tail -n 2 | head -n 1 | expect 'java.lang.Class Keeper'
	heapobj --refs -f to_class,name,kind usual.hprof | grep '^Keeper.Both' | cut -f 2- | sort | expect '[0] strong' 'referent weak'
}

@test "hprof: strings in Latin-1 and UTF-16, through gzip and a pipe" {
	gzip -1 <usual.hprof | heapobj -f length,text | grep $'\tkept [^ ]' | sort | tr ' ' _ |
		expect '10 kept_café\t' '10 kept_twice' '10 kept_twice' '9 kept_日😀\x00'
}

@test "hprof: without the constants of Unsafe, the gaps tell the layout" {
	for size in 4 8; do
		exits 0 heapobj -a 2000: -f size,class,length,text,reachable,retained "tiny$size.hprof"
		said
		expect '24 Node - - 1 96' '24 Node - - 1 72' '24 java.lang.String 5 hello 1 48' \
			'24 [LNode; 2 - 1 120' '24 [B 5 - 1 24' '24 Node - - 0 24' <out
	done
	exits 0 heapobj --path 2078 tiny8.hprof
	said 'no root leads there$'
}

@test "hprof: a cut or damaged file gives the objects that are certain, and one message" {
	heapobj -f addr,class tiny8.hprof >whole
	for ((size = 13; size < $(wc -c <tiny8.hprof); size += 59)); do
		head -c "$size" tiny8.hprof >part
		exits 1 heapobj -f addr,class,retained part
		said 'byte [0-9]+: file ends'
		tsv_awk '$3 != "?"' out | expect
		tsv_awk '$2 != "?" { print $1, $2 }' out | comm -23 - whole | expect
	done
	[ "$(wc -l <out)" = 12 ]
	node -e 'const b = fs.readFileSync(0); b[b.indexOf("hello") - 1] = 3; process.stdout.write(b)' <tiny8.hprof >bad
	exits 1 heapobj -s -f count bad
	said 'bad record; the rest of its segment is left out'
	expect 10 <out
}

@test "hprof: other dialects and other tools are refused by name" {
	sed '1s/1\.0\.2/1.0.3/' tiny4.hprof >android
	refuses 'heap dump of Android' heapobj android
	refuses 'heap dump of a JVM; heapobj reads it' heapmap tiny4.hprof
	refuses 'no libgcj dump' heapobj --blocks tiny4.hprof
}

@test "hprof: the manual's four recipes, which also work on a snapshot" {
	sed -n '/^heapobj -sH -f +class_retained/,/^.Ed/p' "$TOP/man/heapobj.1" | sed '$d' >recipes
	node -e 'v8.writeHeapSnapshot("old.json");
		globalThis.cache = new class Cache { texts = [1, 2].map(() => ["kept", "it twice"].join(" ")); };
		globalThis.unlike = [2000, 3000].map(size => Buffer.alloc(size, "x").toString());
		v8.writeHeapSnapshot("app.json")'
	for pair in tiny8.hprof:usual.hprof old.json:app.json; do
		ln -sf "${pair%:*}" old.hprof
		ln -sf "${pair#*:}" app.hprof
		exits 0 bash -eo pipefail recipes
		said
		grep -qP '^cache\t.*Cache\t' out
		grep -qP '^kept .*twice\t\d+\t\d+\t2$' out
		awk '/^xxxx/ { exit 1 }' out
	done
}
