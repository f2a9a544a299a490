/* Coverage in other forms than rows. */
#pragma once

#include "cli/tool.h"
#include "qtrace/cost/coverage.h"

/* The source text with its counts. A file that has changed since a time, in seconds, is suspect. */
void print_annotated(struct tool *, const struct qt_coverage *, uint64_t recorded);

/* A tracefile of lcov. */
void print_lcov(struct sink *, const struct qt_coverage *);

/* How many lines, from one on, are of the same file, and how many of those ran. */
size_t lines_of_file(const struct qt_coverage *, size_t first, size_t *ran);
