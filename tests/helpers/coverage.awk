# Sum up gcov's listings by directory of libcommon, and write the lines that never ran to the file
# "missed". A header's line has run if it has in any file that includes it.
BEGIN { FS = ":" }

$3 == "Source" { file = $4 }

file ~ /^libcommon\// && $1 ~ /[0-9#=]\*?$/ && $2 + 0 > 0 {
	place = file ":" ($2 + 0)
	if (!(place in has_run)) {
		places[++count] = place
		text[place] = $0
	}
	has_run[place] += $1 ~ /[0-9]/
}

function show(name) {
	return sprintf("%s\t%d\t%d\t%.1f%%", name, ran[name], lines[name], 100 * ran[name] / lines[name])
}

END {
	printf "" >missed
	for (i = 1; i <= count; i++) {
		place = places[i]
		split(place, parts, "/")
		lines[parts[2]]++
		lines["libcommon"]++
		if (has_run[place]) {
			ran[parts[2]]++
			ran["libcommon"]++
		} else {
			sub(/^[^:]*:[^:]*/, "", text[place])
			print place text[place] >missed
		}
	}
	for (name in lines)
		if (name != "libcommon") print show(name) | "sort"
	close("sort")
	print show("libcommon")
}
