#!/usr/bin/env bats
# qt-prof and qt-cov, against the text of programs/calls.c, callgrind and gcov.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"

build() {
	cp "$TOP/tests/programs/calls.c" one.c
	cp one.c two.c
	gcc -g "$@" -c one.c
	gcc -g "$@" -DSECOND -c two.c
	gcc "$@" -o prog one.o two.o
}

on_minios() {
	"$@" -r "$MINIOS/root" -K "$MINIOS/vmlinux" "$MINIOS/trace"
}

@test "qt-prof: self is that of qt-bb and qt-sym, with and without the replay" {
	for selection in '-t 0:' '-t 300000:900000' '-p 2,4'; do
		# shellcheck disable=SC2086 # an option and its argument
		set -- $selection
		qt-bb "$@" -f time,pid,addr,cycles "$MINIOS/trace" | name_rows "$MINIOS" -f object,symbol |
			tsv_awk '{ print $5, $6, $4 }' | awk_sum 2 | grep -v $'\t0$' >want
		for columns in object,symbol,self object,symbol,self,total; do
			on_minios qt-prof "$@" -f "$columns" | cut -f 1-3 | awk_sum 2 | grep -v $'\t0$' | same_as want
		done
	done
	on_minios qt-prof >rows
	sort -s -k 1,1nr rows | same_as rows
	on_minios qt-prof -n 3 | same_as <(sed 3q rows)
	tsv_awk '$2 < $1' rows | expect
}

@test "qt-prof: calls, tail calls, recursion and statics of one name" {
	build -O2
	qt-record -o run.qtz ./prog
	qt-prof --calls run.qtz >edges
	grep -E '^(main|second|by_tail)\b' edges | cut -f 1-3 | sort |
		expect 'by_tail helper 5' 'main by_tail 5' 'main fibonacci 1' 'main second 1' 'second helper 3'
	qt-prof -f symbol,calls,file run.qtz | grep ^helper | expect "helper 3 $PWD/two.c" "helper 5 $PWD/one.c"

	qt-prof -f symbol,self,total run.qtz >rows
	tsv_awk '$1 == "fibonacci" { print $2 == $3 }' rows | expect 1
	tsv_awk '$1 ~ /^(main|second|by_tail|helper|fibonacci)$/ { print "main", $2 }' rows | awk_sum 1 |
		same_as <(grep '^main\b' rows | cut -f 1,3)
	qt-prof -P -n 2 run.qtz >out
	grep -Eq '^ *[0-9]+ +[0-9]+ +[0-9]+ +[0-9.]+%  (█)+  ' out
	tail -n 1 out | grep -Eq '^\([0-9]+ more\)$'
	refuses 'does not go with --callgrind' qt-prof --callgrind -P run.qtz
}

# What callgrind_annotate makes of the program's own functions and lines.
annotated() {
	callgrind_annotate --threshold=100 --show-percs=no "$@" | tr -d , |
		sed -En 's/^ *([0-9]+) +[^ =]*(one|two)\.c:([a-z_]+)( .*)?$/\1 \2 \3/p; s/^ *([0-9]+) +(\t.*)/\1 \2/p' | sort -u
}

@test "qt-prof --callgrind: callgrind_annotate shows what it does for callgrind" {
	build -O0 -gdwarf-4
	qt-record -o run.qtz ./prog
	qt-prof --callgrind run.qtz >ours
	valgrind -q --tool=callgrind --separate-recs=1 --callgrind-out-file=theirs ./prog
	annotated theirs >want
	[ "$(wc -l <want)" -ge 15 ]
	annotated ours | same_as want
	annotated --inclusive=yes --auto=no ours | grep -v fibonacci |
		same_as <(annotated --inclusive=yes --auto=no theirs | grep -v fibonacci)
}

@test "qt-cov: the counts of gcov, also for the lines that never ran" {
	build -O0 --coverage
	./prog
	gcov --stdout one.c | awk -F : '$1 !~ /-$/ && $3 ~ /^\t/ { print $2 + 0 "\t" $1 + 0 }' >want
	[ "$(wc -l <want)" -ge 12 ]
	grep -q $'\t0$' want
	build -O0
	qt-record -o run.qtz ./prog
	qt-cov run.qtz >rows
	cut -f 1 rows | uniq | expect "$PWD/one.c" "$PWD/two.c"
	tsv_awk 'NR == FNR { wanted[$1]; next } $1 ~ /one\.c$/ && $2 in wanted { print $2, $3 }' want rows | same_as want
	qt-cov -t 1: -e 'pr*' run.qtz | same_as rows

	qt-cov --lcov run.qtz >info
	sed -n 's/^DA://p' info | tr , '\t' | same_as <(cut -f 2,3 rows)
	grep ^FNDA info | expect FNDA:5,helper FNDA:1973,fibonacci FNDA:5,by_tail FNDA:0,never FNDA:1,main \
		FNDA:3,helper FNDA:1,second

	exits 0 qt-cov -P run.qtz
	said
	grep -Eq '^ *##### +[0-9]+ \s+puts\("never"\);$' out
	grep -Eq '^ *1973 +[0-9.]+% +[0-9]+ \s+if \(n < 2\)$' out
	rm one.c
	touch -d tomorrow two.c
	exits 0 qt-cov -P run.qtz
	said 'one.c: the source cannot be read' 'two.c: changed since the recording'
	refuses 'no code ran in the binaries' qt-cov -e other run.qtz
}

@test "qt-cov: a program without lines is refused" {
	build -O0 -g0
	qt-record -o run.qtz ./prog
	exits 2 qt-cov run.qtz
	grep -q 'built with -g' err
}

@test "qt-prof and qt-cov: a program that is gone has names but no lines" {
	build -O0
	qt-record -o run.qtz ./prog
	rm prog
	qt-prof -f symbol,calls,line run.qtz | grep ^fibonacci | expect 'fibonacci 1973 ?'
	qt-prof --callgrind run.qtz | grep -c ' fibonacci$' | expect 1
	exits 2 qt-cov run.qtz
	grep -q 'prog: No such file' err
}

@test "stored counts give the sums of a replay, and no calls" {
	build -O2
	qt-record -o run.qtz ./prog
	qt-record -c -o counts.qtz ./prog
	qt-insn -f addr,cycles,count run.qtz | awk_sum 1 >want
	qt-insn -s -f addr,cycles,count run.qtz | sort | same_as want
	qt-bb -f bb,insns,cycles,count -a 1: run.qtz | awk_sum 1 >want
	qt-bb -s -f bb,insns,cycles,count -a 1: run.qtz | sort | same_as want
	qt-cov counts.qtz | same_as <(qt-cov -t 1: run.qtz)
	qt-prof counts.qtz | grep /prog | sort | same_as <(qt-prof run.qtz | tsv_awk '/\/prog/ { $2 = $3 = "?"; print }' | sort)
	refuses 'only counts' qt-prof --calls counts.qtz
}
