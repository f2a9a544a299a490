#!/usr/bin/env bats
# counters -i, on files that the tests change under it. They wait for rows, never for a time.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/counters.bash
source "$BATS_TEST_DIRNAME/helpers/counters.bash"

# Offsets in $D8, of its second entry and its first free one, and in $TABLE, of its first cell.
STUBS=$((16 + 76))
FREE=$((16 + 48 * 76))
CELLS=$((16 + 32 * 40 + 300 * 32))

@test "counters -i: every sample has every row, in any order of columns" {
	counters "$JVM" >one
	counters -H -i 100us -n 4 "$JVM" >out
	head -n 1 out | expect 'time name value unit delta'
	tail -n +2 out | cut -f 2-4 | same_as <(cat one one one one)
	tsv_awk 'NR > 1 && $5 != ($1 == 0 || $4 == "string" ? "-" : 0)' out | expect
	tail -n +2 out | cut -f 1 | uniq | awk '$1 < 100 * (NR - 1) { exit 1 } END { exit NR != 4 }'

	before=$(date +%s%6N)
	counters -i .001 -n 3 -f name,epoch,value,time "$JVM" >out
	cut -f 1,3 out | same_as <(cat one one one | cut -f 1,2)
	tsv_awk -v from="$before" -v to="$(date +%s%6N)" '$2 < from || $2 > to' out | expect
	[ "$(cut -f 2,4 out | uniq | wc -l)" = 3 ]
}

@test "counters -i: a long delay brings no burst of samples" {
	start_sampling -i 0.01 -e '*.CodeStubs' -f time "$D8"
	stop_process "$pid"
	sleep 0.3
	taken=$(wc -l <out)
	kill -CONT "$pid"
	has_more() { [ "$(wc -l <out)" -gt $((taken + 25)) ]; }
	eventually has_more
	# Making up for the delay would bring all of them within a moment.
	sed -n "$((taken + 2))p; $((taken + 25))p" out | paste -s | awk '{ exit $2 - $1 < 100000 }'
}

@test "counters -i: deltas between real snapshots of one JVM" {
	series=$COUNTERS/hsperfdata/jdk17-series
	tsv_awk 'NR == FNR { old[$1] = $5; next }
		$5 != old[$1] { print $1, $2 == "string" ? "-" : sprintf("%.0f", $5 - old[$1]) }' \
		"$series"-{1,2}.expected.tsv >want
	cp "$series-1.hsperf" f && cp "$series-2.hsperf" next
	start_sampling -c -f name,delta f
	mv next f
	await_row "$(tail -n 1 want)"
	tail -n +"$(wc -l <"$series-1.expected.tsv")" out | same_as want
	said
}

@test "counters -i: deltas wrap at 32 bits, in each cell" {
	edited "$D8" "$STUBS" 2147483640
	start_sampling -e '*.CodeStubs' -f value,delta f
	await_row '2147483640 0'
	poke f "$STUBS" "$(le32 2147483650)"
	await_row '-2147483646 0'
	uniq out | expect '2147483640 -' '2147483640 0' '-2147483646 10' '-2147483646 0'
	kill "$pid"

	big=$(le32 2000000000) bigger=$(le32 4000000000)
	edited "$TABLE" && poke f "$CELLS" "$big$big$big"
	start_sampling -c -f delta f
	poke f "$CELLS" "$bigger$bigger$bigger"
	await_row 6000000000
}

@test "counters -i: a later counter waits until its name is whole" {
	edited "$D8"
	start_sampling -f name,value,delta -e '*.CodeStubs,c:N*' f
	poke f 12 "$(le32 49)"
	poke f "$STUBS" "$(le32 120)"
	await_row 'c:V8.CodeStubs 120 1'
	poke f "$FREE" "$(le32 7)"'\0\0\0\0\0c:New'
	await_row 'c:New 7 0'
	grep -v Stubs out | uniq | expect 'c:New 7 -' 'c:New 7 0'
	said
}

@test "counters -i: a name that may be half copied is held for one sample" {
	edited "$D8"
	start_sampling -f time,name,value -e '*.CodeStubs,c:N*' f
	cp f next && poke next 12 "$(le32 49)" && poke next "$STUBS" "$(le32 120)" && poke next $((FREE + 9)) c:New
	stop_process "$pid"
	cat next >f
	kill -CONT "$pid"
	eventually grep -q c:New out
	tsv_awk '$3 == 120 { seen++ } $2 == "c:New" { print (seen > 1); exit }' out | expect 1
}

@test "counters -i: truncation, a restart and a new inode are followed" {
	edited "$D8"
	start_sampling -c -e '*.CodeStubs' -f value,delta f
	: >f
	eventually grep -q 'restarted or cut' err
	cat "$COUNTERS/v8/d8-1.1.9.counters" >f
	await_row '105 -'
	cp "$COUNTERS/v8/d8-1.1.9.counters" next && poke next $((16 + 68)) "$(le32 5)" && mv next f
	await_row '5 -'
	expect '119 -' '105 -' '5 -' <out
}

@test "counters -i: a histogram that shrinks shows a quick restart" {
	edited "$COUNTERS/v8/v8-11.3.counters"
	start_sampling -c -e V8.CompileScriptMicroSeconds -f count,value,delta f
	poke f "$STUBS" "$(le32 3)$(le32 4365)"
	await_row '3 4365 0'
	poke f "$STUBS" "$(le32 1)$(le32 50)"
	await_row '1 50 -'
}

@test "counters -i: a writer that is not ready is waited for" {
	cp "$COUNTERS/partial/hsperf-not-ready.hsperf" f
	start_sampling -c -f source -e '*.CodeStubs,*.hrt.ticks' "$D8" f
	expect "$D8" <out
	poke f 7 '\x01'
	await_row f
	exits 1 counters -i 1ms -n 2 "$COUNTERS/partial/zeros.bin"
	said 'no writer has started'
}

@test "counters -i: a JVM's frequency and start time may come late, but another start is a restart" {
	frequency=$(jvm_value sun.os.hrt.frequency) begin=$(jvm_value sun.rt.createVmBeginTime)
	edited "$JVM" "$frequency" 0 "$begin" 0 $((begin + 4)) 0 "$(jvm_value sun.os.hrt.ticks)" 8 \
		$(($(jvm_value sun.os.hrt.ticks) + 4)) 0
	start_sampling -e '*.hrt.ticks' -f seconds,delta f
	await_row '? 0'
	poke f "$begin" '\x01' && poke f "$frequency" '\x04'
	await_row '2.000000000 0'
	said
	poke f "$begin" '\x02'
	await_row '2.000000000 -'
}

@test "counters -i: cells and buckets come and go" {
	edited "$COUNTERS/statstable/name32-single.stats" "$CELLS" 9
	start_sampling -c --threads -f slot,value,delta f
	poke f "$CELLS" "$(le32 0)$(le32 4)"
	await_row '2 4 4'
	grep -v -- '-$' out | expect '1 0 -9' '2 4 4'
	kill "$pid"

	edited "$PMA"
	record=$(offset_of f '\x69\x92\x79\xc8\xa0\xa6\xe6\x8f')
	start_sampling -c --buckets -f low,delta f
	poke f $((record + 24)) "$(le32 $(($(peek32 f $((record + 24))) + 5)))"
	await_row "$(($(peek32 f $((record + 20))) << 32 >> 32)) 5"
}

@test "counters -i: the end of a segment or a pipe ends the run" {
	edited "$PMA"
	start_sampling -c f
	poke f 32 '\x03'
	ends_with 0
	zstd -qc "$D8" | exits 0 counters -i 1000
	said 'only one sample'
	[ "$(wc -l <out)" = 48 ]
}

@test "counters -i -z: a signal leaves a whole archive, and a kill whole samples" {
	has_samples() { [ "$({ zstd -dc <out 2>/dev/null || true; } | wc -l)" -ge $((3 * 187)) ]; }
	has_whole_samples() { { zstd -dc <out || true; } | tsv_awk 'NF != 5 { exit 1 } END { exit NR == 0 || NR % 187 }'; }
	# Nothing follows the first sample, so only a flush can show it.
	start counters -i 0.3 -z -c "$JVM" >out 2>err
	eventually has_whole_samples
	kill -KILL "$pid"

	# Stopped first, so that the kill cannot land inside a write.
	rm out
	start counters -i 0.001 -z "$JVM" >out 2>err
	eventually has_samples
	stop_process "$pid"
	kill -KILL "$pid"
	has_whole_samples

	rm out
	start counters -i 0.001 -z "$JVM" >out 2>err
	eventually test -s out
	kill -TERM "$pid"
	ends_with 143
	zstd -qt <out
	has_whole_samples
}
