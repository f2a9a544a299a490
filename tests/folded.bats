#!/usr/bin/env bats
# The input of calltree and flame.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/draw.bash
source "$BATS_TEST_DIRNAME/helpers/draw.bash"

# The stacks as they were understood.
understood() {
	calltree --down -f stack,self "$@" | tsv_awk '$2 != 0' | sort
}

@test "folded: stacks come back as awk sums them, in any order, from files, pipes and zstd" {
	random_stacks | tr ' ' '\t' >in
	awk_sum 1 <in >want
	understood in | same_as want
	sort in | understood | same_as want
	sort -r in | tr '\t' ' ' | zstd | understood | same_as want
	split -n l/2 in part
	understood partaa - <partab | same_as want
}

@test "folded: long stacks that differ in any one byte are kept apart" {
	awk 'BEGIN {
		for (i = 0; i < 60; i++) stack = stack "abcdefghi;"
		for (i = 1; i < length(stack); i++) print stack "z\t1\n" substr(stack, 1, i - 1) "X" substr(stack, i + 1) "z\t1"
	}' >in
	understood in | same_as <(awk_sum 1 <in)
}

@test "folded: after a tab there are escapes, and after a space there are none" {
	printf '%s\t1\n' 'a\x3bb;c\\d\n' '?;\x3f;-' | calltree -f frame | sort |
		expect - '?' '\x3f' 'a;b' 'c\\d\n'
	lines 'App\new;f(int, char) 7  2' $'a\e 1' ' 3' 'x;;y; 4' | understood |
		expect_fields '-|3' 'App\\new;f(int, char) 7|2' 'a\x1b|1' 'x;-;y|4'
}

@test "folded: files as people save them" {
	printf '\xef\xbb\xbfa;b 1\r\n\r\n  a;b  2 \r\na\t 4' | understood | expect 'a 4' 'a;b 3'
}

@test "folded: weights are exact, whole or not" {
	lines 'a 18446744073709551613' 'a;b 2' | calltree | head -n 1 | expect '18446744073709551613 18446744073709551615 a'
	lines 'a 2' 'b 0.1' 'b .2' 'c 1.5e+3' 'd 1e-3' 'e 0' 'f 0.30000000000000004' | understood |
		expect 'a 2.000' 'b 0.300' 'c 1500.000' 'd 0.001' 'f 0.300'
	lines 'a 18446744073709551615' 'b 1' >in
	refuses 'add up to more than 19 digits' calltree in
	lines 'a 18446744073709551615' 'b 0.5' >in
	refuses 'add up to more than 19 digits' calltree in
}

@test "folded: headers and wider rows" {
	rows 'first pid cycles stack count' '0 1 10 a;b 2' '5 2 20 a 3' 'first pid cycles stack count' >wide
	understood wide | expect 'a 20' 'a;b 10'
	understood -w count -k pid,stack wide | expect '1;a;b 2' '2;a 3'
	sed -n 2,3p wide | understood -k -2 -w 3 | expect 'a 20' 'a;b 10'
	rows 'size owners' '8 A;B' '- A' | understood | expect 'A;B 8'
	rows 'owners retained' 'A;B 8' >pair
	understood -w retained pair | expect 'A;B 8'
	refuses 'choose the weight with -w' calltree pair
	rows 'note stack count' 'x a 7' | understood | expect 'a 7'
	rows 'Path Samples' 'a 7' | understood | expect 'a 7'
	rows 'time pid stack' '5 1 a' '9 1 a' | understood | expect 'a 2'
	rows '7 a;b' | understood -k 2 | expect 'a;b 7'
	rows 'state symbol' 'js x;y' | understood -k state,symbol | expect 'js;x\x3by 1'
	lines stack 'a;b 1' 'a;b 1' | understood | expect_fields 'a;b 1|2'
	lines 'a;b 1' | understood -w count | expect_fields 'a;b 1|1'

	sed -n 2,3p wide >bare
	refuses 'none of the 5 fields is called stack; give -H' calltree bare
	refuses 'choose the weight with -w' calltree -k 4 bare
	refuses 'no field "insns"' calltree -w insns wide
	refuses "its weights are bytes, but an earlier file's are cycles" calltree wide <(rows 'stack size' 'a 1')
}

@test "folded: bad lines are skipped and counted, and other files are refused" {
	lines 'a 1' 'b' 'c -1' '7' $'d\t?' $'e\t1\tx 2' $'e\t3 000' 'f nan' 'g 0x10' 'h 2' >in
	exits 1 calltree in
	said '^calltree: in: line 2: .*"b", is not a stack and a weight.*; 8 rows skipped'
	expect '2 2 h' '1 1 a' <out
	random_stacks | zstd | head -c -9 >cut.zst
	exits 1 flame cut.zst
	said 'ends inside a zstd frame'
	lines 'some words' 'and more' >in
	exits 2 flame in
	said 'line 1.*holds no folded stacks'
	expect <out
}

@test "folded: lines that end in two numbers are not guessed at" {
	lines 'a;b 1 2' 'a 3.5 4' 'cut 1' >in
	refuses 'most lines end in two numbers' flame in
	refuses 'most lines end in two numbers' calltree in
	understood -w -1 in | expect_fields 'a 3.5|4' 'a;b 1|2' 'cut|1'
}

@test "folded: no limit on depth" {
	awk 'BEGIN { for (i = 0; i < 100000; i++) printf "f;g;"; print "h 3" }' >in
	ulimit -s 512
	calltree in | expect '3 3 h' '0 3 f' '0 3 g'
	calltree --up in | tail -n 1 | expect '3 200001 f'
	flame --min 1 in | tail -n 1 | expect '</svg>'
}

@test "folded: comments are no stacks" {
	lines '# interval: 100' '#mode wall' 'a;b 210' '#private a.js:1;c 3' '#' '# duration: 25000' | understood |
		expect_fields '#private a.js:1;c|3' 'a;b|210'
	{ echo '# run 7' && rows 'count stack' '2 a' 'stack count' 'a 3'; } | understood | expect 'a 5'
}

@test "folded: a semicolon inside brackets, or after a Java class, splits nothing" {
	for name in 'drop<[u8; 16]>' 'Lshop/Cart;::total' 'LCart;.total' 'f([Ljava/lang/String;I)V' 'Map<K;V>.get' \
		'g()Ljava/lang/Object;' '[Ljava/lang/Object;' 'La/B;_[j]' 'operator<' 'cut<int' 'cut(a' 'Lexer'; do
		lines "main;$name;operator>(a);end 1" | calltree --down -f frame | same_as <(lines main "$name" 'operator>(a)' end)
	done
	lines 'f[a;b 1' 'f[a;b;c] 2' 'f[a;b;d 4' | understood | expect 'f[a;b 1' 'f[a;b;d 4' 'f[a\x3bb\x3bc] 2'
}
