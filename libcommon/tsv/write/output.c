#include "tsv/write/output.h"

#include <stdlib.h>

#include "base/memory.h"
#include "cli/options.h"
#include "tsv/write/batch_writer.h"
#include "tsv/write/sum_cache.h"

struct output {
	struct row_format format;
	struct sum_cache *sum_cache;       /* under -s */
	struct batch_writer *batch_writer; /* without it, from the first batch on */
};

static struct value
header_field(const void *record, enum column column)
{
	const struct output *const output = record;

	return value_string(column_name(
		column == COL_TIME && output->sum_cache != nullptr ? COL_FIRST : column));
}

static void
print_row(const struct row_format *format, field_getter *field, const void *record)
{
	value_add_fields(&format->sink->buffer, format->layout->columns, format->layout->count,
		field, record, format->address_digits);
	value_end_row(&format->sink->buffer);
	sink_poll(format->sink);
}

struct output *
output_open(struct tool *tool, unsigned address_digits)
{
	struct output *const output = allocate(1, sizeof(*output));

	output->format = (struct row_format){ &tool->sink, &tool->layout, address_digits };
	if (options_given(tool, &option_sum))
		output->sum_cache = sum_cache_open(&output->format);
	if (options_given(tool, &option_header))
		print_row(&output->format, header_field, output);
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
output_row(struct output *output, field_getter *field, const void *record)
{
	print_row(&output->format, field, record);
}

void
output_batch(struct output *output, const struct batch *batch)
{
	if (output->sum_cache != nullptr) {
		sum_cache_add_batch(output->sum_cache, batch);
	} else if (batch->items == nullptr) {
		for (size_t i = 0; i < batch->count; i++)
			print_row(&output->format, batch->field,
				&(struct batch_row){ batch->source, i });
	} else {
		if (output->batch_writer == nullptr)
			output->batch_writer = batch_writer_open(&output->format, batch);
		batch_writer_print(output->batch_writer, batch);
	}
}

void
output_keep_scopes_apart(struct output *output, scope_test *is_over, const void *argument)
{
	if (output->sum_cache != nullptr)
		sum_cache_keep_scopes_apart(output->sum_cache, is_over, argument);
}
