# Print a bash completion; see help.awk. It does not need the bash-completion package.

function print_case(kind, action,    i, patterns) {
	for (i = 1; i <= options; i++) {
		if (argument[i] == "" || optional[i] || kind_of(argument[i]) != kind)
			continue
		if (letter[i] != "")
			patterns = patterns " | -" letter[i] " | -[!-]*" letter[i]
		patterns = patterns " | --" name[i]
	}
	if (patterns != "")
		printf "\t%s)\n%s\t\t;;\n", substr(patterns, 4), action
}

function reply(arguments) {
	return "\t\tmapfile -t COMPREPLY < <(compgen " arguments ")\n"
}

END {
	handler = "_tracetab_" tool
	gsub(/-/, "_", handler)
	for (i = 1; i <= options; i++)
		words = words (letter[i] == "" ? "" : " -" letter[i]) " --" name[i]
	as_paths = "\t\tcompopt -o filenames 2>/dev/null\n"

	print handler "() {"
	print "\tlocal word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]}"
	print "\t# bash splits --name=value into three words."
	print "\t[[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}"
	print "\t[[ $word == = ]] && word="
	print "\tCOMPREPLY=()"
	print "\tcase $option in"
	print_case("files", as_paths reply("-f -- \"$word\""))
	print_case("directories", as_paths reply("-d -- \"$word\""))
	print_case("columns", "\t\tcompopt -o nospace 2>/dev/null\n" \
		reply("-P \"${word%\"${word##*[,+]}\"}\" -W " quoted(columns) " -- \"${word##*[,+]}\""))
	print_case("", "")
	print "\t*)"
	print "\t\tif [[ $word == -* ]]; then"
	printf "\t%s", reply("-W " quoted(substr(words, 2)) " -- \"$word\"")
	print "\t\telse"
	printf "\t%s\t%s", as_paths, reply("-f " (kinds == "" ? "" : "-W " quoted(kinds) " ") "-- \"$word\"")
	print "\t\tfi"
	print "\t\t;;"
	print "\tesac"
	print "}"
	print "complete -F " handler " " tool
}
