#!/usr/bin/env bats
# Other people's maps and names, from $CORPUS.
# shellcheck source=../helpers/common.bash
source "$BATS_TEST_DIRNAME/../helpers/common.bash"
# shellcheck source=../helpers/maps.bash
source "$BATS_TEST_DIRNAME/../helpers/maps.bash"

setup() {
	use_corpus maps
	PUBLIC=$CORPUS_PART/public
}

@test "corpus: every public map's lookups" {
	count=0
	for table in "$PUBLIC"/*.lookups.tsv*; do
		map=$(compgen -G "${table%.lookups.*}.*" | grep -v '\.tsv')
		echo "$map"
		wrong_lookups "$map" "$table" | expect
		wrong_excerpts "$map" "$table" | expect
		count=$((count + 1))
	done
	[ "$count" = 16 ]
}

@test "corpus: Breakpad's lines and inlined calls are those of the binary" {
	wrong_frames "$PUBLIC/bp-linux-inlines.sym" "$PUBLIC/bp-linux-inlines.frames.tsv" | expect
}

@test "corpus: the lookups and totals of armlink, IAR and TI" {
	count=0
	for table in "$CORPUS_PART"/firmware/public/*.lookups.tsv; do
		name=${table%.lookups.tsv}
		echo "$name"
		tail -n +2 "$table" | cut -f 1 | mapsym -f raw,offset "$name.map.zst" | same_as <(tail -n +2 "$table")
		totals "$name.map.zst" | tr '\t' '\n' | same_as <(tail -n +2 "$name.totals.tsv" | cut -f 2)
		count=$((count + 1))
	done
	[ "$count" = 8 ]
	totals "$PUBLIC/other-armlink.map.zst" | expect '25244 7896'
}

@test "corpus: one program has the same totals from GNU ld and from LLD" {
	totals "$PUBLIC/gnu-mips.map.zst" | same_as <(totals "$PUBLIC/lld-mips.map.zst")
}

@test "corpus: Itanium and Rust names" {
	zstd -dc "$CORPUS_PART/itanium-rust-names.tsv.zst" | tail -n +2 | tsv_awk '$2 != "!"' >names
	tsv_awk '{ printf "%08x 00000001 T %s\n", NR, $1 }' names >list
	mapsym -l -f symbol list | sed 's/\\\\/\\/g' | same_as <(cut -f 2 names)
}
