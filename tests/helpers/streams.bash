# What the tests of a trace's streams share.
# shellcheck disable=SC2154 # the variables come from bats and common.bash

# Standard input must be a sample's expected table. The long ones of minios are kept as digests.
is_table() {
	if [ "$1" = "$MINIOS" ]; then
		sha256sum | cut -c 1-64 | expect "$(expected "$1" digests | tsv_awk -v table="$2" '$1 == table { print $2 }')"
	else
		same_or_empty <(expected "$1" "$2")
	fi
}

# Append a column of a sample's expected blocks to rows that start with a time: that of the last
# block to start no later than the time minus a lag.
with_block_column() {
	tsv_awk -v column="$2" -v lag="${3:-0}" '
		NR == FNR { start[NR] = $1; value[NR] = $column; blocks = NR; next }
		{ while (at < blocks && start[at + 1] <= $1 - lag) at++; print $0, value[at] }' <(expected "$1" blocks) -
}

# Each row of out must be the same row of a file, with some fields perhaps unknown.
right_or_unknown() {
	tsv_awk 'NR == FNR { whole[NR] = $0; next }
		split(whole[FNR], field) != NF { print "extra: " $0; exit 1 }
		{ for (i = 1; i <= NF; i++) if ($i != "?" && $i "" != field[i] "") { print "wrong: " $0; exit 1 } }' "$1" out
}

# Arguments: scenario, stream, step in bytes, command.
check_every_cut() {
	local whole=$SCENARIOS/$1/trace file=qtrace.$2 step=$3 size
	copy_trace "$1"
	shift 3
	"$@" t >want
	size=$(wc -c <"$whole/$file")
	for ((length = 0; length < size; length += step)); do
		echo "$file cut to $length bytes"
		head -c "$length" "$whole/$file" >"t/$file"
		exits 1 "$@" t
		said "t(/|: )$file: "
		right_or_unknown want
	done
}
