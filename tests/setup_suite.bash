# Unpack the test data once, with a plain, a compressed and a post-processed copy of each trace.

setup_suite() {
	local data sample file
	data=$(dirname "${BASH_SOURCE[0]}")/data

	export SCENARIOS=$BATS_SUITE_TMPDIR/scenarios MINIOS=$BATS_SUITE_TMPDIR/minios
	zstd -dc "$data/scenarios.tar.zst" | tar -x -C "$BATS_SUITE_TMPDIR"
	export MAPS=$BATS_SUITE_TMPDIR/maps
	zstd -dc "$data/maps.tar.zst" | tar -x -C "$BATS_SUITE_TMPDIR"
	cp -R "$data/minios" "$MINIOS"
	chmod -R u+w "$MINIOS"
	find "$SCENARIOS" "$MINIOS" -name '*.zst' -exec zstd -dq --rm {} +

	for sample in "$SCENARIOS"/*/ "$MINIOS"; do
		[ -d "$sample/trace" ] || continue
		cp -R "$sample/trace" "$sample/packed"
		zstd -q --rm "$sample"/packed/qtrace.*
		[ -d "$sample/post" ] || continue
		for file in "$sample"/trace/qtrace.*; do
			[ -e "$sample/post/${file##*/}" ] || cp "$file" "$sample/post"
		done
	done
}
