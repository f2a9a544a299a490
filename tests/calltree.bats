#!/usr/bin/env bats
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/draw.bash
source "$BATS_TEST_DIRNAME/helpers/draw.bash"

# Run some awk on each of the stacks in the file "in", with its frames in f[1] to f[n], and sum.
each_stack() {
	local keys=$1
	awk -v OFS='\t' "{ n = split(\$1, f, \";\"); weight = \$2; delete seen; $2 }" in | awk_sum "$keys"
}

@test "calltree: self and total equal awk's, with recursion counted once" {
	random_stacks >in
	each_stack 1 'for (i = n; i > 0; i--) if (!seen[f[i]]++) print f[i], (i == n) * weight, weight' |
		tsv_awk '{ print $2, $3, $1 }' | sort -s -k 1,1nr -k 2,2nr >want
	calltree in | same_as want
	calltree -n 5 in | same_as <(head -n 5 want)
}

@test "calltree --down and --up: every row equals awk's" {
	random_stacks >in
	calltree --down -f stack,self,total in | sort | same_as <(each_stack 1 '
		for (i = 1; i <= n; i++) { path = (i > 1 ? path ";" : "") f[i]; print path, (i == n) * weight, weight }')
	calltree --up --depth 4 -f stack,total in | sort | same_as <(each_stack 1 '
		for (i = n; i > 0 && i > n - 4; i--) { path = f[i] (i < n ? ";" path : ""); print path, weight }')
}

@test "calltree --frame: callers and callees equal awk's" {
	random_stacks >in
	calltree --frame f1 -f kind,frame,self,total in | sort | same_as <(each_stack 2 '
		for (i = n; i > 0; i--) {
			self = (i == n) * weight
			if (f[i] == "f1" && !seen["frame"]++) print "frame", f[i], self, weight
			if (f[i] == "f1" && i > 1 && !seen["caller", f[i - 1]]++) print "caller", f[i - 1], self, weight
			if (f[i - 1] == "f1" && !seen["callee", f[i]]++) print "callee", f[i], self, weight
		}')
}

@test "calltree: trees come parents first and largest first, from the top or from a frame" {
	calltree -H --down "$DRAW/stacks" | expect 'self total depth frame' '5 100 1 main' '10 60 2 parse' \
		'30 30 3 lex' '0 20 3 parse' '20 20 4 lex' '0 35 2 emit' '35 35 3 write'
	calltree --down --frame parse "$DRAW/stacks" | expect '10 60 1 parse' '30 30 2 lex' '0 20 2 parse' '20 20 3 lex'
	calltree -H --up --frame parse "$DRAW/stacks" |
		expect 'total depth frame' '60 1 parse' '40 2 main' '20 2 parse' '20 3 main'
}

@test "calltree: cut-offs" {
	frames() { calltree -f frame "$@" "$DRAW/stacks" | xargs; }
	[ "$(frames --down --depth 2)" = 'main parse emit' ]
	[ "$(frames --down -n 1)" = 'main parse lex' ]
	[ "$(frames --down --min 35%)" = 'main parse emit write' ]
	[ "$(frames --down --min-parent 35)" = 'main parse lex emit write' ]
	[ "$(frames --up --min-parent 50)" = 'lex parse main' ]
	[ "$(frames --min 50.5)" = 'parse main' ]
	[ "$(frames --frame parse --min-parent 34)" = 'main parse lex' ]
	refuses 'needs --down or --up' calltree --depth 2
	refuses 'does not go with' calltree --up --down
	refuses 'give a percentage' calltree --min 101
}

@test "calltree --frame: a name may lack its location, unless that leaves a choice" {
	lines 'a x.js:1:2;b x.js:3:4;b y.js:5:6;c(int);d\e 1' >in
	for pair in 'a=a x.js:1:2' 'c=c(int)' 'b y.js:5:6=b y.js:5:6' 'd\e=d\\e' 'd\\e=d\\e'; do
		[ "$(calltree --down --depth 1 -f frame --frame "${pair%=*}" in)" = "${pair#*=}" ]
	done
	refuses 'choose from "b x.js:3:4", "b y.js:5:6"' calltree --frame b in
	refuses 'no such frame, but there is "c\(int\)"' calltree --frame int in
	refuses 'no such frame$' calltree --frame z in
}

@test "calltree -P: aligned, with shares, and safe for a terminal" {
	calltree -HP -n 2 "$DRAW/stacks" | diff - <(lines \
		'total       %  self        %                frame' \
		'   50  50.00%    50   50.00%  ████████████  lex' \
		'   35  35.00%    35   35.00%  ████████▍     write')
	calltree -P --up --depth 3 -n 1 "$DRAW/stacks" | diff - <(lines \
		' 50.00%  50   50.00%  ████████████  lex' \
		'100.00%  50   50.00%  ████████████  │ parse' \
		' 60.00%  30   30.00%  ███████▏      │ │ main')
	lines $'a;b;\e[2J 4' | calltree -P --frame b | diff - <(lines \
		'0  4  100.00%  ████████████  ← a' \
		'0  4  100.00%  ████████████  b' \
		'4  4  100.00%  ████████████  → \x1b[2J')
}

@test "calltree: the self cycles of qt-stack's frames are those that the emulated system logged" {
	qt-stack -sH -r "$MINIOS/root" -K "$MINIOS/vmlinux" "$MINIOS/trace" | calltree -f frame,self | grep -v $'\t0$' |
		sort | same_as <(expected "$MINIOS" profile | cut -f 2,3 | awk_sum 1)
}

@test "calltree -P: the indentation of a deep tree starts again" {
	echo "$(seq -s ';' 70) 1" | calltree -P --down | sed -n 's/.*█  //; 2p; 33,34p; 67p' |
		expect_fields '│ 2' '+32 33' '+32 │ 34' '+64 │ │ 67'
}
