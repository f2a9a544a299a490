# What the tools cost on a tiny input.
# shellcheck shell=bash disable=SC2154 # run.sh sets the variables

bench_start() {
	local many='for i in {1..1000}; do' tiny=$work/scenarios
	zstd -dc tests/data/scenarios.tar.zst | tar -x -C "$work"
	echo '1000 runs on a tiny input'
	compare 'cat' "$many cat /dev/null; done" \
		qt-bb "$many qt-bb $tiny/basic/trace; done" \
		'qt-bb -s' "$many qt-bb -s $tiny/basic/trace; done" \
		'qt-bb, repeat-1024' "$many qt-bb $tiny/repeat-1024/trace; done" \
		'qt-bb, long-times' "$many qt-bb $tiny/long-times/trace; done" \
		qt-pid "$many qt-pid $tiny/basic/trace; done" \
		qt-exc "$many qt-exc $tiny/exc-cut/trace; done" \
		qt-sym "$many qt-sym -r $tiny/root -K $tiny/vmlinux $tiny/basic/trace <<<$'33\t1\t0x8094'; done" \
		tally "$many tally <<<a; done"
}
