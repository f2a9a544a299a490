# Read a tool's --help, which is the one source of its completions. bash.awk, zsh.awk or fish.awk
# follows this file and prints them from:
#   tool
#   letter[i], name[i], argument[i], optional[i], help[i]   for i from 1 to options
#   columns, and the kinds that a KIND operand takes         both joined by spaces

/^usage: / {
	tool = $2
	takes_kind = /KIND/
}

takes_kind && /^columns of [a-z]+( \(.*)?:$/ {
	kinds = kinds (kinds == "" ? "" : " ") $3
	sub(/:$/, "", kinds)
}

/^[a-z].*:$/ {
	section = $1
	next
}

section == "options:" && /^  / {
	options++
	if ($1 ~ /^-.,$/)
		letter[options] = substr($1, 2, 1)
	form = letter[options] == "" ? $1 : $2
	help[options] = substr($0, index($0, form) + length(form))
	sub(/^ +/, "", help[options])
	optional[options] = form ~ /\[=/
	gsub(/^--|[][]/, "", form)
	split(form, parts, "=")
	name[options] = parts[1]
	argument[options] = parts[2]
}

section == "columns" && /^  / {
	column = $1 == "*" ? $2 : $1
	if (!seen[column]++)
		columns = columns (columns == "" ? "" : " ") column
}

# What completes an option's argument: "files", "directories", "columns" or "".
function kind_of(word) {
	if (word ~ /FILE|MAP/)
		return "files"
	if (word == "DIR")
		return "directories"
	return word == "LIST" ? "columns" : ""
}

# Text inside single quotes, in all three shells.
function quoted(text,    parts, count, i, result) {
	count = split(text, parts, "'")
	result = parts[1]
	for (i = 2; i <= count; i++)
		result = result "'\\''" parts[i]
	return "'" result "'"
}
