# For the tests of counters: editing its files, and processes that run beside a test.
# shellcheck disable=SC2034,SC2154 # the variables are shared with the tests

D8=$COUNTERS/v8/d8-2.0.4.counters
JVM=$COUNTERS/hsperfdata/jdk17-g1.hsperf
TABLE=$COUNTERS/statstable/name32-multi.stats
PMA=$COUNTERS/pma/utility.pma

# Write bytes, in printf's notation, at an offset of a file, in place and with one call.
poke() {
	printf '%b' "$3" | dd of="$1" bs=4096 seek="$2" oflag=seek_bytes iflag=fullblock conv=notrunc status=none
}

# A number as four bytes for poke.
le32() {
	printf '\\x%02x' $(($1 & 255)) $(($1 >> 8 & 255)) $(($1 >> 16 & 255)) $(($1 >> 24 & 255))
}

peek32() {
	od -An --endian=little -tu4 -j "$2" -N 4 "$1" | tr -d ' '
}

# The offset of the first match of a Perl pattern.
offset_of() {
	grep -obUaP "$2" "$1" | sed -n '1s/:.*//p'
}

# The offset of a counter's value in $JVM.
jvm_value() {
	local entry=$(($(offset_of "$JVM" "\\Q$1\\E") - 20))
	echo $((entry + $(peek32 "$JVM" $((entry + 16)))))
}

# Make the file "f" a sample with some changes: pairs of an offset and a 32-bit number.
edited() {
	cp "$1" f
	shift
	while [ $# -gt 0 ]; do
		poke f "$1" "$(le32 "$2")"
		shift 2
	done
}

# Run a command beside the test, which ends it at the latest. Its pid is in $pid.
start() {
	"$@" <&0 3>&- &
	pid=$!
}

teardown() {
	local child
	for child in $(jobs -p); do
		{ kill -KILL "$child" && wait "$child"; } 2>/dev/null || true
	done
}

# Repeat a command until it succeeds, for at most half a minute.
eventually() {
	local deadline=$((SECONDS + 30))
	until "$@"; do
		((SECONDS < deadline)) || { echo "never: $*" && return 1; }
		sleep 0.01
	done
}

# Sample into the files out and err, often unless -i comes first, and wait for the first row.
start_sampling() {
	[ "$1" = -i ] || set -- -i 0.005 "$@"
	: >out
	start counters "$@" >out 2>err
	eventually test -s out
}

# Wait until the output has this row.
await_row() {
	eventually grep -qxF -- "$(rows "$1")" out
}

# The process $pid must end with this status.
ends_with() {
	local got=0
	wait "$pid" || got=$?
	[ "$got" = "$1" ] || { echo "status $got, not $1" && cat err && return 1; }
}

# Returns once it has stopped.
stop_process() {
	kill -STOP "$1"
	eventually grep -q '^State:.T' "/proc/$1/status"
}
