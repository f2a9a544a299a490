# The emulator's real recordings in the corpus. Their expected tables have no heading, and bare hex.
# shellcheck disable=SC2154 # common.bash sets the variable

setup() {
	use_corpus qtrace/emulator
	E=$CORPUS_PART
}

table() {
	zstd -dcf "$E/$1/expected/$2".tsv*
}

total() {
	table "$1" totals | tsv_awk -v key="$2" '$1 == key { print $2 }'
}
