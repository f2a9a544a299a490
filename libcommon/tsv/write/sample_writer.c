#include "tsv/write/sample_writer.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "tsv/write/output.h"

constexpr size_t CLOCKS_LIMIT = 2;
/* Each flush ends a zstd block, which costs more bytes than a small sample. */
constexpr int FLUSH_PERIOD = MICROSECONDS / 2;

/* A row without its clocks, the columns that change with each sample. */
struct kept_row {
	uint64_t stamp;
	struct buffer text;
	uint32_t gaps[CLOCKS_LIMIT]; /* where they go */
};

struct samples {
	struct tool *tool;
	struct output *output;
	uint64_t interval;
	uint64_t flushed_at;

	size_t clock_count;
	enum column clock_columns[CLOCKS_LIMIT];
	struct buffer clocks[CLOCKS_LIMIT]; /* empty until a row of this sample needs them */

	struct kept_row *rows; /* by their place in a sample */
	size_t row_count, row_capacity;
	size_t place;
};

static bool
is_clock(enum column column)
{
	return column == COL_TIME || column == COL_EPOCH;
}

struct samples *
samples_open(struct tool *tool, uint64_t interval)
{
	struct samples *const samples = allocate(1, sizeof(*samples));

	samples->tool = tool;
	samples->output = output_open(tool, 0);
	samples->interval = interval;
	for (size_t i = 0; i < tool->layout.count; i++)
		if (is_clock(tool->layout.columns[i]))
			samples->clock_columns[samples->clock_count++] = tool->layout.columns[i];
	return samples;
}

void
samples_close(struct samples *samples)
{
	for (size_t i = 0; i < samples->row_count; i++)
		buffer_free(&samples->rows[i].text);
	for (size_t i = 0; i < CLOCKS_LIMIT; i++)
		buffer_free(&samples->clocks[i]);
	output_close(samples->output);
	free(samples->rows);
	free(samples);
}

static struct kept_row *
row_at(struct samples *samples, size_t place)
{
	while (unlikely(samples->row_count <= place)) {
		samples->rows = grow(samples->rows, &samples->row_capacity, samples->row_count + 1,
			sizeof(*samples->rows));
		samples->rows[samples->row_count++] = (struct kept_row){};
	}
	return &samples->rows[place];
}

static void
keep_row(struct kept_row *row, const struct layout *layout, field_getter *field, const void *record)
{
	row->text.length = 0;
	(void)buffer_reserve(&row->text, 0);
	for (size_t i = 0, gap = 0; i < layout->count; i++)
		if (is_clock(layout->columns[i]))
			row->gaps[gap++] = (uint32_t)row->text.length;
		else
			value_add(&row->text, field(record, layout->columns[i]), 0);
}

static void
copy_row(const struct samples *samples, const struct kept_row *row, struct buffer *out)
{
	char *to = buffer_reserve(out, row->text.length + CLOCKS_LIMIT * SLACK);
	size_t done = 0;

	for (size_t i = 0; i < samples->clock_count; i++) {
		to = copy_short(to, row->text.bytes + done, row->gaps[i] - done, 16);
		to = copy_short(to, samples->clocks[i].bytes, samples->clocks[i].length, 32);
		done = row->gaps[i];
	}
	to = copy_short(to, row->text.bytes + done, row->text.length - done, SLACK);
	to[-1] = '\n';
	buffer_commit(out, to);
}

void
samples_row(struct samples *samples, uint64_t stamp, field_getter *field, const void *record)
{
	const size_t place = samples->place++;

	if (stamp == 0) {
		output_row(samples->output, field, record);
		return;
	}

	struct kept_row *const row = row_at(samples, place);

	if (row->stamp != stamp)
		keep_row(row, &samples->tool->layout, field, record);
	row->stamp = stamp;
	if (unlikely(samples->clocks[0].length == 0))
		for (size_t i = 0; i < samples->clock_count; i++)
			value_add(&samples->clocks[i], field(record, samples->clock_columns[i]), 0);
	copy_row(samples, row, &samples->tool->sink.buffer);
}

void
samples_end(struct samples *samples)
{
	struct tool *const tool = samples->tool;
	const uint64_t now = clock_microseconds(CLOCK_MONOTONIC);

	samples->place = 0;
	for (size_t i = 0; i < CLOCKS_LIMIT; i++)
		samples->clocks[i].length = 0;
	if (now + samples->interval - samples->flushed_at < FLUSH_PERIOD) {
		sink_write(&tool->sink);
	} else {
		sink_flush(&tool->sink);
		samples->flushed_at = now;
	}
	if (tool->report.messages.length > 0)
		tool_tell(tool);
}
