/*
 * The maps that JIT compilers write for perf: START SIZE name. Lines are only ever appended, and
 * memory is used again, so for each byte the last line wins.
 */
#include "base/sort.h"
#include "sym/formats/scan.h"

static bool
parse_line(struct text line, uint64_t *start, uint64_t *size, struct text *name)
{
	if (!take_hex(&line, start) || !take_hex(&line, size))
		return false;
	*name = text_trim(line);
	return true;
}

/* Tables of numbers and hex dumps are no maps. Nor is anything that is set in columns. */
static bool
is_symbol(struct text line)
{
	uint64_t start;
	uint64_t size;
	struct text name;
	struct text after_start = line;

	(void)take_word(&after_start);
	if (indent_of(line) > 0 || indent_of(after_start) != 1 || text_has(line, '\t') ||
		!parse_line(line, &start, &size, &name) || name.length == 0)
		return false;

	struct text numbers = name;
	uint64_t second;

	return !take_decimal(&name, &size) &&
		!(take_hex(&numbers, &size) && take_hex(&numbers, &second));
}

static bool
recognises(struct text content)
{
	return scan_mostly(content, is_symbol, nullptr);
}

/* The map has no times, so it cannot tell which of two functions at one address is meant. */
static void
doubt_reused_memory(struct sym_table *table)
{
	AUTO_FREE uint32_t *const order = sort_order(
		table->entries, table->entry_count, sizeof(*table->entries));
	const struct sym_entry *longest = nullptr;

	for (size_t i = 0; i < table->entry_count; i++) {
		const struct sym_entry *const entry = &table->entries[order[i]];

		if (longest != nullptr && entry->start < longest->end &&
			!text_equal(sym_entry_name(entry), sym_entry_name(longest)))
			sym_doubts_add(&table->doubts,
				(struct range){ entry->start, min_u64(entry->end, longest->end) },
				SYM_REUSED);
		if (longest == nullptr || entry->end > longest->end)
			longest = entry;
	}
}

static bool
read_perf(struct sym_table *table)
{
	struct scan scan = scan_table(table);
	uint64_t start;
	uint64_t size;
	struct text name;

	table->last_wins = true;
	while (scan_next(&scan)) {
		if (parse_line(scan.line, &start, &size, &name))
			sym_add(table, start, sym_end_of(start, size), SYM_SIZED, name)->is_code =
				true;
		else
			scan_reject(&scan);
	}
	scan_finish(&scan, false);
	doubt_reused_memory(table);
	for (size_t i = 0; i < table->entry_count; i++)
		sym_add_symbol_section(table,
			(struct range){ table->entries[i].start, table->entries[i].end }, false,
			true);
	return true;
}

const struct sym_format sym_format_perf = { recognises, read_perf };
