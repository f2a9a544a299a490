#!/bin/bash
# Hold the #include lines to the layers of libcommon/README.md, and the folders to their size.
set -euo pipefail
cd "$(dirname "$0")/.."

grep -rn --include='*.[ch]' '^#include ".*/' cmd libcommon | awk -F '[:"]' '
	function allow(folder, others) { may[folder] = " base " folder " " others " " }
	BEGIN {
		allow("base")
		allow("magic")
		allow("os")
		allow("io", "magic")
		allow("tsv", "magic io")
		allow("sym", "magic io os")
		split("qtrace v8 heap counters stacks", formats, " ")
		for (i in formats) allow(formats[i], "magic io os sym")
		allow("record", "magic io os sym qtrace")
		allow("profile", "magic io tsv")
		allow("render", "io tsv profile")
		allow("cli", "io tsv sym profile")
	}
	{ split($1, from, "/"); split($4, to, "/") }
	from[1] == "libcommon" && !index(may[from[2]], " " to[1] " ") ||
	from[2] != "sym" && $4 ~ /^sym\/(formats\/|msvc\/|table\.h)/ {
		print $1 ":" $2 ": may not include " $4
		failed = 1
	}
	END { exit failed }'

find libcommon cmd/*/ -name '*.c' -printf '%h\n' | sort | uniq -c |
	awk '$1 > 20 { print $2 ": more than 20 .c files"; failed = 1 } END { exit failed }'

if grep -rn --include='*.h' '^{$' cmd; then
	echo 'cmd: a header holds code'
	exit 1
fi
