#!/bin/bash
# Time the tools beside their peers. tracetab-bench(7) describes the method and the variables.
set -euo pipefail
cd "$(dirname "$0")/../.."

export PATH=$BUILD/bin:$BUILD/tests/helpers:$PATH LC_ALL=C
ROUNDS=${ROUNDS:-5}
CORPUS=$(realpath -m "${CORPUS:-../shared/samples}")
E=$CORPUS/qtrace/emulator
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CORPUS E work

# Arguments are pairs of a label and a command. The commands take turns, so that a drift in the
# machine's speed hits them alike. Each line ends with how many times faster than the first it is.
compare() {
	local round i TIMEFORMAT='%3R %3U %3S' words=("$@")
	for ((round = 0; round <= ROUNDS; round++)); do
		for ((i = 0; i < $#; i += 2)); do
			{ time env time -o "$work/peak" -f %M bash -o pipefail -c "${words[i + 1]}" >/dev/null 2>"$work/errors"; } 2>"$work/times" ||
				{ cat "$work/errors" >&2 && exit 1; }
			# Round 0 only warms the caches, unless a slow peer leaves time for no other.
			((round == 0 && ROUNDS > 0)) || printf '%s\t%s %s\n' "${words[i]}" "$(<"$work/times")" "$(<"$work/peak")"
		done
	done | awk -F '\t' -f tests/bench/summary.awk
	echo
}

# Each file in parts/ defines bench_NAME. They are all loaded, so one can use another's functions.
for file in tests/bench/parts/*.sh; do
	# shellcheck source=/dev/null
	source "$file"
done
for part in ${PARTS:-$(basename -s .sh tests/bench/parts/*.sh)}; do
	[ -e "tests/bench/parts/$part.sh" ] || { echo "PARTS: no part $part" >&2 && exit 2; }
	"bench_$part"
done
