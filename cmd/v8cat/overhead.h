/* v8cat on overhead codes: in a Pin report, in rows, and as a list. */
#pragma once

#include <stdlib.h>

#include "tsv/filter/filter.h"
#include "tsv/write/output.h"
#include "v8/inputs.h"
#include "v8/overhead/pin_report.h"

/* clang-format off */
#define OVERHEAD_EXTRAS \
	{ COL_CHECK, EXTRA, 0, "1 for a check in generated code, else 0" }, \
	{ COL_RUNTIME, EXTRA, 0, "1 for a call of the runtime, else 0" }, \
	{ COL_MISS, EXTRA, 0, "its group when only inline-cache misses are told apart" }
/* clang-format on */

static const struct column_def report_columns[] = {
	{ COL_CODE, DEFAULT, 0, "the overhead code" },
	{ COL_CATEGORY, DEFAULT, 0, "its category" },
	{ COL_NAME, DEFAULT, 0, "its name" },
	{ COL_INSNS, DEFAULT, 0, "the instructions that ran under it" },
	{ COL_EVENTS, DEFAULT, 0, "how often it was entered" },
	OVERHEAD_EXTRAS,
	{},
};

static const struct column_def appended_columns[] = {
	{ COL_CATEGORY, DEFAULT, 0, "the category of the row's overhead code" },
	{ COL_NAME, DEFAULT, 0, "its name" },
	OVERHEAD_EXTRAS,
	{},
};

static const struct column_def list_columns[] = {
	{ COL_CODE, DEFAULT, 0, "an overhead code" },
	{ COL_CATEGORY, DEFAULT, 0, "its category" },
	{ COL_NAME, DEFAULT, 0, "its name" },
	OVERHEAD_EXTRAS,
	{},
};

static struct value
overhead_field(const void *record, enum column column)
{
	const struct v8_overhead_count *const count = record;

	switch (column) {
	case COL_CODE:
		return value_number(count->overhead.code);
	case COL_CATEGORY:
		return value_string(count->overhead.category_name);
	case COL_NAME:
		return value_string(count->overhead.name);
	case COL_INSNS:
		return value_number(count->insns);
	case COL_EVENTS:
		return value_number(count->events);
	case COL_CHECK:
		return value_number(count->overhead.is_check);
	case COL_RUNTIME:
		return value_number(count->overhead.is_runtime);
	default:
		return value_string(count->overhead.miss);
	}
}

static struct value
unknown_field(const void *record, enum column column)
{
	(void)record;
	(void)column;
	return value_unknown();
}

static void
print_reports(struct tool *tool, struct v8_inputs *inputs)
{
	struct output *const output = output_open(tool, 0);

	do {
		size_t count;
		struct v8_overhead_count *const counts = v8_read_pin_report(
			&inputs->cursor, &tool->report, &count);

		for (size_t i = 0; i < count; i++)
			output_row(output, overhead_field, &counts[i]);
		free(counts);
	} while (v8_inputs_next(inputs));
	output_close(output);
}

static void
name_codes(struct tool *tool, struct v8_inputs *inputs)
{
	const struct filter_plan plan = {
		.input = &inputs->cursor,
		.keys = { { .column = COL_CODE, .kind = VALUE_NUMBER, .may_be_negative = true } },
	};
	struct filter_rows *rows;

	if (tool->operand_count > 1)
		tool_fail(tool, "%s: rows with codes are read from one file only", inputs->path);

	struct filter *const filter = filter_open(tool, &plan);

	while ((rows = filter_read(filter)) != nullptr) {
		for (size_t i = 0; i < rows->count; i++)
			rows->cache_keys[i] = (struct cache_key){ .item = rows->keys[0][i] };
		for (size_t i; filter_next_miss(filter, &i);) {
			const uint64_t code = rows->keys[0][i];

			filter_append(filter,
				code != NUMBER_UNKNOWN ? overhead_field : unknown_field,
				&(struct v8_overhead_count){ .overhead = v8_overhead_of(code) },
				nullptr);
		}
	}
	(void)filter_close(filter);
}

static void
list_codes(struct tool *tool)
{
	struct output *const output = output_open(tool, 0);

	for (uint64_t code = 0; code < V8_OVERHEAD_CODES_END; code++) {
		const struct v8_overhead_count row = { .overhead = v8_overhead_of(code) };

		if (row.overhead.is_defined)
			output_row(output, overhead_field, &row);
	}
	output_close(output);
}
