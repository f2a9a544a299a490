# The tools that infer call stacks and costs, on the samples of traces.bash and a recording.
# shellcheck disable=SC2154 # the variables come from traces.bash

use_qt-stack() { qt-stack -t :100000 -r "$MINIOS/root" -K "$MINIOS/vmlinux" "$@" "$MINIOS/trace"; }
use_qt-prof() { qt-prof -t :100000 -r "$MINIOS/root" -K "$MINIOS/vmlinux" "$@" "$MINIOS/trace"; }

use_qt-cov() {
	[ -e work.qtz ] || qt-record -o work.qtz "$WORK" >/dev/null
	qt-cov "$@" work.qtz
}
