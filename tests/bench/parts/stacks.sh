# qt-stack. The original stack_dump gives up on this recording, so the peer is the flat profile.
# shellcheck shell=bash disable=SC2154 # run.sh and traces.sh set the variables

bench_stacks() {
	local stacks='qt-stack -r $E/root -K $E/kernel/System.map.zst' peer

	unpack_large_trace || return 0

	original profile_trace 12.8
	compare "${peer[@]}" \
		'qt-stack -s -f stack,cycles' "$stacks -s -f stack,cycles \$work/large" \
		'the same, from .zst' "$stacks -s -f stack,cycles \$E/large" \
		'the same, with no symbols' 'qt-stack -r $work -s -f stack,cycles $work/large' \
		'the same, into flame' "$stacks -s -f stack,cycles \$work/large | flame" \
		'qt-stack -s' "$stacks -s \$work/large" \
		'qt-stack' "$stacks \$work/large" \
		'qt-stack, the first half' "$stacks -t :410000000 \$work/large" \
		'qt-stack --events' "$stacks --events \$work/large" \
		'qt-stack --events -s' "$stacks --events -s -f event,symbol \$work/large"
}
