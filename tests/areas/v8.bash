# The sample V8 logs, a fresh one from the installed node, and v8cat and v8log.
# shellcheck disable=SC2154 # the variables come from bats and common.bash

unpack_v8() {
	export V8=$BATS_SUITE_TMPDIR/v8
	zstd -dc "$DATA/v8.tar.zst" | tar -x -C "$BATS_SUITE_TMPDIR"
	node --prof --log-deopt --log-ic --log-maps --log-function-events --no-node-snapshot --no-logfile-per-isolate \
		--logfile="$V8/fresh.log" --allow-natives-syntax --no-turbo-inlining "$TESTS/helpers/workload.js"
	node --cpu-prof --cpu-prof-dir="$V8" --cpu-prof-name=fresh.cpuprofile --cpu-prof-interval=100 \
		--heap-prof --heap-prof-dir="$V8" --heap-prof-name=fresh.heapprofile --heap-prof-interval=1024 \
		-e 'function keep() { for (let i = 0; i < 1e5; i++) kept.push({ i }) }; const kept = []; keep()'
}

stage_v8() {
	local name
	for name in v8 old new isolate-1 isolate-2; do ln -s "$V8/fresh.log" "$name.log"; done
	ln -s "$V8/fresh.cpuprofile" app.cpuprofile
	ln -s "$V8/fresh.heapprofile" app.heapprofile
	ln -s "$V8/old/shell.map" .
	ln -s "$V8/old/v8-2008-nolibs.log" shell.log
	ln -s "$V8/overhead/report-all.txt" pin.txt
}

use_v8cat() { v8cat "$@" "$V8/fresh.log"; }
use_v8log() { v8log code "$@" "$V8/fresh.log"; }
