# Small inputs for calltree, flame, stackcat and timeline.
# shellcheck disable=SC2154 # the variables come from bats and common.bash

unpack_draw() {
	export DRAW=$BATS_SUITE_TMPDIR/draw
	mkdir "$DRAW"
	printf '%s\n' 'main;parse;lex 30' 'main;parse;parse;lex 20' 'main;parse 10' 'main;emit;write 35' 'main 5' >"$DRAW/stacks"
	printf '%s\n' 'main;parse;lex 10' 'main;parse 10' 'main;emit;write 35' 'main;emit;pack 15' 'main 5' >"$DRAW/new-stacks"
	printf '%s\t%s\t%s\t%s\n' time pid event symbol 0 1 enter main 9 1 exit main >"$DRAW/events"
	printf 'prog  4100   100.00%d000:     250000 cpu-clock: \n\t%16x %s+0x10 (/opt/prog)\n\t            1140 main+0x10 (/opt/prog)\n\n' \
		1 4400 lex 2 4400 lex 3 4500 emit >"$DRAW/perf.txt"
}

stage_draw() {
	ln -s "$DRAW"/* .
}

use_calltree() { calltree "$@" "$DRAW/stacks"; }
use_flame() { flame "$@" "$DRAW/stacks"; }
use_stackcat() { stackcat "$@" "$DRAW/perf.txt"; }
use_timeline() { timeline "$@" "$DRAW/events"; }
