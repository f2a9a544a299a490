#include "overhead.h"

#include <stdlib.h>

#include "cli/rows.h"
#include "v8/inputs.h"
#include "v8/overhead/pin_report.h"

struct code_row {
	const struct v8_overhead *overhead; /* NULL if the code is unknown */
	uint64_t insns, events;
	struct v8_overhead looked_up;
};

#define OF_CODE(member) VIA(code_row, overhead, member), .varies = PER_ITEM

#define OVERHEAD_EXTRAS \
	{ COL_CHECK, EXTRA, "1 for a check in generated code, else 0", OF_CODE(is_check) }, \
		{ COL_RUNTIME, EXTRA, "1 for a call of the runtime, else 0", \
			OF_CODE(is_runtime) }, \
	{ \
		COL_MISS, EXTRA, "its group when only inline-cache misses are told apart", \
			OF_CODE(miss) \
	}

const struct column_def report_columns[] = {
	{ COL_CODE, DEFAULT, "the overhead code", OF_CODE(code) },
	{ COL_CATEGORY, DEFAULT, "its category", OF_CODE(category_name) },
	{ COL_NAME, DEFAULT, "its name", OF_CODE(name) },
	{ COL_INSNS, DEFAULT, "the instructions that ran under it", MEMBER(code_row, insns) },
	{ COL_EVENTS, DEFAULT, "how often it was entered", MEMBER(code_row, events) },
	OVERHEAD_EXTRAS,
	{},
};

const struct column_def appended_columns[] = {
	{ COL_CATEGORY, DEFAULT, "the category of the row's overhead code",
		OF_CODE(category_name) },
	{ COL_NAME, DEFAULT, "its name", OF_CODE(name) },
	OVERHEAD_EXTRAS,
	{},
};

const struct column_def list_columns[] = {
	{ COL_CODE, DEFAULT, "an overhead code", OF_CODE(code) },
	{ COL_CATEGORY, DEFAULT, "its category", OF_CODE(category_name) },
	{ COL_NAME, DEFAULT, "its name", OF_CODE(name) },
	OVERHEAD_EXTRAS,
	{},
};

void
print_reports(struct tool *tool, struct v8_inputs *inputs)
{
	struct output *const output = tool_output(tool, 0);

	do {
		size_t count;
		struct v8_overhead_count *const counts = v8_read_pin_report(
			&inputs->cursor, &tool->report, &count);

		for (size_t i = 0; i < count; i++)
			output_row(output,
				&(struct code_row){ &counts[i].overhead, .insns = counts[i].insns,
					.events = counts[i].events });
		free(counts);
	} while (v8_inputs_next(inputs));
	output_close(output);
}

static void
set_cache_keys(void *, struct filter_rows *rows)
{
	for (size_t i = 0; i < rows->count; i++)
		rows->cache_keys[i] = (struct cache_key){ .item = rows->keys[0][i] };
}

static uint64_t *
describe_code(void *record, const struct filter_rows *rows, size_t index)
{
	struct code_row *const row = record;

	row->looked_up = v8_overhead_of(rows->keys[0][index]);
	row->overhead = rows->keys[0][index] != NUMBER_UNKNOWN ? &row->looked_up : nullptr;
	return nullptr;
}

void
name_codes(struct tool *tool, struct v8_inputs *inputs, const char *key_field)
{
	const struct filter_plan plan = {
		.input = &inputs->cursor,
		.keys = { { .column = COL_CODE, .kind = VALUE_NUMBER, .may_be_negative = true } },
		.key_field = key_field,
		.record = &(struct code_row){},
		.look_up = set_cache_keys,
		.on_miss = describe_code,
		.is_lazy = true,
	};

	if (tool->operand_count > 1)
		tool_fail(tool, "%s: rows with codes are read from one file only", inputs->path);
	(void)tool_filter(tool, &plan, 0);
}

void
list_codes(struct tool *tool)
{
	struct output *const output = tool_output(tool, 0);

	for (uint64_t code = 0; code < V8_OVERHEAD_CODES_END; code++) {
		const struct v8_overhead overhead = v8_overhead_of(code);

		if (overhead.is_defined)
			output_row(output, &(struct code_row){ .overhead = &overhead });
	}
	output_close(output);
}
