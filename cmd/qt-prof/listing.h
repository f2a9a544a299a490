/* The rows of a profile: its functions or its edges, the costliest first. */
#pragma once

#include "cli/tool.h"
#include "qtrace/cost/profile.h"

extern const struct column_def function_columns[], edge_columns[];

struct listing_options {
	bool has_edges;
	bool is_pretty;
	size_t limit;
	unsigned address_digits;
};

void listing_print(struct tool *, const struct qt_profile *, struct listing_options);
