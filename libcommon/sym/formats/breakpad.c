/* Breakpad's symbol files. Addresses are relative to the module; numbers are hex or decimal by
 * field. */
#include <ctype.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/vec.h"
#include "sym/formats/numbered.h"
#include "sym/formats/scan.h"
#include "sym/line_table.h"

/* A range of an INLINE record. */
struct inlined {
	struct range range;
	uint32_t depth;
	struct sym_inline call;
};

/* A range over which the whole chain down to one call stays the same. */
struct piece {
	struct range range;
	uint32_t id;
};

/* The pieces of one depth, in order of address. */
struct level {
	VEC(struct piece) pieces;
};

struct reader {
	struct sym_table *table;
	struct table files;
	struct table origins;
	VEC(struct inlined) inlined;
};

static bool
recognises(struct text content)
{
	return text_starts(text_skip_bom(content), "MODULE ");
}

/* os arch id name */
static bool
read_module(struct reader *reader, struct text rest)
{
	struct sym_facts *const facts = &reader->table->facts;

	(void)take_word(&rest);

	const struct text arch = take_word(&rest);

	(void)take_word(&rest);
	if (rest.length > 0)
		facts->module = text_trim(rest);
	facts->has_thumb = text_is(arch, "arm");
	if (facts->has_thumb || text_is(arch, "x86") || text_is(arch, "ppc") ||
		text_is(arch, "mips"))
		facts->address_digits = 8;
	return true;
}

static bool
define(struct table *definitions, struct text rest)
{
	uint64_t number;

	if (!take_decimal(&rest, &number))
		return false;
	numbered_define(definitions, number, text_trim(rest));
	return true;
}

/* number name */
static bool
read_file(struct reader *reader, struct text rest)
{
	return reader->table->sources == nullptr || define(&reader->files, rest);
}

static bool
read_origin(struct reader *reader, struct text rest)
{
	return reader->table->sources == nullptr || define(&reader->origins, rest);
}

/* [m] address [size] parameter-size name */
static bool
read_symbol(struct reader *reader, struct text rest, bool is_sized)
{
	uint64_t start;
	uint64_t size = 0;
	uint64_t parameter_size;

	(void)take_words(&rest, "m");
	if (!take_hex(&rest, &start) || (is_sized && !take_hex(&rest, &size)) ||
		!take_hex(&rest, &parameter_size))
		return false;

	const uint64_t end = is_sized ? sym_end_of(start, size) : 0;
	struct sym_entry *const entry = sym_add(
		reader->table, start, end, is_sized ? SYM_SIZED : SYM_LABEL, text_trim(rest));

	sym_add_symbol_section(reader->table, (struct range){ start, end }, true, false);
	entry->is_code = true;
	entry->is_last_resort = !is_sized;
	sym_add_to_part(reader->table, entry, text_of(""));
	return true;
}

static bool
read_function(struct reader *reader, struct text rest)
{
	return read_symbol(reader, rest, true);
}

static bool
read_public(struct reader *reader, struct text rest)
{
	return read_symbol(reader, rest, false);
}

static bool
take_range(struct text *rest, struct range *range)
{
	uint64_t size;

	if (!take_hex(rest, &range->from) || !take_hex(rest, &size))
		return false;
	range->to = sym_end_of(range->from, size);
	return true;
}

/* line file */
static bool
take_line(const struct reader *reader, struct text *rest, struct sym_line *line)
{
	uint64_t number;
	uint64_t file;

	if (!take_decimal(rest, &number) || !take_decimal(rest, &file))
		return false;

	const struct text path = numbered_find(&reader->files, file);

	*line = (struct sym_line){ path.length > 0 ? sym_add_file(reader->table->sources, path) : 0,
		(uint32_t)number };
	return true;
}

/* depth call-line call-file origin, and then ranges */
static bool
read_inline(struct reader *reader, struct text rest)
{
	struct inlined inlined;
	uint64_t depth;
	uint64_t origin;

	if (!(reader->table->options.flags & SYM_INLINES))
		return true;
	if (!take_decimal(&rest, &depth) || !take_line(reader, &rest, &inlined.call.call) ||
		!take_decimal(&rest, &origin))
		return false;
	inlined.depth = (uint32_t)depth;
	inlined.call.raw_name = numbered_find(&reader->origins, origin);
	while (rest.length > 0) {
		if (!take_range(&rest, &inlined.range))
			return false;
		vec_push(&reader->inlined, inlined);
	}
	return true;
}

static int
by_depth_and_start(const void *left, const void *right)
{
	const struct inlined *const a = left;
	const struct inlined *const b = right;

	if (a->depth != b->depth)
		return a->depth < b->depth ? -1 : 1;
	return (a->range.from > b->range.from) - (a->range.from < b->range.from);
}

/* Add the part of a record's range that one piece of the level above covers. */
static void
add_piece(struct sym_sources *sources, struct inlined inlined, struct piece caller,
	struct level *level)
{
	const uint64_t done = level->pieces.count > 0 ?
		level->pieces.at[level->pieces.count - 1].range.to :
		0;
	const struct range range = { max_u64(max_u64(inlined.range.from, caller.range.from), done),
		min_u64(inlined.range.to, caller.range.to) };

	if (range.from >= range.to)
		return;
	inlined.call.caller = caller.id;

	const uint32_t id = sym_add_inline(sources, inlined.call);

	sym_add_inline_range(sources, range, id, inlined.depth);
	vec_push(&level->pieces, (struct piece){ range, id });
}

/*
 * A record does not name its caller, which is whatever covers an address one level up. dump_syms
 * joins adjacent ranges even under different callers, so each is split where its caller changes.
 */
static void
link_inlines(const struct reader *reader)
{
	struct inlined *const all = reader->inlined.at;
	const size_t count = reader->inlined.count;
	struct level above = {};
	size_t next = 0;

	if (all == nullptr)
		return;
	qsort(all, count, sizeof(*all), by_depth_and_start);
	vec_push(&above.pieces, (struct piece){ RANGE_ALL, SYM_NONE });
	for (uint32_t depth = 0; above.pieces.count > 0; depth++) {
		const struct piece *caller = above.pieces.at;
		const struct piece *const end = caller + above.pieces.count;
		struct level level = {};

		for (; next < count && all[next].depth == depth; next++) {
			const struct range range = all[next].range;

			for (; caller < end && caller->range.from < range.to; caller++) {
				add_piece(reader->table->sources, all[next], *caller, &level);
				if (caller->range.to > range.to)
					break;
			}
		}
		free(above.pieces.at);
		above = level;
	}
}

/* address size line file */
static bool
read_line(struct reader *reader, struct text rest)
{
	struct range range;
	struct sym_line line;

	if (reader->table->sources == nullptr)
		return true;
	if (!take_range(&rest, &range) || !take_line(reader, &rest, &line))
		return false;
	if (range.from < range.to)
		sym_add_line(reader->table->sources, range, line);
	return true;
}

static bool
is_keyword(struct text word)
{
	for (size_t i = 0; i < word.length; i++)
		if (!isupper((unsigned char)word.bytes[i]) && word.bytes[i] != '_')
			return false;
	return true;
}

static bool
read_record(struct reader *reader, struct text line)
{
	static const struct {
		const char *keyword;
		bool (*read)(struct reader *, struct text rest);
	} records[] = {
		{ "FUNC ", read_function },
		{ "PUBLIC ", read_public },
		{ "INLINE ", read_inline },
		{ "FILE ", read_file },
		{ "INLINE_ORIGIN ", read_origin },
		{ "MODULE ", read_module },
	};

	/* Only line records have no keyword. Keywords that we do not know are for others. */
	if (text_has(text_of("0123456789abcdef"), line.bytes[0]))
		return read_line(reader, line);
	for (size_t i = 0; i < countof(records); i++)
		if (text_starts(line, records[i].keyword))
			return records[i].read(
				reader, text_after(line, strlen(records[i].keyword)));
	return is_keyword(take_word(&line));
}

static bool
read_breakpad(struct sym_table *table)
{
	struct scan scan = scan_table(table);
	struct reader reader = { .table = table };

	numbered_init(&reader.files);
	numbered_init(&reader.origins);
	while (scan_next(&scan))
		if (!read_record(&reader, scan.line))
			scan_reject(&scan);
	scan_finish(&scan, false);
	link_inlines(&reader);
	table_free(&reader.files);
	table_free(&reader.origins);
	free(reader.inlined.at);
	return true;
}

const struct sym_format sym_format_breakpad = { recognises, read_breakpad };
