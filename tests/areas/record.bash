# Programs to record, and qt-record.
# shellcheck disable=SC2154 # the variables come from bats and areas.bash

# The compiler for x86_64, aarch64 or arm.
cc_for() {
	case $1 in
	"$(uname -m)") echo gcc ;;
	arm) echo arm-linux-gnueabihf-gcc ;;
	*) echo "$1-linux-gnu-gcc" ;;
	esac
}

unpack_record() {
	export WORK=$BATS_SUITE_TMPDIR/work
	cc -O1 -g -o "$WORK" "$TESTS/programs/work.c" -pthread -ldl
}

stage_record() {
	ln -s "$WORK" prog
}

use_qt-record() { qt-record -o /dev/stdout "$@" true; }
