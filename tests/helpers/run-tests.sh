#!/bin/bash
# Run the tests on the programs in $BUILD, and end with their count.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

bats --jobs "$(nproc)" --no-parallelize-within-files --tap --timing --print-output-on-failure . corpus | awk '
	{ print; fflush() }
	/^ok / { if (/ # skip/) skipped++; else passed++ }
	/^not ok / { failed++ }
	END { printf "tests: %d passed, %d failed, %d skipped\n", passed, failed, skipped }'
