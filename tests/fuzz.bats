#!/usr/bin/env bats
# The inputs on which "make fuzz" has found faults, in fuzz/found/TARGET, replayed with the real tools.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"

# In the place of seeds.sh, which is slow: the files that the commands name.
setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
	ln -s "$SCENARIOS"/{root,vmlinux,fork-clone/trace} .
}

@test "fuzz: no tool crashes or hangs on an input that once made one do so" {
	for found in "$TOP"/tests/fuzz/found/*; do
		"$BUILD/tests/fuzz/replay" "${found##*/}" "$found"/* >>statuses
	done
	[ -s statuses ]
	awk '$1 > 2' statuses | expect
}
