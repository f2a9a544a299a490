#include "sym/formats/placed.h"

static constexpr int BANNER_LINES = 8;

bool
banner_has(struct text content, const char *first, const char *second)
{
	struct scan scan = scan_text(content);

	for (int i = 0; i < BANNER_LINES && scan_next(&scan); i++)
		if (text_find(scan.line, first) != nullptr &&
			text_find(scan.line, second) != nullptr)
			return true;
	return false;
}

struct text
take_last_word(struct text *rest)
{
	const struct text all = text_trim(*rest);
	size_t start = all.length;

	while (start > 0 && !is_blank(all.bytes[start - 1]))
		start--;
	*rest = text_trim((struct text){ all.bytes, start });
	return text_after(all, start);
}

uint32_t
placed_object(struct sym_table *table, const struct sym_input *input)
{
	if (input->archive.length == 0)
		return sym_add_object(table, input->object);

	AUTO_FREE char *const name = format_string(
		"%.*s(%.*s)", TEXT_FORMAT(input->archive), TEXT_FORMAT(input->object));

	return sym_add_object(table, text_of(name));
}

struct sym_entry *
placed_add(struct sym_table *table, uint64_t start, uint64_t size, struct text name)
{
	return sym_add(
		table, start, sym_end_of(start, size), size > 0 ? SYM_SIZED : SYM_LABEL, name);
}

void
placed_finish(struct sym_table *table)
{
	struct range_map inputs = {};
	size_t kept = 0;

	sym_map_inputs(&table->image, &inputs);
	for (size_t i = 0; i < table->entry_count; i++) {
		struct sym_entry entry = table->entries[i];
		const uint32_t index = range_map_find(&inputs, entry.start);

		if (index != RANGE_MAP_NONE) {
			const struct sym_input *const input = &table->image.inputs.at[index];

			entry.object = placed_object(table, input);
			if (entry.reach != SYM_SIZED)
				entry.end = input->range.to;
		} else if (entry.reach != SYM_SIZED) {
			/* The part of the map that lists the sections is optional. */
			if (table->image.inputs.count > 0)
				continue;
			entry.end = sym_end_of(entry.start, 1);
		}
		table->entries[kept++] = entry;
	}
	table->entry_count = kept;
	range_map_free(&inputs);
}

void
placed_shorten_labels(struct sym_table *table, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (table->entries[i].reach != SYM_SIZED)
			table->entries[i].end = sym_end_of(table->entries[i].start, 1);
}
