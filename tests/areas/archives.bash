# Archives of the sample traces.
# shellcheck disable=SC2154 # the variables come from traces.bash

stage_archives() {
	qt-pack "$MINIOS/trace" >trace.qtz
}

use_qt-pack() { qt-pack "$@" "$MINIOS/trace"; }
