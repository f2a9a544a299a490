# heapobj and heapmap, on the large libgcj dump, a core with 2 M allocations and a process.
# GC_ANALYZE and CHAP are the commands of the peers. Without the first, md5sum stands in for it.
# shellcheck shell=bash disable=SC2154 # run.sh sets the variables

bench_heap_dump() {
	local home=$CORPUS/heap/gcj/large dump=$work/dump001 from
	from="-r '$home/root' '$dump'"
	zstd -qd "$home/dump001.zst" -o "$dump"
	zstd -qd "$home/dump001.bytes.zst" -o "$dump.bytes"

	echo 'A libgcj dump of 2.2 M objects (gc-analyze takes 62 md5sums)'
	[ -z "${GC_ANALYZE:-}" ] || ROUNDS=0 compare gc-analyze "$GC_ANALYZE -d '$home/root' '$dump'"
	compare md5sum "md5sum '$dump' '$dump.bytes'" \
		'bytes per class' "heapobj -H $from | tally -k class -w size" \
		'the same, from .zst' "heapobj -H -r '$home/root' '$home/dump001.zst' | tally -k class -w size" \
		'with retained sizes' "heapobj -f +dominator,retained $from" \
		'with lengths and text' "heapobj -f +length,text $from" \
		'flame graph of owners' "heapobj -f owners,size $from | flame" \
		--refs "heapobj --refs $from" \
		--blocks "heapobj --blocks $from"
	rm "$dump" "$dump.bytes"
}

# Run a command until it has stopped itself, and set pid.
start_until_stopped() {
	(cd "$work" && exec "$@") &
	pid=$!
	until [[ $(<"/proc/$pid/status") =~ State:.[TZ] ]]; do sleep 0.1; done
}

end_stopped() {
	{ kill -KILL "$pid" && wait "$pid"; } 2>/dev/null || true
}

bench_heap_core() {
	local pid peer=(md5sum "md5sum '$work/core'")
	install "$CORPUS/heap/core/x86_64/root/srv/shop/shop" "$work/shop"
	start_until_stopped ./shop 450000 3
	gcore -o "$work/core" "$pid" >/dev/null 2>&1
	mv "$work/core.$pid" "$work/core"
	zstd -q "$work/core"
	[ -z "${CHAP:-}" ] || peer=(chap "echo 'summarize used' | $CHAP '$work/core'" "${peer[@]}")

	echo 'A core with 2 M allocations'
	compare "${peer[@]}" \
		'bytes per class' "heapobj -H '$work/core' | tally -k class -w size" \
		'the same, from .zst' "heapobj -H '$work/core.zst' | tally -k class -w size" \
		'the same, from the process' "heapobj -H $pid | tally -k class -w size" \
		'with leaks' "heapobj -f +reachable '$work/core'" \
		'with retained sizes' "heapobj -f +dominator,retained '$work/core'"
	end_stopped
	rm "$work"/{core,core.zst,objects.tsv}
}

bench_heap_lookups() {
	local node pid kind
	node=$(command -v node) || { echo 'No node to take symbols from.' && return; }
	readelf -h "$node" | grep -w EXEC >/dev/null || { echo 'This node has no fixed address.' && return; }
	start_until_stopped "$node" -e 'process.kill(process.pid, "SIGSTOP")'
	cp "/proc/$pid/maps" "$work/maps"
	end_stopped
	for kind in uniform skewed; do
		make_addresses "$node" "$kind"
		echo "10 M $kind addresses in a saved map of node"
		compare mapsym "mapsym '$node' <\$work/addresses" \
			'heapmap, the same columns' "heapmap -k 1 -f symbol,offset \$work/maps <\$work/addresses" \
			'heapmap, its default columns' "heapmap -k 1 \$work/maps <\$work/addresses"
	done
}

bench_heap_stacks() {
	local pid
	start_until_stopped python3 -c 'import os, threading, time
threading.stack_size(1 << 18)
for _ in range(200): threading.Thread(target=time.sleep, args=(999,)).start()
os.kill(os.getpid(), 19)'
	gcore -o "$work/core" "$pid" >/dev/null 2>&1
	end_stopped
	echo 'The stacks of 200 threads in a core'
	compare eu-stack "eu-stack -n 0 --core '$work/core.$pid' || true" \
		corestack "corestack '$work/core.$pid'"
	rm "$work/core.$pid"
}

bench_heap() {
	if [ -d "$CORPUS/heap" ]; then
		bench_heap_dump
		bench_heap_core
	else
		echo "No heaps in $CORPUS/heap; set CORPUS."
	fi
	bench_heap_lookups
	bench_heap_stacks
}
