# Print a fish completion; see help.awk.

function values(word,    kind) {
	kind = kind_of(word)
	if (kind == "columns")
		return " -x -a " quoted("(__tracetab_columns " columns ")")
	if (kind == "directories")
		return " -x -a '(__fish_complete_directories (commandline -ct))'"
	return kind == "files" ? " -r -F" : " -x"
}

END {
	if (columns != "") {
		print "function __tracetab_columns"
		print "\tset -l typed (commandline -ct | string replace -r -- '^(--[a-z]+=|-[a-zA-Z]+)' '')"
		print "\tset -l chosen (string replace -r -- '[^,+]*$' '' \"$typed\")"
		print "\tprintf '%s\\n' \"$chosen\"$argv"
		print "end"
	}
	if (kinds != "")
		print "complete -c " tool " -a " quoted(kinds)
	for (i = 1; i <= options; i++)
		printf "complete -c %s%s -l %s%s -d %s\n", tool, letter[i] == "" ? "" : " -s " letter[i],
			name[i], argument[i] == "" || optional[i] ? "" : values(argument[i]), quoted(help[i])
}
