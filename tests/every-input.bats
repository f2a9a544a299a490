#!/usr/bin/env bats
# The promises about input that all tools share, for each kind of input in one table.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"

# Each line is a form, a file, and a command that takes the file last. In these forms a cut
#   binary   always shows, and the rows that come are right
#   lines    shows unless it is at the end of a line, and the rows that come are right
#   summary  shows likewise, and changes the rows
#   rows     cannot be told from a last row without its newline
inputs() {
	cat <<-EOF
		binary $ARCHIVES/exc-cut.qtz qt-bb
		binary $ARCHIVES/exc-cut.qtz qt-exc
		binary $ARCHIVES/exc-cut.qtz qt-insn
		binary $ARCHIVES/exc-cut.qtz qt-stack -f time,pid,addr
		binary $ARCHIVES/pid-records.qtz qt-pid
		binary $ARCHIVES/mem-deltas.qtz qt-mem
		binary $ARCHIVES/dalvik-basic.qtz qt-method
		summary $ARCHIVES/exc-cut.qtz qt-info
		binary $ARCHIVES/pid-records.qtz qt-sym -l -r $SCENARIOS/root
		summary $ARCHIVES/pid-records.qtz qt-prof -r $SCENARIOS/root
		binary $MAPS/elf/full.so mapsym -l
		lines $MAPS/own/gnuld-x64.map mapsym -l -f start,raw
		lines $MAPS/own/lldlink-x64.map mapsym -l -f start,raw
		lines $V8/node/node12-mix.log v8cat -f time,addr,state,type,file
		lines $V8/node/node12-mix.log v8log code
		binary $MAPS/elf/full.so mapsize
		summary $V8/overhead/report-small.txt v8cat
		binary $COUNTERS/hsperfdata/jdk17-g1.hsperf counters
		binary $COUNTERS/statstable/name64-multi.stats counters
		lines $HEAP/maps/node.maps heapmap
		rows $MINIOS/expected/exc.tsv tally -k 2
		rows $DRAW/stacks calltree
		rows $DRAW/stacks flame
		rows $DRAW/perf.txt stackcat
		rows $DRAW/events timeline
	EOF
}

setup_file() {
	export ARCHIVES=$BATS_FILE_TMPDIR
	for scenario in exc-cut pid-records mem-deltas dalvik-basic; do
		qt-pack "$SCENARIOS/$scenario/trace" >"$ARCHIVES/$scenario.qtz"
	done
}

# Call a check for each line of the table, with form, file and command set, and the rows in "whole".
each_input() {
	local words
	while read -r form file words <&4; do
		read -ra command <<<"$words"
		echo "$words $file"
		exits 0 "${command[@]}" "$file"
		mv out whole
		[ -s whole ]
		"$1"
	done 4< <(inputs)
}

# The command must fail on a file with status 1 or 2, and say why.
fails_on() {
	local status=0
	timeout 20 "${command[@]}" "$1" >out 2>err || status=$?
	[[ $status == [12] && -s err ]] || { echo "status $status on $1" && cat err && return 1; }
}

# Each row must be one of the whole file's, with some fields perhaps unknown.
rows_are_right() {
	tsv_awk 'NR == FNR { exact[$0]; whole[++count] = $0; next }
		$0 in exact { next }
		{
			for (row = 1; row <= count; row++) {
				if (split(whole[row], field) != NF) continue
				for (i = 1; i <= NF && ($i == "?" || $i "" == field[i] ""); i++) continue
				if (i > NF) next
			}
			print "wrong: " $0
			exit 1
		}' whole out
}

@test "every input: the table has each tool that reads one file" {
	# These take a core, a directory, a pair of files, a program and debug files; their own tests cover them.
	inputs | awk '{ print $3 } END { print "corestack\nqt-pack\nheapobj\nqt-record\nqt-cov" }' | sort -u | same_as <(tools | sort)
}

check_forms() {
	zstd -qf -o packed "$file"
	"${command[@]}" packed | same_as whole
	"${command[@]}" <(cat "$file") | same_as whole
	"${command[@]}" <(cat packed) | same_as whole
}

@test "every input: compressed equals plain equals piped" {
	each_input check_forms
}

check_cuts() {
	local size ninth
	size=$(wc -c <"$file")
	zstd -c "$file" | head -c -5 >part
	fails_on part
	[ "$form" != rows ] || return 0
	for ninth in 1 3 5 7 8; do
		head -c $((size * ninth / 9)) "$file" >part
		if [ "$form" != binary ] && [ "$(tail -c 1 part | wc -l)" = 1 ]; then continue; fi
		# The end of a file may be of no use to the tool.
		if "${command[@]}" part >out 2>err; then same_as whole <out; else fails_on part; fi
		[ "$form" = summary ] || rows_are_right
	done
}

@test "every input: a cut gives only right rows, and a failure where it shows" {
	each_input check_cuts
}

check_strangers() {
	local other
	for other in empty picture missing folder; do
		[[ $form != rows || $other != empty ]] || continue
		fails_on "$other"
		said "^${command[0]}: .*$other"
	done
}

@test "every input: an empty, foreign, missing or unreadable file gets one line" {
	: >empty
	printf '\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1\x08\0\0\0\0' >picture
	mkdir folder
	each_input check_strangers
}

# Each of the tools after the first two words must refuse the file with that advice.
sent_on() {
	local tool
	for tool in "${@:3}"; do
		refuses "^$tool: $1: $2" "$tool" "$1" </dev/null
	done
}

@test "every input: a file of another tool's kind gets that tool's name" {
	printf '\177ELF\1\2\1\0\0\0\0\0\0\0\0\0\0\4\0\10' >core
	sent_on core 'is a core file; heapmap' qt-bb mapsym v8cat counters tally
	sent_on "$SCENARIOS/basic/trace" 'is a trace; qt-bb' mapsym v8log counters heapobj flame
	sent_on "$V8/node/node12-mix.log" 'is a V8 log; v8cat' qt-bb mapsym counters heapmap flame
	sent_on "$COUNTERS/hsperfdata/jdk17-g1.hsperf" 'is a counter file' qt-bb mapsym v8cat heapmap tally
	sent_on "$MAPS/own/gnuld-x64.map" 'is a linker map; mapsym' qt-bb v8cat counters heapmap
	sent_on "$MAPS/own/lldlink-x64.map" 'is a linker map; mapsym' qt-bb v8cat heapmap calltree stackcat
	printf -- '---------- Begin address map ----------\nblocks 3\n' >dump
	sent_on dump 'is a libgcj dump; heapmap' qt-bb mapsym v8cat counters calltree
	sent_on "$TOP/man/flame.svg" 'is XML' flame
	head -n 3 "$MAPS/own/gnuld-x64.map" >part
	sent_on part 'is no linker map' mapsym
}

check_lies() {
	local offset status
	[ "$form" = binary ] || return 0
	for ((offset = 8; offset < 64; offset += 4)); do
		cp "$file" lie
		chmod u+w lie
		printf '\xf0\xff\xff\x7f' | dd of=lie bs=1 seek=$offset conv=notrunc status=none
		status=0
		(
			[ -n "${SANITIZED:-}" ] || ulimit -v 1000000
			exec timeout 20 "${command[@]}" lie >out 2>err
		) || status=$?
		[[ $status == [012] && $(<err) != *memory* ]] || { echo "status $status at $offset" && cat err && return 1; }
	done
}

@test "every input: a count or length that lies takes no gigabyte and no time" {
	each_input check_lies
}
