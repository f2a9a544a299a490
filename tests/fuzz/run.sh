#!/bin/bash
# run.sh TARGET SECONDS [FLAG...]: fuzz a target with the programs in $BUILD. Its corpus grows in
# $BUILD/fuzz/TARGET, where an input that fails is left too.
set -euo pipefail
FUZZ=$(cd "$(dirname "$0")" && pwd)
PATH=$BUILD/bin:$BUILD/tests/helpers:$PATH
home=$BUILD/fuzz/$1

[ -d "$home/corpus" ] || "$FUZZ/seeds.sh" "$1" "$home"
mkdir -p "$home/corpus"
cd "$home"

# A tool that refuses its input leaves its memory to the system. So leaks are left to the replays,
# and the fuzzer starts afresh before they fill its memory.
# One allocation may be a zstd window of 2 GiB, of which only the pages that are written count.
export ASAN_OPTIONS=detect_leaks=0 FUZZ_TARGET=$1
end=$((SECONDS + $2))
while ((left = end - SECONDS, left > 0)); do
	"$BUILD/fuzz/fuzzer" -max_total_time="$left" -runs=40000 -timeout=10 -rss_limit_mb=2560 \
		-malloc_limit_mb=2100 -close_fd_mask=3 -entropic_scale_per_exec_time=1 \
		-print_funcs=0 -print_final_stats=1 "${@:3}" corpus seeds
done
