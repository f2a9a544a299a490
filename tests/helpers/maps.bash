# Hold mapsym against the samples' tables. Each function prints the rows that are wrong.

# Arguments: a map, and its table of: address, start, perhaps more, and the names at that start.
# Where a table has in_map, "no" means that the map cannot tell and "wrong" that it can only mislead.
wrong_lookups() {
	zstd -dcf "$2" >lookups
	tail -n +2 lookups | cut -f 1 | mapsym -f start,raw,symbol "$1" | paste - <(tail -n +2 lookups) | tsv_awk '
		{ sub(/^0x0*/, "", $2); sub(/^0x0*/, "", $6); gsub(/\\\\/, "\\", $3); named = 0 }
		{ for (i = 7; i <= NF; i++) named += $i == $3 || $i == $4 }
		$7 == "wrong" { next }
		$6 == "-" || $7 == "no" ? $2 != "?" : $2 "" != $6 "" || !named { print }
		END { if (NR < 10) print "too few rows" }'
}

# Arguments: a file, and its table of: address, depth, function, file and line, innermost first.
wrong_frames() {
	tail -n +2 "$2" | tac | tsv_awk '
		$1 != address { address = $1; symbol = $3; inlined = calls = "" }
		$1 == last { inlined = inlined ";" $3; calls = calls ";" place }
		{ last = $1; place = $4 ":" $5 }
		$2 == 0 { print $1, symbol, $4, $5 == 0 ? "?" : $5, inlined == "" ? "-" : substr(inlined, 2), calls == "" ? "-" : substr(calls, 2) }' >frames
	[ -s frames ] || echo 'no rows'
	cut -f 1 frames | mapsym -f symbol,file,line,inlined,inlined_at "$1" | same_as frames
}

# A few addresses are answered from an excerpt of the table, which must agree with the whole.
wrong_excerpts() {
	zstd -dcf "$2" | tail -n +2 | cut -f 1 | awk 'NR % 7 == 0 && NR < 500' >addresses
	mapsym -f +start,size,aliases,object "$1" < <(cat addresses{,,,,,,,,}) | cut -f 2- >whole
	xargs -n 8 mapsym -f +start,size,aliases,object "$1" <addresses | cut -f 2- |
		same_as <(head -n "$(wc -l <addresses)" whole)
}

# The sums of flash and RAM.
totals() {
	mapsize -f flash,ram "$1" | tsv_awk '{ flash += $1; ram += $2 } END { print flash, ram }'
}
