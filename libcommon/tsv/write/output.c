#include "tsv/write/output.h"

#include <stdlib.h>

#include "base/memory.h"

#include "tsv/write/batch_writer.h"
#include "tsv/write/sum_cache.h"

struct output {
	struct row_format format;
	bool can_cache;
	struct sum_cache *sum_cache;       /* under -s */
	struct batch_writer *batch_writer; /* without it, from the first batch on */
};

/* Under -s a series can be cached only as the first time, or as the one weight that is summed. */
static bool
can_cache(const struct row_format *format)
{
	size_t weight_series = 0;

	for (size_t i = 0; i < format->layout->count; i++) {
		const struct column_def *const def = &format->layout->columns[i];

		if (def->varies == PER_ITEM || def->varies == PER_SCOPE)
			continue;
		if (def->varies != PER_ROW || !column_is_series(def) ||
			(format->is_summing && def->column != COL_TIME &&
				(!column_is_weight(def->column) || weight_series++ > 0)))
			return false;
	}
	return true;
}

static void
print_header(const struct row_format *format)
{
	for (size_t i = 0; i < format->layout->count; i++) {
		const enum column column = format->layout->columns[i].column;

		buffer_printf(&format->sink->buffer, "%s\t",
			column_name(column == COL_TIME && format->is_summing ? COL_FIRST : column));
	}
	value_end_row(&format->sink->buffer);
}

static void
print_row(const struct row_format *format, const void *record, size_t index)
{
	columns_add(&format->sink->buffer, format->layout->columns, format->layout->count, record,
		index, format->address_digits);
	value_end_row(&format->sink->buffer);
	sink_poll(format->sink);
}

struct output *
output_open(struct row_format format)
{
	struct output *const output = allocate(1, sizeof(*output));

	output->format = format;
	output->can_cache = can_cache(&format);
	if (format.is_summing)
		output->sum_cache = sum_cache_open(&output->format);
	if (format.has_header)
		print_header(&format);
	return output;
}

void
output_close(struct output *output)
{
	sum_cache_close(output->sum_cache);
	batch_writer_close(output->batch_writer);
	free(output);
}

void
output_row(struct output *output, const void *record)
{
	print_row(&output->format, record, 0);
}

void
output_batch(struct output *output, const struct batch *batch)
{
	const bool is_cached = output->can_cache && batch->items != nullptr;

	if (output->sum_cache != nullptr) {
		sum_cache_add_batch(output->sum_cache, batch, is_cached);
	} else if (!is_cached) {
		for (size_t i = 0; i < batch->count; i++)
			print_row(&output->format, batch->record, i);
	} else {
		if (output->batch_writer == nullptr)
			output->batch_writer = batch_writer_open(&output->format);
		batch_writer_print(output->batch_writer, batch);
	}
}

void
output_keep_scopes_apart(struct output *output, scope_test *is_over, const void *argument)
{
	if (output->sum_cache != nullptr)
		sum_cache_keep_scopes_apart(output->sum_cache, is_over, argument);
}
