# The tool that infers call stacks, on the samples of traces.bash.
# shellcheck disable=SC2154 # the variables come from traces.bash

use_qt-stack() { qt-stack -t :100000 -r "$MINIOS/root" -K "$MINIOS/vmlinux" "$@" "$MINIOS/trace"; }
