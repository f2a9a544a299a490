# Each file in tests/areas tells the tests that cover every tool about some tools and their samples:
#
#   unpack_AREA   puts the samples under BATS_SUITE_TMPDIR, once, and exports where
#   stage_AREA    links the files that the manual's examples name into the current directory
#   use_TOOL      runs a tool on good input, with more options

TESTS=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034 # the areas use it
DATA=$TESTS/data

for area in "$TESTS"/areas/*.bash; do
	# shellcheck source=/dev/null
	source "$area"
done

# Call every function whose name has the given prefix.
each_area() {
	local step
	for step in $(compgen -A function "$1_"); do "$step"; done
}
