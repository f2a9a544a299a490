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
	uint64_t version;
	struct buffer text;
	uint32_t gaps[CLOCKS_LIMIT]; /* where they go */
};

struct sample_writer {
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

struct sample_writer *
sample_writer_open(struct tool *tool, uint64_t interval)
{
	struct sample_writer *const writer = allocate(1, sizeof(*writer));

	writer->tool = tool;
	writer->output = output_open(tool, 0);
	writer->interval = interval;
	for (size_t i = 0; i < tool->layout.count; i++)
		if (is_clock(tool->layout.columns[i]))
			writer->clock_columns[writer->clock_count++] = tool->layout.columns[i];
	return writer;
}

void
sample_writer_close(struct sample_writer *writer)
{
	for (size_t i = 0; i < writer->row_count; i++)
		buffer_free(&writer->rows[i].text);
	for (size_t i = 0; i < CLOCKS_LIMIT; i++)
		buffer_free(&writer->clocks[i]);
	output_close(writer->output);
	free(writer->rows);
	free(writer);
}

static struct kept_row *
row_at(struct sample_writer *writer, size_t place)
{
	while (unlikely(writer->row_count <= place)) {
		writer->rows = grow(writer->rows, &writer->row_capacity, writer->row_count + 1,
			sizeof(*writer->rows));
		writer->rows[writer->row_count++] = (struct kept_row){};
	}
	return &writer->rows[place];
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
copy_row(const struct sample_writer *writer, const struct kept_row *row, struct buffer *out)
{
	char *to = buffer_reserve(out, row->text.length + CLOCKS_LIMIT * SLACK);
	size_t done = 0;

	for (size_t i = 0; i < writer->clock_count; i++) {
		to = copy_short(to, row->text.bytes + done, row->gaps[i] - done, 16);
		to = copy_short(to, writer->clocks[i].bytes, writer->clocks[i].length, 32);
		done = row->gaps[i];
	}
	to = copy_short(to, row->text.bytes + done, row->text.length - done, SLACK);
	to[-1] = '\n';
	buffer_commit(out, to);
}

void
sample_writer_row(
	struct sample_writer *writer, uint64_t version, field_getter *field, const void *record)
{
	const size_t place = writer->place++;

	if (version == 0) {
		output_row(writer->output, field, record);
		return;
	}

	struct kept_row *const row = row_at(writer, place);

	if (row->version != version)
		keep_row(row, &writer->tool->layout, field, record);
	row->version = version;
	if (unlikely(writer->clocks[0].length == 0))
		for (size_t i = 0; i < writer->clock_count; i++)
			value_add(&writer->clocks[i], field(record, writer->clock_columns[i]), 0);
	copy_row(writer, row, &writer->tool->sink.buffer);
}

void
sample_writer_end(struct sample_writer *writer)
{
	struct tool *const tool = writer->tool;
	const uint64_t now = clock_microseconds(CLOCK_MONOTONIC);

	writer->place = 0;
	for (size_t i = 0; i < CLOCKS_LIMIT; i++)
		writer->clocks[i].length = 0;
	if (now + writer->interval - writer->flushed_at < FLUSH_PERIOD) {
		sink_write(&tool->sink);
	} else {
		sink_flush(&tool->sink);
		writer->flushed_at = now;
	}
	if (tool->report.messages.length > 0)
		tool_tell(tool);
}
