#!/usr/bin/env bats
# Dumps of JVMs and a snapshot of V8 from $CORPUS, against jcmd, Eclipse MAT and DevTools.
# shellcheck source=../helpers/common.bash
source "$BATS_TEST_DIRNAME/../helpers/common.bash"

@test "corpus: every class as in jcmd's histogram, and retained sizes as in MAT" {
	use_corpus heap/hprof
	for dump in "$CORPUS_PART"/{jdk17,jdk25-compact}; do
		heapobj -s -f class,count,size "$dump.hprof.zst" | grep -v $'^java.lang.Class\t' | sort |
			same_as <(grep -v $'^java.lang.Class\t' "$dump.classes.tsv" | sort)
		cut -f 1,2 "$dump.retained.tsv" | sort >want
		heapobj -f class,retained "$dump.hprof.zst" | sort | join -t $'\t' - <(cut -f 1 want) | same_as want
	done
}

@test "corpus: every node's dominator and every class's retained size as in DevTools" {
	use_corpus v8/json
	sample=$CORPUS_PART/small
	heapobj -f addr,kind,class,size,retained,dominator "$sample.heapsnapshot.zst" |
		same_as <(zstd -dc "$sample.objects.tsv.zst" | sed 1d)
	heapobj -s -f class,size,class_retained "$sample.heapsnapshot.zst" | tsv_awk '$2 > 0' | sort |
		same_as <(sed 1d "$sample.classes.tsv" | cut -f 1,4,5 | awk_sum 1)
}
