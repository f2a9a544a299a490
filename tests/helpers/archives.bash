# What the tests of archives share.
# shellcheck disable=SC2154 # common.bash and the areas set the variables

# Each way of reading a trace that gives rows in order of time, without the trace.
DECODERS=('qt-bb -f +isa,tgid,recnum,method' 'qt-exc -f +recnum,bb_time,stored_pc' qt-pid
	'qt-insn -f +method' qt-mem qt-method qt-stack)
# And the others.
LISTERS=('qt-pid -l' 'qt-pid --maps' 'qt-insn -l' qt-info)

# Run a command line that is given as one word, and print the digest of its rows and its status.
outcome() {
	local status=0
	# shellcheck disable=SC2086
	$1 "${@:2}" 2>/dev/null | cksum || status=$?
	echo "status $status"
}

# The two traces, with any options that follow, must be the same to a reader.
reads_alike() {
	[ "$(outcome "$1" "$2" "${@:4}")" != "$(outcome true)" ] || { echo "$*: no rows" && return 1; }
	reads_alike_or_empty "$@"
}

reads_alike_or_empty() {
	[ "$(outcome "$1" "$2" "${@:4}")" = "$(outcome "$1" "$3" "${@:4}")" ] ||
		{ echo "$1 ${*:4}: $3 differs from $2" && return 1; }
}

all_read_alike() {
	local reader
	reads_alike qt-info "$@"
	for reader in "${DECODERS[@]}" "${LISTERS[@]}"; do reads_alike_or_empty "$reader" "$@"; done
}

# Pack a trace as t.qtz, with its messages in err, and restore it. That must give the plain trace $2.
round_trip() {
	qt-pack "$1" >t.qtz 2>err
	rm -rf back
	qt-pack -x back t.qtz 2>&1 | expect
	diff -r "${2:-$1}" back
}

# Print a file with the byte at an offset changed.
with_changed_byte() {
	head -c "$2" "$1"
	head -c "$(($2 + 1))" "$1" | tail -c 1 | tr '\000-\377' '\001-\377\000'
	tail -c "+$(($2 + 2))" "$1"
}

# The rows in "out" must be the first of those in a file.
starts() {
	cmp -n "$(wc -c <out)" out "$1"
}
