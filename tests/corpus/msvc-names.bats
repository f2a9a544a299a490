#!/usr/bin/env bats
# Real decorated names, from $CORPUS. The third column of their table is the qualified name.
# shellcheck source=../helpers/common.bash
source "$BATS_TEST_DIRNAME/../helpers/common.bash"

setup() {
	NAMES=$(cd "$TOP" && realpath -m "${CORPUS:-../shared/samples}")/maps/msvc-names.tsv.zst
	[ -f "$NAMES" ] || skip "no $NAMES; set CORPUS"
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
}

@test "corpus: every MSVC name gives its qualified name" {
	zstd -dc "$NAMES" | tail -n +2 >table
	[ -s table ]
	cut -f 1 table | undecorate | same_as <(cut -f 3 table)
}
