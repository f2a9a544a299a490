# counters, on a JVM of the benchmark's own and on the sample files. HSPERF is apangin/hsperf.
# shellcheck shell=bash disable=SC2154 # run.sh sets the variables

bench_counters() {
	local many='for i in {1..1000}; do' samples=$work/counters
	zstd -dc tests/data/counters.tar.zst | tar -x -C "$work"
	zstd -qk "$samples/pma/browser.pma"

	echo '1000 readings of a file'
	ROUNDS=$(((ROUNDS + 1) / 2)) compare cat "$many cat /dev/null; done" \
		hsperfdata "$many counters $samples/hsperfdata/jdk17-g1.hsperf; done" \
		'hsperfdata, from a pipe' "$many cat $samples/hsperfdata/jdk17-g1.hsperf | counters; done" \
		V8 "$many counters $samples/v8/v8-11.3.counters; done" \
		'StatsTable, 3000 x 32' "$many counters $samples/statstable/name64-full.stats; done" \
		'StatsTable, --threads' "$many counters --threads $samples/statstable/name64-full.stats; done" \
		'.pma, 1422 histograms' "$many counters $samples/pma/browser.pma; done" \
		'.pma, --buckets' "$many counters --buckets $samples/pma/browser.pma; done" \
		'.pma.zst' "$many counters $samples/pma/browser.pma.zst; done"

	command -v jstat >/dev/null || { echo 'No JDK to take a JVM from.' && return; }
	coproc java -Xmx64m tests/helpers/Churn.java
	local input=${COPROC[1]} jvm
	read -r _ jvm <&"${COPROC[0]}"
	bench_jvm "$jvm"
	exec {input}>&-
}

bench_jvm() {
	local few='for i in {1..30}; do' many='for i in {1..1000}; do' peer=()
	local jstat="jstat -J-Djstat.showUnsupported=true -name '.*' $1"

	echo '30 readings of a JVM'
	compare jstat "$few $jstat; done" counters "$few counters $1; done"

	[ -z "${HSPERF:-}" ] || peer=(hsperf "$many '$HSPERF' $1; done")
	echo '1000 readings of a JVM'
	compare "${peer[@]}" counters "$many counters $1; done" \
		'counters, by its path' "$many counters /tmp/hsperfdata_$(id -un)/$1; done"

	echo '4000 samples, 1 ms apart: see the CPU time, less that of one sample'
	ROUNDS=$(((ROUNDS + 1) / 2)) compare jstat "$jstat 1ms 4000" \
		'jstat, one sample' "$jstat" \
		counters "counters -i 1ms -n 4000 $1" \
		'counters, only one of them' "counters -e sun.os.hrt.ticks -i 1ms -n 4000 $1" \
		'counters -c' "counters -c -i 1ms -n 4000 $1" \
		'counters -z' "counters -z -i 1ms -n 4000 $1"
}
