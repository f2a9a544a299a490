#include "tsv/filter/suffixes.h"

#include "base/memory.h"

struct suffixes *
suffixes_open(const struct filter_plan *plan, const struct row_format *format)
{
	struct suffixes *const suffixes = allocate(1, sizeof(*suffixes));

	suffixes->plan = plan;
	suffixes->format = format;
	row_cache_init(&suffixes->cache, plan->has_few_keys && layout_is_cached(format->layout));
	return suffixes;
}

void
suffixes_close(struct suffixes *suffixes)
{
	row_cache_free(&suffixes->cache);
	buffer_free(&suffixes->draft.bytes);
	free(suffixes);
}

void
suffixes_add_column(struct suffixes *suffixes, size_t place, size_t index)
{
	template_add_column(&suffixes->draft, suffixes->format, place, !suffixes->plan->is_lazy,
		suffixes->plan->record, index);
}

/* Print rows from an index on. Returns that of the first whose key is not in the cache. */
static size_t
print_cached(const struct suffixes *suffixes, size_t i)
{
	const struct row_cache cache = suffixes->cache;
	const struct row_format format = *suffixes->format;
	const struct filter_rows *const batch = &suffixes->batch;
	const void *const record = suffixes->plan->record;
	struct buffer *const output = &format.sink->buffer;

	for (const size_t count = batch->count; i < count; i++) {
		const struct row_cache_entry *const entry = row_cache_find(
			&cache, batch->cache_keys[i]);
		const struct text template = row_cache_text(&cache, entry);
		const struct text row = row_text(&batch->rows[i]);

		if (unlikely(template.length == 0))
			break;
		row_cache_look_ahead(&cache, batch->cache_keys + i, count - i);
		if (entry->uses != nullptr)
			*entry->uses += batch->weights[i];

		char *const to = buffer_reserve(output, row.length + template_room(template));

		buffer_commit(output,
			template_put(copy_short(to, row.bytes, row.length, SLACK), template.bytes,
				&format, record, i));
	}
	return i;
}

void
suffixes_print(struct suffixes *suffixes, suffix_maker *make)
{
	const struct filter_plan *const plan = suffixes->plan;
	struct filter_rows *const batch = &suffixes->batch;

	plan->look_up(plan->record, batch);
	if (!layout_is_cached(suffixes->format->layout))
		for (size_t i = 0; i < batch->count; i++)
			batch->cache_keys[i] = (struct cache_key){ .item = ++suffixes->serial };

	for (size_t i = 0; (i = print_cached(suffixes, i)) < batch->count;) {
		uint64_t *const uses = plan->on_miss != nullptr ?
			plan->on_miss(plan->record, batch, i) :
			nullptr;

		template_begin(&suffixes->draft);
		make(suffixes, i);
		row_cache_add(&suffixes->cache, batch->cache_keys[i],
			template_finish(&suffixes->draft), uses);
		sink_poll(suffixes->format->sink);
	}
	sink_poll(suffixes->format->sink);
}
