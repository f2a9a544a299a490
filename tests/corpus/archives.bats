#!/usr/bin/env bats
# Archives of the real recordings, from $CORPUS.
# shellcheck source=../helpers/common.bash
source "$BATS_TEST_DIRNAME/../helpers/common.bash"
# shellcheck source=../helpers/archives.bash
source "$BATS_TEST_DIRNAME/../helpers/archives.bash"
# shellcheck source=../helpers/emulator.bash
source "$BATS_TEST_DIRNAME/../helpers/emulator.bash"

@test "corpus: recordings come back byte for byte, and their archives read alike" {
	for trace in small gaps nonames killed killed-early; do
		mkdir "$trace"
		zstd -dq --output-dir-flat "$trace" "$E/$trace"/qtrace.*.zst
		[ "$trace" != small ] || cp "$E/small/dexlist/qtrace.dexlist" small
		[ "$trace" != gaps ] || zstd -dqf --output-dir-flat gaps "$E/gaps/post/qtrace.static.zst"
		round_trip "$trace"
		if [[ $trace == killed* ]]; then
			for reader in qt-{bb,exc,pid,info}; do reads_alike "$reader" "$trace" t.qtz; done
		else
			all_read_alike "$trace" t.qtz
		fi
	done
}

@test "corpus: large packs into 6.4 MB, and its windows and sums are right" {
	[ -z "${SANITIZED:-}" ] || skip 'too slow under the sanitizers'
	qt-pack "$E/large" >t.qtz
	[ "$(wc -c <t.qtz)" -le 6400000 ]
	qt-bb -s -f pid,cycles,count,insns t.qtz | sort -n | same_as <(table large by-pid | sort -n)
	reads_alike qt-bb "$E/large" t.qtz -t 300000000:301000000
}
