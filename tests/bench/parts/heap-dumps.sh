# heapobj on a JVM dump, a V8 snapshot and a dense mesh. HPROF_SLURP is the command of a peer. The
# others are given in md5sums, which stand in for them.
# shellcheck shell=bash disable=SC2154 # run.sh sets the variables

bench_hprof() {
	local dump=$work/big.hprof pid peer=()
	javac -d "$work" "$CORPUS/heap/hprof/Big.java"
	coproc exec java -Xmx2g -cp "$work" Big
	pid=$COPROC_PID
	read -r <&"${COPROC[0]}"
	jcmd "$pid" GC.heap_dump "$dump" >/dev/null
	{ kill "$pid" && wait "$pid"; } 2>/dev/null || true
	gzip -1k "$dump"
	[ -z "${HPROF_SLURP:-}" ] || peer=(hprof-slurp "$HPROF_SLURP '$dump'")

	echo 'A JVM dump of 10 M objects (hprof-slurp takes 0.43 md5sums, and MAT with retained sizes 40)'
	compare "${peer[@]}" md5sum "md5sum '$dump'" \
		'bytes per class' "heapobj -s '$dump'" \
		'the same, from gzip' "heapobj -s '$dump.gz'" \
		'each object' "heapobj '$dump'" \
		'with retained sizes' "heapobj -f +dominator,retained '$dump'" \
		'retained per class' "heapobj -s -f +class_retained '$dump'"
	rm "$dump" "$dump.gz" "$work"/Big*.class
}

bench_snapshot() {
	local dump=$work/big.heapsnapshot
	node --max-old-space-size=6000 tests/bench/customers.js "$dump"

	echo "A V8 snapshot of 3 M nodes (DevTools' engine takes 31 md5sums)"
	compare md5sum "md5sum '$dump'" \
		'bytes per class' "heapobj -s '$dump'" \
		'with retained sizes' "heapobj -f +dominator,retained '$dump'" \
		'with text' "heapobj -f +text '$dump'"
	rm "$dump"
}

bench_mesh() {
	local pid
	cc -O1 -o "$work/mesh" tests/programs/mesh.c
	start_until_stopped ./mesh
	gcore -o "$work/core" "$pid" >/dev/null 2>&1
	end_stopped

	echo 'A core with 2 M allocations, each of which points to 8 others at random'
	compare md5sum "md5sum '$work/core.$pid'" \
		'with leaks' "heapobj -f +reachable '$work/core.$pid'" \
		'with retained sizes' "heapobj -f +dominator,retained '$work/core.$pid'"
	rm "$work/mesh" "$work/core.$pid"
}

bench_heap-dumps() {
	if [ -d "$CORPUS/heap/hprof" ]; then bench_hprof; else echo "No $CORPUS/heap/hprof; set CORPUS."; fi
	bench_snapshot
	bench_mesh
}
