#!/usr/bin/env bats
# Real decorated names, from $CORPUS. The third column of their table is the qualified name.
# shellcheck source=../helpers/common.bash
source "$BATS_TEST_DIRNAME/../helpers/common.bash"

setup() {
	use_corpus maps
}

@test "corpus: every MSVC name gives its qualified name" {
	zstd -dc "$CORPUS_PART/msvc-names.tsv.zst" | tail -n +2 >table
	[ -s table ]
	cut -f 1 table | undecorate | same_as <(cut -f 3 table)
}
