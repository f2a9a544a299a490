#!/usr/bin/env bats
# The examples in the manual and the README are run, on samples under the names that they use.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"
# shellcheck source=helpers/areas.bash
source "$BATS_TEST_DIRNAME/helpers/areas.bash"

run_examples() {
	local count=0 example
	each_area stage
	while IFS= read -r example; do
		echo "$example"
		exits 0 bash -o pipefail -c "$example" </dev/null
		# The system's own programs and libraries may be stripped.
		sed -i '/stripped, and .* missing; no symbol for/d' err
		said
		[[ -s out || $example == *'>'* ]]
		count=$((count + 1))
	done
	[ "$count" -ge "$1" ]
}

# The lines that start with "$ ", with those that a final pipe continues.
commands() {
	sed -e ':more' -e '/^\$ .*|$/ { N; s/\n */ /; b more; }' "$@" | sed -n 's/^\$ //p'
}

@test "manual: every example runs and prints something" {
	commands "$TOP"/man/*.[17] | sed 's/\\e/\\/g' | run_examples 20
}

@test "manual: so does the example in each --help" {
	for tool in $(tools); do "$tool" --help | sed -n '/^example:/ { n; p; }'; done | run_examples 6
}

@test "README: the profile that it shows is the one that its command prints" {
	commands "$TOP/README.md" | run_examples 1
	# The costs depend on the compiler and the C library.
	calls() { awk '$NF == "symbol" || $NF == "fibonacci" { print $3, $NF }' "$1"; }
	calls out | same_as <(calls "$TOP/README.md")
}
