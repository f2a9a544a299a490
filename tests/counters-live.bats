#!/usr/bin/env bats
# counters -w, in a tmux server of each test's own.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/counters.bash
source "$BATS_TEST_DIRNAME/helpers/counters.bash"

screen() {
	tmux -u -f /dev/null -S "$BATS_TEST_TMPDIR/tmux" "$@"
}

teardown() {
	screen kill-server 2>/dev/null || true
}

shows() {
	screen capture-pane -p >picture
	grep -qE -- "$1" picture
}

# Press keys, and wait for a pattern on the screen.
press() {
	screen send-keys "${@:2}"
	eventually shows "$1" || { cat picture && false; }
}

# Type the command into a shell, which notes the terminal's modes before and after.
watch_counters() {
	command -v tmux >/dev/null || skip 'tmux is not installed'
	cat >script <<-EOF
		trap : INT QUIT
		stty -g >before
		sh -c 'echo \$\$ >pid && exec "\$0" "\$@"' '$BUILD/bin/counters' -w -i 0.2 $*
		echo "status \$?" && stty -g >after && echo ended
	EOF
	screen kill-server 2>/dev/null || true
	eventually screen new-session -d -x 100 -y 12 'bash script; sleep 1000'
	eventually shows 'q quit'
}

is_restored() {
	eventually shows '^ended'
	shows "status $1"
	cmp before after
	[ "$(screen display-message -p '#{alternate_on} #{cursor_flag} #{wrap_flag}')" = '0 1 1' ]
}

@test "counters -w: values with units, scrolling, the filter and resizing" {
	watch_counters "$JVM"
	shows '^sun.rt._sync_Inflations +3 events'
	press '^2-11 of 187' Down
	press '^12-21 of 187' NPage
	press '^178-187 of 187' End
	press '^1-1 of 1 +/N.1.SPACE.0.U_' / N.1.SPACE.0.Ux BSpace
	shows '^sun.gc.generation.1.space.0.used +2.04 MiB' # jstat has 2093.9 KiB
	press '^sun.gc.collector.0.time +(59|60)\.[0-9] ms' C-u r.0.time Enter
	press '^1-10 of 187' Escape
	screen resize-window -x 50 -y 20
	eventually shows '^1-18 of 187'
	shows '^NAME +VALUE$'
	screen send-keys q
	is_restored 0
}

@test "counters -w: a rate and a sparkline, and names that cannot act on the terminal" {
	edited "$D8" && poke f 25 '\x1b[2J\0'
	watch_counters f
	shows '^\\x1b\[2J +7340032'
	press '^0 changing' c
	poke f $((16 + 76)) "$(le32 500)"
	eventually shows '^c:V8.CodeStubs +500 count +0 /s +(▁)*█▁'
}

@test "counters -w: a number of samples that wraps still rises" {
	edited "$COUNTERS/v8/v8-11.3.counters" $((16 + 76)) 2147483647
	watch_counters -c f
	poke f $((16 + 76)) "$(le32 2147483650)"
	eventually shows 'MicroSeconds .* (▁)*█▁'
}

@test "counters -w: quitting gives the status of the last sample" {
	watch_counters "$COUNTERS/partial/hsperf-cut.hsperf"
	screen send-keys q
	is_restored 1
}

@test "counters -w: Ctrl-Z gives the terminal back, and fg takes it again" {
	command -v tmux >/dev/null || skip 'tmux is not installed'
	screen new-session -d -x 100 -y 12 'bash --norc'
	press 'q quit' "'$BUILD/bin/counters' -w '$D8'" Enter
	press Stopped C-z
	press '^42$' 'echo $((6 * 7))' Enter
	press 'q quit' fg Enter
	press '^42$' q
}

@test "counters -w: the terminal is restored after signals, and the last picture stays at an exit" {
	for signal in INT TERM HUP; do
		watch_counters "$D8"
		kill -"$signal" "$(<pid)"
		is_restored $((128 + $(kill -l "$signal")))
	done
	edited "$PMA"
	watch_counters -e "'*UsedPct'" f
	poke f 32 '\x03'
	is_restored 0
	shows 'UsedPct +[0-9]+ n=[0-9]'
}
