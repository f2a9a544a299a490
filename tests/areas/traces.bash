# The sample traces, and the tools that read their blocks, events and exceptions.
# shellcheck disable=SC2154 # the variables come from bats and common.bash

# Each trace gets a plain, a compressed and a post-processed copy.
unpack_traces() {
	local sample file

	export SCENARIOS=$BATS_SUITE_TMPDIR/scenarios MINIOS=$BATS_SUITE_TMPDIR/minios
	zstd -dc "$DATA/scenarios.tar.zst" | tar -x -C "$BATS_SUITE_TMPDIR"
	cp -R "$DATA/minios" "$MINIOS"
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

stage_traces() {
	ln -s "$MINIOS"/{trace,root,vmlinux} .
}

use_qt-bb() { qt-bb "$@" "$MINIOS/trace"; }
use_qt-exc() { qt-exc "$@" "$MINIOS/trace"; }
use_qt-pid() { qt-pid "$@" "$MINIOS/trace"; }
use_qt-sym() { name_rows "$MINIOS" -l "$@"; }
use_tally() { tally "$@" "$MINIOS/expected/exc.tsv"; }
