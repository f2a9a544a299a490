# The sample counter files, and counters.
# shellcheck disable=SC2154 # the variables come from bats and common.bash

unpack_counters() {
	export COUNTERS=$BATS_SUITE_TMPDIR/counters
	zstd -dc "$DATA/counters.tar.zst" | tar -x -C "$BATS_SUITE_TMPDIR"
	# The program with which counters(1) imitates jstat -gc.
	sed -n '/^# gc.awk/,/^\.Ed/p' "$TESTS/../man/counters.1" | sed '$d' >"$COUNTERS/gc.awk"
}

stage_counters() {
	ln -s "$COUNTERS/hsperfdata/jdk17-g1.hsperf" jvm.hsperf
	ln -s "$COUNTERS/v8/d8-2.0.4.counters" d8.counters
	ln -s "$COUNTERS/statstable/name64-multi.stats" chrome.stats
	ln -s "$COUNTERS/pma/browser.pma" BrowserMetrics.pma
	ln -s "$COUNTERS/gc.awk" gc.awk
}

use_counters() { counters "$@" "$COUNTERS/hsperfdata/jdk17-strings.hsperf"; }
