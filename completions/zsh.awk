# Print a zsh completion; see help.awk.

function action(word,    kind) {
	kind = kind_of(word)
	if (kind == "columns")
		return "{compset -P \"+\"; _values -s , column " columns "}"
	if (kind == "directories")
		return "_files -/"
	return kind == "files" ? "_files" : " "
}

function print_option(i, spelling, joiner,    label, rest) {
	rest = help[i]
	gsub(/[][]/, "\\\\&", rest)
	rest = "[" rest "]"
	if (argument[i] != "") {
		label = argument[i]
		gsub(/:/, "\\:", label)
		rest = joiner rest (optional[i] ? "::" : ":") label ":" action(argument[i])
	}
	print "\t" quoted((argument[i] ~ /LIST|PIDS|FIELDS|BASE|GLOBS|STATES|MAP/ ? "*" : "") spelling rest) " \\"
}

END {
	print "#compdef " tool
	# Without the colon, a first option such as -M would be taken for one of _arguments.
	print "_arguments -s -S : \\"
	for (i = 1; i <= options; i++) {
		if (letter[i] != "")
			print_option(i, "-" letter[i], "+")
		print_option(i, "--" name[i], optional[i] ? "=-" : "=")
	}
	print "\t" quoted("*:operand:" (kinds == "" ? "_files" : "{compadd " kinds "; _files}"))
}
