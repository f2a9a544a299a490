# Turn an expected table of process events, whose fields differ by event, into qt-pid's columns.
events_as_rows() {
	tsv_awk '
		function decimal(hex,    i, value) {
			for (i = 1; i <= length(hex); i++)
				value = value * 16 + index("0123456789abcdef", substr(hex, i, 1)) - 1
			return sprintf("%.0f", value)
		}
		{ arg = tgid = start = end = offset = text = "" }
		$3 ~ /^(fork|clone|kthread)$/ { tgid = $4; arg = $5; text = $6 }
		$3 ~ /^(switch|exit|name)$/ { arg = $4; text = $5 }
		$3 ~ /^m(un)?map$/ { start = "0x" $4; end = "0x" $5 }
		$3 == "mmap" { offset = decimal($6); text = $7 }
		$3 ~ /^symbol-/ { start = "0x" $4; text = $5 }
		$3 == "exec" {
			for (i = 4; i <= NF; i++) {
				count = split($i == "" ? "-" : $i, words, "[ ]")
				for (j = 1; j <= count; j++)
					text = text (j > 1 ? "\\x20" : i > 4 ? " " : "") words[j]
			}
		}
		{
			$0 = $1 OFS $2 OFS $3 OFS arg OFS tgid OFS start OFS end OFS offset OFS text
			for (i = 1; i <= NF; i++)
				if ($i == "") $i = "-"
			print
		}'
}
