#!/usr/bin/env bats
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"

minios() {
	qt-stack -r "$MINIOS/root" -K "$MINIOS/vmlinux" "$@" "${trace:-$MINIOS/trace}"
}

scenario() {
	qt-stack -r "$SCENARIOS/root" -K "$SCENARIOS/vmlinux" "${@:2}" "$SCENARIOS/$1/trace"
}

# The true stacks of a sample, as stretches of the blocks that meet an awk condition.
expected_stretches() {
	paste <(expected "$1" blocks | cut -f 1,2,4,7) <(expected "$1" stacks | cut -f 3) | tsv_awk '
		function end() { if (stack != "") print time, pid, "0x" address, cycles, stack; stack = "" }
		!('"${2:-1}"') { end(); next }
		$2 != pid || $5 != stack { end(); time = $1; pid = $2; address = $3; cycles = 0; stack = $5 }
		{ cycles += $4 }
		END { end() }'
}

# Play events back into time, pid and stack, failing at one that does not fit its thread.
replay() {
	tsv_awk '
		function show() { if (stack != "") print time, pid, stack }
		$1 != time || $2 != pid { show() }
		$1 < time || $5 != depth[$2] - ($4 == "exit") { exit 1 }
		$4 == "enter" { name[$2, $5] = $6; stacks[$2, ++depth[$2]] = ($5 ? stacks[$2, $5] ";" : "") $6 }
		$4 == "exit" && name[$2, --depth[$2]] != $6 { exit 1 }
		{ time = $1; pid = $2; stack = stacks[pid, depth[pid]] }
		END { for (pid in depth) if (depth[pid] != 0) exit 1 }'
}

@test "qt-stack: the true stack of every block of minios and of a deep recursion" {
	expected_stretches "$MINIOS" >want
	for trace in $(forms "$MINIOS"); do minios | same_as want; done
	[ "$(wc -l <want)" = 71890 ]
	scenario deep-recursion | same_as <(expected_stretches "$SCENARIOS/deep-recursion")
}

@test "qt-stack: -s gives the folded stacks, and the same totals for qt-sym" {
	minios -s -f stack,cycles | sort | same_as <(expected "$MINIOS" folded | sort)
	expected "$MINIOS" profile | tsv_awk '{ print $2, $3 }' | awk_sum 1 >want
	minios -sH | name_rows "$MINIOS" | tally -o -k symbol -w cycles | same_as want
}

@test "qt-stack: -t, -p and -a select blocks, and leave their stacks whole" {
	minios -t 300000:900000 -p 4,7,14 -a 9000:c0000000 | same_as <(expected_stretches "$MINIOS" \
		'$1 >= 300000 && $1 < 900000 && $2 ~ /^(4|7|14)$/ && $3 "" >= "00009000" && $3 "" < "c0000000"')
}

@test "qt-stack: in every scenario the cycles are those of the blocks" {
	for sample in $(dirname "$SCENARIOS"/*/trace); do
		echo "$sample"
		scenario "${sample##*/}" -f pid,cycles | tally -o -k 1 -w 2 |
			same_or_empty <(expected "$sample" blocks | cut -f 2,7 | awk_sum 1)
	done
}

@test "qt-stack: --events play back into the true stacks" {
	expected_stretches "$MINIOS" '$1 >= 300000 && $1 < 900000' |
		tsv_awk '$5 != last[$2] { print $1, $2, last[$2] = $5 }' >want
	minios --events -t 300000:900000 | replay | same_as want
}

@test "qt-stack: --events with -a, -f and -s, and at the end of a thread" {
	scenario deep-recursion --events -t :40 -a :c0000000 -f time,pid,event,depth,symbol,tgid |
		expect '33 1 exit 0 schedule 1' '33 1 enter 0 recurse 1' '37 1 enter 1 recurse 1'
	scenario deep-recursion --events -s -f event,symbol | grep recurse | sort |
		expect 'enter recurse 600' 'exit recurse 600'
	expected_stretches "$MINIOS" '$2 == 3' | tail -n 1 | tsv_awk '{ print $1 + $4, 3, "-", "exit", 0 }' >want
	minios --events | tsv_awk '$2 == 3' | tail -n 1 | cut -f 1-5 | same_as want
}

@test "qt-stack: Java frames stand under the native code and the interrupts that they cause" {
	run='dvmInterpret;java.lang.Thread.run()V'
	create='com.example.Demo.onCreate(Landroid/os/Bundle\x3b)V'
	scenario dalvik-basic -t 49: -f time,stack | expect "49 $run" "56 $run;$create" \
		"63 $run;$create;java.lang.String.length()I" "70 $run;$create" \
		"77 $run;$create;dvmPlatformInvoke" "93 $run;$create;memcpy" \
		"109 $run;$create;com.example.Demo\$1.run()V" "116 $run;$create" "130 $run" '137 dvmInterpret'
	scenario dalvik-threads -t 56: -p 1 -f stack | expect "dvmInterpret;$create;(vector_start)" \
		"dvmInterpret;$create;schedule" "dvmInterpret;$create" dvmInterpret
}

@test "qt-stack: methods without a dexlist, cut methods and no methods" {
	copy_trace dalvik-basic
	rm t/qtrace.dexlist
	options=(-r "$SCENARIOS/root" -t 49:50 -f stack t)
	exits 0 qt-stack "${options[@]}" && said 'no qtrace.dexlist'
	grep -x 'dvmInterpret;\[system@framework@.*classes.dex\]' out
	: >t/qtrace.method
	exits 1 qt-stack "${options[@]}" && said 'methods are unknown'
	expect dvmInterpret <out
	rm t/qtrace.method
	qt-stack "${options[@]}" | expect dvmInterpret
}

@test "qt-stack: with no symbols at all, every stack has its true depth" {
	depths() { tsv_awk '{ print $1, $2, split($NF, frames, ";") }' | uniq -f 1; }
	mkdir root
	exits 0 qt-stack -r root "$MINIOS/trace"
	depths <out | same_as <(expected "$MINIOS" stacks | depths)
	grep -q $'\t\\[alpha\\];\\[alpha\\];\\[alpha\\];\\[libwork.so\\];?$' out
	cycles=$(expected "$MINIOS" profile | tsv_awk '$1 ~ /libwork/ { sum += $3 } END { print sum }')
	grep "libwork.so: No such file.*; no symbol for $cycles of 1594236 cycles" err
}

@test "qt-stack: a file that is not the code that ran lends no names" {
	cp -R "$MINIOS/root" .
	cp root/system/bin/{alpha,beta}
	exits 0 qt-stack -r root -K "$MINIOS/vmlinux" -s -f stack -p 4 -t 80000: "$MINIOS/trace"
	said 'beta: is not the code that ran'
	grep -q '\[beta\]' out
	run ! grep ';a_' out
}

@test "qt-stack: shards of an archive add up" {
	qt-pack "$MINIOS/trace" >t.qtz
	for shard in 1 2 3; do trace=- minios -s -f stack,cycles --shard "$shard/3" <t.qtz; done |
		awk_sum 1 | same_as <(expected "$MINIOS" folded | sort)
}

@test "qt-stack: -m and --mark" {
	scenario dalvik-threads --mark -t 61:62 -f stack | grep '^dvmInterpret;[^;]*V;schedule_\[k\]$'
	scenario elf-symbols -m -f stack | grep ';_ZN7android6Parcel5writeEPKvj$'
	scenario elf-symbols -f stack | grep ';android::Parcel::write('
}

@test "qt-stack: after a cut, stacks are true or unknown, and no cycle is lost" {
	expected_stretches "$MINIOS" | cut -f 1,2,5 >right
	for stream in exc pid static bb; do
		rm -rf t && cp -R "$MINIOS/trace" t
		truncate -s $(($(wc -c <"t/qtrace.$stream") / 2)) "t/qtrace.$stream"
		trace=t exits 1 minios
		said "qtrace.$stream: byte"
		tsv_awk '$4 != "?" && $5 != "?" { print $1, $2, $5 }' out >known
		[ "$(wc -l <known)" -gt 1000 ]
		head -n "$(wc -l <known)" right | same_as known
		tail -n 1 out | grep -q '?'
		cut -f 4 out | awk '{ sum += $1 } END { print sum }' |
			expect "$(qt-bb -f cycles t | awk '{ sum += $1 } END { print sum }')"
	done
	rm t/qtrace.exc
	refuses 'qtrace.exc: No such file' qt-stack t
}

@test "qt-stack: how blocks end, in each instruction set" {
	"$BUILD/tests/unit/flow"
}

@test "qt-stack: --depth and --fold reshape the stacks, and keep their cycles" {
	set -- -s -f stack,cycles -r "$MINIOS/root" -K "$MINIOS/vmlinux" "$MINIOS/trace"
	qt-stack "$@" >whole
	sed -E 's/^(([^;]*;){2}[^;]*);[^\t]*/\1/' whole | awk_sum 1 >want
	qt-stack --depth 3 "$@" | sort | same_as want
	tsv_awk '{ count = split($1, frames, ";"); depth = 0
		for (i = 1; i <= count; i++) {
			for (j = 1; j <= depth && (kept[j] != frames[i] || frames[i] == "?"); j++) continue
			kept[depth = j] = frames[i]
		}
		$1 = kept[1]
		for (j = 2; j <= depth; j++) $1 = $1 ";" kept[j]
		print }' whole | awk_sum 1 >want
	[ "$(wc -l <want)" -lt "$(wc -l <whole)" ]
	qt-stack --fold "$@" | sort | same_as want
}
