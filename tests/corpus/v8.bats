#!/usr/bin/env bats
# v8cat and v8log on logs that hold other people's code.
# shellcheck source=../helpers/common.bash
source "$BATS_TEST_DIRNAME/../helpers/common.bash"
# shellcheck source=../helpers/v8.bash
source "$BATS_TEST_DIRNAME/../helpers/v8.bash"

setup() {
	use_corpus v8
}

logs_with() {
	local log
	for log in "$CORPUS_PART"/{node,public,bench}/*.log*; do
		if v8_has_table "$log" "$1"; then echo "$log"; fi
	done
}

@test "corpus: the states, categories, code and stacks of every log" {
	[ "$(logs_with self | wc -l)" -ge 25 ]
	for log in $(logs_with self); do check_v8_totals "$log"; done
	for log in $(logs_with stacks); do check_v8_stacks "$log"; done
}

@test "corpus: native symbols, and the categories that they refine" {
	maps=()
	while IFS=$'\t' read -r path listing; do
		zstd -dcfq "$CORPUS_PART/symbols/$listing"* >"$listing"
		maps+=(-S "$path=$listing")
	done < <(tail -n +2 "$CORPUS_PART/symbols/segments.tsv" | cut -f 1,2 | uniq)
	[ "$(logs_with native | wc -l)" -ge 9 ]
	for log in $(logs_with native); do
		v8_sums category,object,raw "${maps[@]}" "$log" >sums
		# The table's nm could not demangle one of V8's own names, and so took it for another's.
		v8_sums category,raw,entry "${maps[@]}" "$log" |
			tsv_awk '{ print $1 == "runtime" && $2 ~ /^_ZN2v8/ && $3 !~ /Runtime_|Builtin_/ ? "native" : $1, $4 }' |
			awk_sum 1 | same_as <(v8_totals "$log" category_with_symbols)
		v8_table "$log" native >want
		# Aliases share an address, so each name must be listed at the one that is expected.
		cut -f 2- sums | grep -v '^[-?]' | awk_sum 2 >got
		for ((i = 1; i < ${#maps[@]}; i += 2)); do
			grep -qF "${maps[i]%=*}" want || continue
			check_native "${maps[i]%=*}" "${maps[i]#*=}"
		done
	done
}

check_native() {
	tsv_awk -v path="$1" '$2 == path && $3 != "" { print $3 }' want >addresses
	{ grep -F -f addresses "$2" || [ ! -s addresses ]; } | tsv_awk -v path="$1" '
		FILENAME == "want" { if ($2 == path) wanted[$3] += $1; next }
		FILENAME == "got" { if ($1 == path) { name[++names] = $2; ticks[$2] = $3 }; next }
		{
			address = $0; sub(/ .*/, "", address); sub(/^0+/, "", address)
			sub(/^[0-9a-f]+ ([0-9a-f]+ )?. /, "")
			if (address in wanted && !((address, $0) in seen)) { seen[address, $0]; listed[$0] = listed[$0] " " address }
		}
		END {
			for (i = 1; i <= names; i++) {
				sum = name[i] == "?" ? wanted[""] : 0
				for (j = split(listed[name[i]], places, " "); j > 0; j--) sum += wanted[places[j]]
				if (sum != ticks[name[i]]) print path, name[i], ticks[name[i]], sum
				total += ticks[name[i]]
			}
			for (address in wanted) total -= wanted[address]
			if (total != 0) print path, "total", total
		}' want got - | expect
}

@test "corpus: the flat profiles that V8's own tests expect" {
	for folder in "$CORPUS_PART"/upstream/2*/; do
		tail -n +2 "$folder/symbols.tsv" | while IFS=$'\t' read -r start end name; do
			printf '%s %x %s\n' "$start" $((0x$end - 0x$start)) "$name"
		done >perf.map
		for pair in .log:.separate-ic -func-info.log:.func-info; do
			log=$folder/tickprocessor-test${pair%:*}
			[ -e "$log" ] || continue
			v8_sums object,raw -S perf.map "$log" | tsv_awk '$1 != "?" { print $2 == "?" ? $1 : $2, $3 }' | sort >got
			# The older processors also count one unknown tick for its caller, exp.
			sed -nE '/^ \[(Shared libraries|JavaScript|C\+\+)\]/,/^$/s/^ *([0-9]+) +[0-9.]+% +([0-9.]+% +)?(.*)/\3\t\1/p' \
				"$folder/tickprocessor-test${pair#*:}" | grep -v '^LazyCompile: exp ' | sort | same_as got
		done
	done
}

@test "corpus: threads that wrote over each other give one message" {
	exits 1 v8cat -f time,type,file "$CORPUS_PART"/node/node20-workers-onefile.log*
	said 'a damaged record; [0-9]+ lines skipped$'
	[ "$(wc -l <out)" -gt 300 ]
}

@test "corpus: v8log gives a row for each record of Node 14, 20 and 26" {
	for log in "$CORPUS_PART"/node/*-allevents.log*; do
		v8_totals "$log" record >records
		v8log "$log" | sort | same_as records
		for pair in code:code-creation deopt:code-deopt 'ic:.*IC' map:map function:function 'timer:timer-.*' 'script:script.*' library:shared-library; do
			v8log "${pair%:*}" "$log" | wc -l | same_as <(tsv_awk -v kind="^${pair#*:}\$" '$1 ~ kind { sum += $2 } END { print sum }' records)
		done
		v8log function -f name "$log" | grep '^gr.*e$' | sort -u | expect größe
		v8log ic -f after,function "$log" | grep -x 'megamorphic.megamorphic' >/dev/null
	done
}

# A table of DevTools', from the columns function, url, line and column to a symbol and one weight.
symbols_of() {
	tail -n +2 "$CORPUS_PART/json/$1" | tsv_awk -v weight="$2" '$weight > 0 {
		sub(/^file:\/\//, "", $2); sub(/^RegExp: /, "", $1); sub(/^"/, "\\x22", $1); sub(/^-?$/, "(anonymous)", $1); sub(/^-$/, "", $2)
		print $3 == "-" ? $1 : $2 ~ /^wasm:/ ? $1 " " $2 : $1 " " $2 ":" $3 ":" $4, $weight }' | awk_sum 1
}

@test "corpus: a CPU profile's samples and time as DevTools has them, and a heap profile's bytes" {
	profile=$CORPUS_PART/json/server.cpuprofile.zst
	v8cat -sf symbol "$profile" | sort | same_as <(symbols_of server.functions.tsv 5)
	v8cat -sf symbol,duration "$profile" | sort | same_as <(symbols_of server.functions.tsv 7)
	v8cat -sf symbol "$CORPUS_PART/json/prettier.heapprofile.zst" | sort | same_as <(symbols_of prettier.functions.tsv 5)
}

@test "corpus: inlining adds frames to the stacks of Node 16 to 26, and takes none away" {
	for log in "$CORPUS_PART"/node/node{16,18,20,22,24,26}-mix.log*; do
		v8cat -r . -f stack "$log" >inlined 2>/dev/null
		v8cat -r . --no-inline -f stack "$log" 2>/dev/null | paste - inlined | tsv_awk '{
			count = split($1, machine, ";"); all = split($2, frames, ";"); at = 1
			for (i = 1; i <= all; i++) at += frames[i] == machine[at]
			if (at <= count) print NR
			added += all > count && frames[1] != "?" || all > count + 1
		} END { if (!added) print "none" }' | expect
	done
}
