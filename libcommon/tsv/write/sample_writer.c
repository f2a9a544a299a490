#include "tsv/write/sample_writer.h"

#include "base/clock.h"
#include "base/vec.h"
#include "tsv/write/output.h"
#include "tsv/write/row_template.h"

/* Each flush ends a zstd block, which costs more bytes than a small sample. */
constexpr int FLUSH_PERIOD = MICROSECONDS / 2;

struct kept_row {
	uint64_t version;
	struct template_draft template;
};

struct sample_writer {
	struct row_format format;
	struct output *output;
	bool is_cached;
	uint64_t interval;
	uint64_t flushed_at;
	VEC(struct kept_row) rows; /* by their place in a sample */
	size_t place;
};

struct sample_writer *
sample_writer_open(struct row_format format, uint64_t interval)
{
	struct sample_writer *const writer = allocate(1, sizeof(*writer));

	writer->format = format;
	writer->output = output_open(format);
	writer->is_cached = layout_is_cached(format.layout);
	writer->interval = interval;
	return writer;
}

void
sample_writer_close(struct sample_writer *writer)
{
	for (size_t i = 0; i < writer->rows.count; i++)
		buffer_free(&writer->rows.at[i].template.bytes);
	output_close(writer->output);
	free(writer->rows.at);
	free(writer);
}

static void
make_template(struct template_draft *template, const struct row_format *format, const void *record)
{
	template_begin(template);
	for (size_t i = 0; i < format->layout->count; i++) {
		template_add_column(template, format, i, true, record, 0);
		buffer_add_byte(&template->bytes, '\t');
	}
	value_end_row(&template->bytes);
	(void)template_finish(template);
}

void
sample_writer_row(struct sample_writer *writer, uint64_t version, const void *record)
{
	const size_t place = writer->place++;

	if (version == 0 || !writer->is_cached) {
		output_row(writer->output, record);
		return;
	}
	while (unlikely(writer->rows.count <= place))
		vec_push(&writer->rows, (struct kept_row){});

	struct kept_row *const row = &writer->rows.at[place];
	struct buffer *const out = &writer->format.sink->buffer;

	if (row->version != version)
		make_template(&row->template, &writer->format, record);
	row->version = version;

	const struct text template = buffer_text(&row->template.bytes);

	buffer_commit(out,
		template_put(buffer_reserve(out, template_room(template)), template.bytes,
			&writer->format, record, 0));
}

void
sample_writer_end(struct sample_writer *writer)
{
	const uint64_t now = clock_microseconds(CLOCK_MONOTONIC);

	writer->place = 0;
	if (now + writer->interval - writer->flushed_at < FLUSH_PERIOD) {
		sink_write(writer->format.sink);
	} else {
		sink_flush(writer->format.sink);
		writer->flushed_at = now;
	}
}
