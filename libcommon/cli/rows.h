/* A tool's rows, as its options ask for them. Addresses get 8 or 16 digits. */
#pragma once

#include "cli/tool.h"
#include "tsv/filter/filter.h"
#include "tsv/write/output.h"

static inline struct row_format
tool_row_format(struct tool *tool, unsigned address_digits)
{
	return (struct row_format){ &tool->sink, &tool->layout, address_digits,
		tool_has(tool, &option_header), tool_has(tool, &option_sum) };
}

/* For a decoder. This prints the header, if -H asks for one. */
static inline struct output *
tool_output(struct tool *tool, unsigned address_digits)
{
	return output_open(tool_row_format(tool, address_digits));
}

/* Run a filter. Ends the program if none can be read. */
struct filter_total tool_filter(struct tool *, const struct filter_plan *, unsigned address_digits);
