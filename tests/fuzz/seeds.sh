#!/bin/bash
# seeds.sh TARGET DIRECTORY: make a target's first inputs, from tests/data, in DIRECTORY/seeds, and
# the other files that its commands name in DIRECTORY. The tools come from PATH.
set -euo pipefail
TESTS=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "$2/seeds" "$2/data"
cd "$2"

unpack() {
	zstd -dc "$TESTS/data/$1.tar.zst" | tar -x -C data
}

# Standard input is one more seed.
seed() {
	local file
	file=$(mktemp seeds/XXXXXX)
	cat >"$file"
	mv "$file" "seeds/$(cksum <"$file" | cut -d ' ' -f 1)"
}

# The files of a target that has several, of which some may be missing.
divided() {
	cat "$1"
	for file in "${@:2}"; do
		printf '\n--8<--\n'
		[ ! -e "$file" ] || cat "$file"
	done
}

# Of a long text, a few lines of each shape do.
sample_lines() {
	LC_ALL=C awk '{ shape = substr($0, 1, 40); gsub(/[0-9a-fA-F]+/, "", shape) }
		NR < 12 || (seen[substr(shape, 1, 12)]++ < 4 && size < 6000) { print; size += length }' "$1"
}

stage_scenarios() {
	unpack scenarios
	ln -sfn data/scenarios/{root,vmlinux,fork-clone/trace} .
}

seed_trace() {
	stage_scenarios
	for trace in data/scenarios/*/trace; do
		divided "$trace"/qtrace.{bb,static,insn,exc,pid,method,load,store,dexlist} | seed
	done
}

seed_qtz() {
	stage_scenarios
	for trace in data/scenarios/*/trace; do qt-pack "$trace" | seed; done
	pack-finely data/scenarios/repeat-1024/trace | seed
	cc -O1 -nostdlib -static -o loop "$TESTS/programs/loop-$(uname -m).s"
	qt-record -M -o loop.qtz ./loop || [ $? = 7 ]
	seed <loop.qtz
}

seed_symbols() {
	unpack maps
	mkdir -p root
	cp data/maps/{elf/*.{so,debug},own/{gnuld-thumb.elf,lldlink-*.{map,exe},ld64*.map},proc/liblld-linked.so,synthetic/*.map} seeds
	for map in data/maps/{own/*.map,text/*.{txt,map}}; do sample_lines "$map" | seed; done
	cp data/maps/own/{gnuld-thumb,gold-x64,lldmap-x64}.map "$TESTS"/{fuzz/seeds/symbols,data/firmware}/* seeds
	echo 'volatile int v; static void g(void) { v++; } void f(void) { g(); }' >f.c
	cc -O2 -g -c f.c -o seeds/object.o
	cc -O2 -gdwarf-4 -gz -fPIC -shared -nostdlib -Wl,-Ttext=0x1110 f.c -o seeds/compressed.so
}

seed_msvc() {
	unpack maps
	grep -oh '?[^ ]*@[^ ]*' data/maps/own/lldlink-*.map "$TESTS/msvc-names.bats" | sort -u | split -l 1 -a 3 - seeds/
}

seed_v8() {
	unpack v8
	mkdir -p root
	node --prof --log-deopt --log-ic --log-maps --log-function-events --log-source-code \
		--no-logfile-per-isolate --logfile=data/v8/node/fresh.log --allow-natives-syntax "$TESTS/helpers/workload.js" >/dev/null
	for log in data/v8/*/*.log; do sample_lines "$log" | seed; done
	awk -F , 'length < 300 && seen[$1]++ < 3' data/v8/node/fresh.log | seed
	node --cpu-prof --cpu-prof-dir=seeds --heap-prof --heap-prof-dir=seeds -e 'Array(1e6).fill(0).map(String)'
	printf '%s\n' v8-version,14,6,1,1,0 'code-creation,JS,13,1,0x10,9,f a.js:1:11,0x1,*' \
		'script-source,1,a.js,function f(){}\n//# sourceMappingURL=data:\x2C{"sources":["b"]\x2C"names":["g"]\x2C"mappings":"SAAAA;A"}' \
		code-source-info,0x10,1,10,14,C0O10C2O12I0,F0O11,S0x1 tick,0x14,1,0,0x0,0 | seed
	cp data/v8/overhead/report-{code0,small,unnamed}.txt seeds
}

seed_counters() {
	unpack counters
	cp data/counters/{hsperfdata/{jdk17-overflow,synthetic-bigendian}.hsperf,partial/{pma,v8}-*,v8/*.counters} seeds
	cp data/counters/statstable/{name32-multi,name64-edge,synthetic-wide2}.stats seeds
}

seed_gcj() {
	unpack heap
	ln -sfn data/heap/gcj/le32/root .
	for dump in data/heap/gcj/{synthetic/{big3,high,overlap},le32/dump001,blocks-only/dump002}; do
		divided "$dump"{,.bytes} | seed
	done
}

seed_core() {
	cc -O1 -o small-heap "$TESTS/programs/small-heap.c"
	gdb -nx -batch -iex 'set debuginfod enabled off' -ex 'set exec-wrapper env -i prlimit --stack=32768' \
		-ex run -ex 'gcore seeds/core' ./small-heap >/dev/null 2>&1
}

seed_hprof() {
	node "$TESTS/helpers/tiny-hprof.js" 4 | seed
	node "$TESTS/helpers/tiny-hprof.js" 8 | seed
}

seed_snapshot() {
	seed <"$TESTS/data/tiny.heapsnapshot"
}

seed_maps() {
	unpack heap
	unpack maps
	mkdir -p root
	cp data/maps/proc/app root
	echo '00400000-00403000 r-xp 00000000 08:01 12 /app' >data/app.maps
	for maps in data/app.maps data/heap/maps/*maps data/maps/proc/maps.txt; do
		divided <(sed -nE '1,9s/^([0-9a-f]+)000-.*/0x\1110/p' "$maps") <(head -n 52 "$maps") | seed
	done
}

seed_rows() {
	stage_scenarios
	zstd -dc "$TESTS/data/server.folded.zst" | sed -n 1,12p | seed
	printf '%s\n' 'main;parse;lex 30' 'main;parse;parse;lex 2.5' 'main 5' 'pc=0xc0008004' | seed
	printf 'a 7/8 [001] 1.000001: 30 cycles: \n\t%16x f+0x1 (/p)\n  a.c:1\n\n' 16 32 | seed
	printf '%s\n' '@[' '    f+16' ', a]: 12' | seed
	printf '%s\n' '  key' "              a\`f+0x1" '               7' | seed
	qt-stack -Hs -r root -K vmlinux trace | seed
	qt-stack -H --events -r root -K vmlinux trace | seed
	qt-bb -H trace | tee rows | seed
	qt-bb trace | seed
	qt-pid -H trace | seed
	{ printf '\357\273\277' && sed 's/\t/,/g; s/$/\r/' rows; } | seed
	sed -E 's/[^\t]+/"&"/g' rows | seed
	zstd -c rows | seed
}

"seed_$1"
