# What the tests of calltree, flame and timeline share.
# shellcheck disable=SC2154 # the variables come from bats and common.bash

lines() {
	printf '%s\n' "$@"
}

# Standard input must be the given rows, in which a bar stands for a tab.
expect_fields() {
	diff <(lines "$@" | tr '|' '\t') -
}

# Many stacks with recursion, shared beginnings and names that start alike.
random_stacks() {
	awk -v stacks=2000 -v names=40 -v depth=12 -v tail= -f "$TOP/tests/bench/stacks.awk"
}


