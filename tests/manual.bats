#!/usr/bin/env bats
# The examples in the manual and the README are run, where trace, root and vmlinux are minios,
# and the maps are samples.
# shellcheck source=helpers/common.bash
source "$BATS_TEST_DIRNAME/helpers/common.bash"

run_examples() {
	local count=0 example
	ln -s "$MINIOS"/{trace,root,vmlinux} .
	ln -s "$MAPS/own/lldlink-x64.map" app.map
	ln -s "$MAPS/own/gnuld-thumb.map" firmware.map
	ln -s "$MAPS/own/gnuld-x64.map" old.map
	ln -s "$MAPS/own/gold-x64.map" new.map
	ln -s "$MAPS/elf/full.so" libapp.so
	echo 'HardFault: pc=0x08000708 lr=0x080003a5' >fault.log
	while IFS= read -r example; do
		echo "$example"
		exits 0 bash -o pipefail -c "$example" </dev/null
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
	grep -F '%' "$TOP/README.md" | grep -e █ -e symbol | same_as out
}
