# What every test file loads.
# shellcheck disable=SC2034,SC2154 # the variables are shared with bats and the tests

bats_require_minimum_version 1.5.0

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=${BUILD:-$TOP/build}
PATH=$BUILD/bin:$BUILD/tests/helpers:$PATH
CPU_LEVELS=(portable avx2 avx512)
export LC_ALL=C
# The sanitizers' own status would be 1, which the tools use for damaged input.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99

setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
}

tools() {
	basename -s .c "$TOP"/cmd/*
}

# Print each argument as a row, with tabs for its spaces.
rows() {
	printf '%s\n' "$@" | tr ' ' '\t'
}

tsv_awk() {
	awk -F '\t' -v OFS='\t' "$@"
}

# Standard input must be the given rows.
# shellcheck disable=SC2120
expect() {
	if [ $# = 0 ]; then diff /dev/null -; else diff <(rows "$@") -; fi
}

# Standard input must equal a file, which must not be empty: two commands that print nothing would
# agree. Only the start of a long difference is shown.
same_as() {
	local reference
	reference=$(mktemp -p "$BATS_TEST_TMPDIR/..")
	cat "$1" >"$reference"
	[ -s "$reference" ] || { echo 'same_as: the reference is empty' && return 1; }
	same_or_empty "$reference" && rm "$reference"
}

# For a loop over samples, of which some rightly give no rows.
same_or_empty() {
	diff "$1" - | head -n 20
}

# Run a command into the files out and err, and check its status.
exits() {
	local wanted=$1 got=0
	shift
	"$@" >out 2>err || got=$?
	[ "$got" = "$wanted" ] || { echo "$*: status $got, not $wanted" && cat err && return 1; }
}

# The last command's messages must be as many as the patterns, and match them in order.
said() {
	local line patterns=("$@") i=0
	[ "$(wc -l <err)" = $# ] || { echo "expected $# messages:" && cat err && return 1; }
	while IFS= read -r line; do
		[[ $line =~ ${patterns[i]} ]] || { echo "no '${patterns[i]}' in: $line" && return 1; }
		i=$((i + 1))
	done <err
}

# The command must print nothing, and fail with status 2 and one message that matches.
refuses() {
	local pattern=$1
	shift
	exits 2 "$@" && said "$pattern" && expect <out
}

samples() {
	dirname "$SCENARIOS"/*/trace "$MINIOS/trace"
}

# The raw, compressed and post-processed forms of a sample's trace.
forms() {
	local form
	for form in trace packed post; do
		[ ! -d "$1/$form" ] || echo "$1/$form"
	done
}

# A sample's expected table without its heading. A table that has no rows has no file.
expected() {
	[ ! -e "$1/expected/$2.tsv" ] || tail -n +2 "$1/expected/$2.tsv"
}

# qt-sym with the right symbols for a sample.
name_rows() {
	local sample=$1 home=$SCENARIOS
	shift
	[ "$sample" != "$MINIOS" ] || home=$MINIOS
	qt-sym -r "$home/root" -K "$home/vmlinux" "$@" "$sample/trace"
}

# Start the trace "t" as a copy of a scenario.
copy_trace() {
	rm -rf t
	cp -R "$SCENARIOS/$1/trace" t
}

# Sum the columns after the first $1 with awk, as the tools' sums are checked against it.
awk_sum() {
	tsv_awk -v keys="$1" '
		{ key = $1; for (i = 2; i <= keys; i++) key = key OFS $i }
		{ seen[key]; for (i = keys + 1; i <= NF; i++) sum[key, i] += $i; fields = NF }
		END {
			for (key in seen) {
				printf "%s", key
				for (i = keys + 1; i <= fields; i++) printf "\t%.0f", sum[key, i]
				print ""
			}
		}' | sort
}

# In place of setup: find a folder of the corpus, as CORPUS_PART, or skip the test.
use_corpus() {
	CORPUS_PART=$(cd "$TOP" && realpath -m "${CORPUS:-../shared/samples}")/$1
	[ -d "$CORPUS_PART" ] || skip "there is no $CORPUS_PART; set CORPUS"
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
}
