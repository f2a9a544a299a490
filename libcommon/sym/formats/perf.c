/*
 * The maps that JIT compilers write for perf: START SIZE name. Lines are only ever appended, and
 * memory is used again, so for each byte the last line wins.
 */
#include "sym/formats/scan.h"

static bool
parse_line(struct text line, uint64_t *start, uint64_t *size, struct text *name)
{
	if (!take_hex(&line, start) || !take_hex(&line, size))
		return false;
	*name = text_trim(line);
	return true;
}

static bool
is_symbol(struct text line)
{
	uint64_t start;
	uint64_t size;
	struct text name;

	/* A table of numbers is no map. */
	return !text_has(line, '\t') && parse_line(line, &start, &size, &name) && name.length > 0 &&
		!take_decimal(&name, &size);
}

static bool
recognises(struct text content)
{
	return scan_mostly(content, is_symbol, nullptr);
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
	return true;
}

const struct sym_format sym_format_perf = { recognises, read_perf };
