# What the tools cost on a tiny input.
# shellcheck shell=bash disable=SC2154 # run.sh sets the variables

bench_start() {
	local many='for i in {1..1000}; do' tiny=$work/scenarios
	zstd -dc tests/data/{scenarios,heap}.tar.zst | tar -xi -C "$work"
	qt-pack "$tiny/basic/trace" >"$work/basic.qtz"
	qt-stack -H --events -r "$tiny/root" -K "$tiny/vmlinux" "$tiny/basic/trace" >"$work/calls"
	echo '1000 runs on a tiny input'
	compare 'cat' "$many cat /dev/null; done" \
		qt-bb "$many qt-bb $tiny/basic/trace; done" \
		'qt-bb -s' "$many qt-bb -s $tiny/basic/trace; done" \
		'qt-bb, repeat-1024' "$many qt-bb $tiny/repeat-1024/trace; done" \
		'qt-bb, long-times' "$many qt-bb $tiny/long-times/trace; done" \
		'qt-bb, an archive' "$many qt-bb $work/basic.qtz; done" \
		qt-pid "$many qt-pid $tiny/basic/trace; done" \
		qt-exc "$many qt-exc $tiny/exc-cut/trace; done" \
		qt-sym "$many qt-sym -r $tiny/root -K $tiny/vmlinux $tiny/basic/trace <<<$'33\t1\t0x8094'; done" \
		'qt-insn -f +asm' "$many qt-insn -f +asm $tiny/basic/trace; done" \
		qt-mem "$many qt-mem $tiny/mem-deltas/trace; done" \
		qt-method "$many qt-method $tiny/dalvik-basic/trace; done" \
		qt-stack "$many qt-stack -r $tiny/root -K $tiny/vmlinux $tiny/basic/trace; done" \
		qt-info "$many qt-info $tiny/basic/trace; done" \
		qt-pack "$many qt-pack $tiny/basic/trace; done" \
		heapmap "$many heapmap $work/heap/maps/node.maps; done" \
		heapobj "$many heapobj -r $work/heap/gcj/le64/root $work/heap/gcj/le64/dump001; done" \
		calltree "$many calltree <<<'a;b 1'; done" \
		flame "$many flame <<<'a;b 1'; done" \
		timeline "$many timeline $work/calls; done" \
		tally "$many tally <<<a; done"
}
