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

@test "corpus: the maps of armlink and IAR are refused by name" {
	refuses armlink mapsym "$PUBLIC/other-armlink.map.zst" 0x1
	refuses IAR mapsym "$PUBLIC/other-iar.map" 0x1
}

@test "corpus: Itanium and Rust names" {
	zstd -dc "$CORPUS_PART/itanium-rust-names.tsv.zst" | tail -n +2 | tsv_awk '$2 != "!"' >names
	tsv_awk '{ printf "%08x 00000001 T %s\n", NR, $1 }' names >list
	mapsym -l -f symbol list | sed 's/\\\\/\\/g' | same_as <(cut -f 2 names)
}
