# The tools that read a trace's instructions, accesses and methods, on the samples of traces.bash.
# shellcheck disable=SC2154 # the variables come from traces.bash

stage_streams() {
	ln -s "$SCENARIOS/dalvik-basic/trace" dalvik
}

use_qt-info() { qt-info "$@" "$MINIOS/trace"; }
use_qt-insn() { qt-insn "$@" "$SCENARIOS/repeat/trace"; }
use_qt-mem() { qt-mem "$@" "$SCENARIOS/mem-deltas/trace"; }
use_qt-method() { qt-method "$@" "$SCENARIOS/dalvik-basic/trace"; }
