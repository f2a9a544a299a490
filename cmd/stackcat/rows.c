#include "rows.h"

#include "profile/outline.h"
#include "tsv/write/stack_formatter.h"

static struct value
stack(const void *record, size_t)
{
	const struct sample_rows *const rows = record;

	return value_stack(rows->formatter, rows->sample.stack);
}

static struct value
count(const void *record, size_t)
{
	const struct sample_rows *const rows = record;

	return rows->weight.length > 0 ? value_text(buffer_text(&rows->weight)) :
					 value_number(rows->sample.count);
}

const struct column_def sample_columns[] = {
	{ COL_STACK, DEFAULT, "the frames, the outermost first", COMPUTED(stack) },
	{ COL_COUNT, DEFAULT, "1 for a sample of perf's, else the weight that was printed",
		COMPUTED(count) },
	{ COL_TIME, EXTRA, "perf's time, in microseconds", MEMBER(sample_rows, sample.time) },
	{ COL_PID, EXTRA, "the thread", MEMBER(sample_rows, sample.pid) },
	{ COL_TGID, EXTRA, "its process, under perf script -F +pid",
		MEMBER(sample_rows, sample.tgid) },
	{ COL_PROCESS, EXTRA, "the thread's name", MEMBER(sample_rows, sample.process) },
	{ COL_EVENT, EXTRA, "perf's event, or bpftrace's map", MEMBER(sample_rows, sample.event) },
	{ COL_PERIOD, EXTRA, "how many of perf's events the sample stands for",
		MEMBER(sample_rows, sample.period) },
	{},
};

static struct text
frame_name(const void *source, uint32_t frame)
{
	const struct profile *const profile = source;

	return profile->names[frame];
}

bool
sample_rows_fit_profile(const struct layout *layout)
{
	return layout->count == 2 && layout_has(layout, COL_STACK) && layout_has(layout, COL_COUNT);
}

void
sample_rows_open(struct sample_rows *rows, struct tool *tool, const struct profile *profile)
{
	*rows = (struct sample_rows){ .tool = tool,
		.profile = profile,
		.formatter = stack_formatter_open(&profile->tree.stacks, frame_name, profile) };
}

static struct output *
output_of(struct sample_rows *rows)
{
	if (rows->output == nullptr) {
		struct row_format format = tool_row_format(rows->tool, 0);

		format.is_summing &= !sample_rows_fit_profile(format.layout);
		rows->output = output_open(format);
	}
	return rows->output;
}

void
sample_rows_add(struct sample_rows *rows, const struct sample *sample)
{
	rows->sample = *sample;
	output_batch(output_of(rows), &(struct batch){ .count = 1, .record = rows });
}

void
sample_rows_add_profile(struct sample_rows *rows)
{
	const struct profile *const profile = rows->profile;
	struct outline outline = { .profile = profile, .order = OUTLINE_BY_NAME };
	struct sample sample = { .time = NUMBER_UNKNOWN,
		.pid = NUMBER_UNKNOWN,
		.tgid = NUMBER_UNKNOWN,
		.period = NUMBER_UNKNOWN };

	if (profile->places > 0 && tool_has(rows->tool, &option_sum) &&
		!sample_rows_fit_profile(&rows->tool->layout))
		tool_fail(rows->tool,
			"-s: weights with fractions need the columns stack and count alone");
	while (profile->whole > 0 && outline_next(&outline)) {
		sample.stack = outline.call;
		sample.count = call_self(&profile->tree, outline.call);
		if (sample.count == 0)
			continue;
		rows->weight.length = 0;
		if (profile->places > 0)
			profile_print_weight(profile, sample.count, &rows->weight);
		sample_rows_add(rows, &sample);
	}
}

void
sample_rows_close(struct sample_rows *rows)
{
	output_close(output_of(rows));
	stack_formatter_close(rows->formatter);
	buffer_free(&rows->weight);
}
