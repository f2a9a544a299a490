# Hold v8cat against the expected tables of a sample log. An argument is a log, plain or compressed.

# A sample's table of some kind, without its heading. Fails if there is none.
v8_table() {
	local table=${1%.log*}
	table=${table%-compressed}.$2.tsv
	[ -e "$table" ] || table+=.zst
	zstd -dcfq "$table" | tail -n +2
}

v8_has_table() {
	compgen -G "${1%.log*}.$2.tsv*" >/dev/null
}

# v8cat's sums without native symbols, whatever this machine has at the logged paths.
v8_sums() {
	mkdir -p empty
	v8cat -r empty -sf "$@" 2>warnings
	! grep -v 'No such file.*no symbol for\|fits no library\|code is not in the log' warnings >&2
}

v8_totals() {
	v8_table "$1" totals | tsv_awk -v group="$2" '$1 == group && $3 > 0 { sub(/^[0-9]+ /, "", $2); print $2, $3 }' | sort
}

check_v8_totals() {
	v8_sums state "$1" | sort | same_as <(v8_totals "$1" state)
	[[ $1 == *-nolibs.log ]] || v8_sums category "$1" | sort | same_as <(v8_totals "$1" category)
	v8_sums object,raw "$1" | tsv_awk '{ print $1 == "-" ? $2 : $1, $3 }' | awk_sum 1 |
		same_as <(v8_table "$1" self |
			tsv_awk '{
				gsub(/[o\047]/, "", $4)
				if ($3 ~ /^(JS|LazyCompile|Function|Script|Eval)$/ && $5 ~ /^ |^$/ && !unlabelled) $5 = "<anonymous>" $5
				print $2 == "unknown" ? "?" : $2 == "lib" ? $5 : $3 ": " $4 $5, $1
			}' unlabelled="$(grep -c 'v8-20[01]' <<<"$1")" | awk_sum 1)
}

# The table has V8's labels and whole paths, which are turned into symbols here.
check_v8_stacks() {
	v8_sums stack --no-inline "$1" | sed 's/ wasm-module-[0-9]*//g' | awk_sum 1 | same_as <(v8_table "$1" stacks | tsv_awk '
		function symbol(label,    type) {
			if (!match(label, /^[A-Za-z_]+: /))
				return label ~ /^[[?]/ ? label : "[" substr(label, match(label, /[^\/]*$/)) "]"
			type = substr(label, 1, RLENGTH - 2)
			label = substr(label, RLENGTH + 1)
			if (type ~ /^(JS|LazyCompile|Function|Script|Eval)$/) {
				sub(/^(o?[*+]\047?|[~^])/, "", label)
				if (label ~ /^ |^$/) label = "(anonymous)" label
			}
			sub(/^"/, "\\x22", label)
			gsub(/;/, "\\x3b", label)
			return label == "" ? type : label
		}
		{ stack = symbol($2); for (i = 3; i <= NF; i++) stack = stack ";" symbol($i); print stack, $1 }' | awk_sum 1)
}

# Start a log of Node 20 with these records.
v8_log() {
	printf '%s\n' v8-version,11,3,244,8,-node.38,0 heap-capacity,1 "$@"
}

# Standard input must be these rows, with | for their tabs.
expect_fields() {
	diff <(printf '%s\n' "$@" | tr '|' '\t') -
}
