# From lines "label TAB wall user system kilobytes" to a table of medians.
function median(values, label,    i, j, sorted) {
	for (i = 1; i <= runs[label]; i++) {
		for (j = i; j > 1 && sorted[j - 1] > values[label, i]; j--)
			sorted[j] = sorted[j - 1]
		sorted[j] = values[label, i]
	}
	return sorted[int((runs[label] + 1) / 2)]
}

{
	if (!runs[$1]++)
		labels[++count] = $1
	split($2, figure, " ")
	wall[$1, runs[$1]] = figure[1] + 0
	cpu[$1, runs[$1]] = figure[2] + figure[3]
	peak[$1, runs[$1]] = figure[4] * 1024 / 1e6
}

END {
	printf "%-44s %8s %8s %6s %8s\n", "", "wall s", "CPU s", "MB", "ratio"
	for (i = 1; i <= count; i++)
		printf "%-44s %8.3f %8.3f %6.0f %8.1f\n", labels[i], median(wall, labels[i]), median(cpu, labels[i]),
			median(peak, labels[i]), median(wall, labels[1]) / median(wall, labels[i])
}
