#include "sym/formats/scan.h"

constexpr int LINES_TO_RECOGNISE = 64;
/*
 * Only the names that are printed are looked at again, so the rest need not stay in memory.
 */
constexpr ptrdiff_t KEPT_BYTES = 2 << 20;

struct scan
scan_text(struct text content)
{
	return (struct scan){ .rest = text_skip_bom(content) };
}

struct scan
scan_table(struct sym_table *table)
{
	struct scan scan = scan_text(mapped_file_text(&table->mapped));

	scan.table = table;
	scan.kept_from = table->mapped.bytes;
	return scan;
}

bool
scan_next(struct scan *scan)
{
	const char *newline;

	if (scan->table != nullptr && scan->rest.bytes - scan->kept_from > KEPT_BYTES) {
		mapped_file_release(&scan->table->mapped,
			(size_t)(scan->rest.bytes - scan->table->mapped.bytes));
		scan->kept_from = scan->rest.bytes;
	}
	while ((newline = memchr(scan->rest.bytes, '\n', scan->rest.length)) != nullptr) {
		struct text line = { scan->rest.bytes, (size_t)(newline - scan->rest.bytes) };

		scan->rest = text_after(scan->rest, line.length + 1);
		scan->number++;
		while (line.length > 0 && is_blank(line.bytes[line.length - 1]))
			line.length--;
		scan->line = line;
		if (line.length > 0)
			return true;
	}
	return false;
}

struct text
scan_unfinished(const struct scan *scan)
{
	return text_trim(scan->rest);
}

bool
scan_takes_last(struct scan *scan, const char *sign)
{
	if (text_find(scan->rest, sign) == nullptr)
		return false;
	scan->rest.length = 0;
	return true;
}

void
scan_reject(struct scan *scan)
{
	if (scan->bad_lines++ == 0)
		scan->first_bad_line = scan->number;
}

void
scan_finish(struct scan *scan, bool lacks_its_end)
{
	struct sym_table *const table = scan->table;
	const bool ends_in_line = scan_unfinished(scan).length > 0;

	if (scan->bad_lines > 0)
		report_add(table->report, STATUS_DAMAGED,
			"%s: line %zu: not understood; %zu line%s skipped", table->path,
			scan->first_bad_line, scan->bad_lines, plural(scan->bad_lines));
	scan->is_cut = table->image.is_cut = ends_in_line || lacks_its_end || table->mapped.is_cut;
	if (!scan->is_cut)
		return;
	if (!table->mapped.is_cut)
		report_add(table->report, STATUS_DAMAGED, "%s: line %zu: %s", table->path,
			scan->number + 1,
			ends_in_line ? "has no newline, so it may be cut and is not used" :
				       "the map ends too early");

	/* What would have ended the last symbol may be lost. */
	struct sym_entry *const last = table->entry_count > 0 ?
		&table->entries[table->entry_count - 1] :
		nullptr;

	for (struct sym_entry *entry = last;
		entry != nullptr && entry >= table->entries && entry->start == last->start; entry--)
		if (entry->reach != SYM_SIZED && !entry->is_open_ended)
			entry->end = min_u64(entry->end, entry->start + 1);
}

bool
scan_mostly(
	struct text content, bool (*fits)(struct text line), bool (*is_ignored)(struct text line))
{
	struct scan scan = scan_text(content);
	int fitting = 0;
	int others = 0;

	while (fitting + others < LINES_TO_RECOGNISE && scan_next(&scan)) {
		if (fits(scan.line))
			fitting++;
		else if (is_ignored == nullptr || !is_ignored(scan.line))
			others++;
	}
	return fitting > others || (others == 0 && fits(scan_unfinished(&scan)));
}

size_t
indent_of(struct text line)
{
	size_t count = 0;

	while (count + 8 <= line.length && load_le64(line.bytes + count) == EACH_BYTE(' '))
		count += 8;
	while (count < line.length && is_blank(line.bytes[count]))
		count++;
	return count;
}

struct text
take_word(struct text *rest)
{
	const struct text from = text_after(*rest, indent_of(*rest));
	size_t length = 0;

	/* Skip eight bytes at a time while none is a space or below. */
	for (uint64_t word; length + 8 <= from.length; length += 8) {
		word = load_le64(from.bytes + length);
		if ((word - EACH_BYTE(' ' + 1)) & ~word & EACH_BYTE(0x80))
			break;
	}
	while (length < from.length && !is_blank(from.bytes[length]))
		length++;
	*rest = text_after(from, length);
	return (struct text){ from.bytes, length };
}

bool
take_hex(struct text *rest, uint64_t *value)
{
	const struct text word = take_word(rest);

	return parse_hex(text_after(word, has_hex_prefix(word) ? 2 : 0), value);
}

bool
take_decimal(struct text *rest, uint64_t *value)
{
	return parse_decimal(take_word(rest), value);
}

bool
take_words(struct text *rest, const char *words)
{
	struct text wanted = text_of(words);
	struct text after = *rest;

	while (wanted.length > 0)
		if (!text_equal(take_word(&wanted), take_word(&after)))
			return false;
	*rest = after;
	return true;
}
