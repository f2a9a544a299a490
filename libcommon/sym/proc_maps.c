#include "sym/proc_maps.h"

#include "sym/formats/scan.h"

/* A region and the "Key: N kB" lines after it. */
struct entry {
	struct sym_region region; /* empty before the first, and after a bad line */
	uint64_t shared_dirty, private_dirty;
	size_t key_count;
};

struct sym_region
sym_region_at(uint64_t start, uint64_t end)
{
	return (struct sym_region){ start, end, NUMBER_NONE, 0, TEXT_LITERAL(""), "",
		NUMBER_UNKNOWN, NUMBER_UNKNOWN, NUMBER_UNKNOWN, NUMBER_UNKNOWN };
}

static bool
are_perms(struct text word)
{
	static const char choices[][3] = { "r-", "w-", "x-", "ps" };

	for (size_t i = 0; i < word.length && i < countof(choices); i++)
		if (!text_has(text_of(choices[i]), word.bytes[i]))
			return false;
	return word.length == countof(choices);
}

/* START-END PERMS OFFSET MAJOR:MINOR INODE NAME */
static bool
parse_region(struct text line, struct sym_region *region)
{
	struct text end = take_word(&line);
	struct text start;
	uint64_t offset;

	*region = sym_region_at(0, 0);
	if (!text_split(&end, '-', &start) || !parse_hex(start, &region->start) ||
		!parse_hex(end, &region->end) || region->start >= region->end)
		return false;

	const struct text perms = take_word(&line);

	if (!are_perms(perms) || !take_hex(&line, &offset) || !text_has(take_word(&line), ':') ||
		!take_decimal(&line, &region->inode))
		return false;
	memcpy(region->perms, perms.bytes, perms.length);
	region->name = text_after(line, indent_of(line));
	if (text_starts(region->name, "/"))
		region->file_offset = offset;
	return true;
}

static bool
parse_key(struct text line, struct entry *entry)
{
	const struct text key = take_word(&line);
	const struct {
		struct text key;
		uint64_t *bytes;
	} wanted[] = {
		{ TEXT_LITERAL("Rss:"), &entry->region.rss },
		{ TEXT_LITERAL("Pss:"), &entry->region.pss },
		{ TEXT_LITERAL("Swap:"), &entry->region.swap },
		{ TEXT_LITERAL("Shared_Dirty:"), &entry->shared_dirty },
		{ TEXT_LITERAL("Private_Dirty:"), &entry->private_dirty },
	};
	uint64_t kilobytes;

	if (!text_ends(key, ":"))
		return false;
	entry->key_count++;
	for (size_t i = 0; i < countof(wanted); i++) {
		if (!text_equal(key, wanted[i].key))
			continue;
		if (!take_decimal(&line, &kilobytes) || kilobytes > INT64_MAX / 1024)
			return false;
		*wanted[i].bytes = kilobytes * 1024;
	}
	return true;
}

static void
deliver(struct entry *entry, void (*visit)(void *, const struct sym_region *), void *argument)
{
	if (entry->shared_dirty != NUMBER_UNKNOWN && entry->private_dirty != NUMBER_UNKNOWN)
		entry->region.dirty = entry->shared_dirty + entry->private_dirty;
	if (entry->region.end != 0)
		visit(argument, &entry->region);
}

/*
 * Without its newline, a line is known to be whole, or to lack nothing of use, only in these cases.
 */
static bool
ends_well(struct text line)
{
	return text_starts(line, "VmFlags:") || (text_ends(line, "]") && !text_has(line, '/'));
}

bool
sym_proc_maps_recognises(struct text text)
{
	struct scan scan = scan_text(text);
	struct sym_region region;

	return parse_region(scan_next(&scan) ? scan.line : scan_unfinished(&scan), &region);
}

bool
sym_proc_maps_read(struct text text, struct sym_origin origin,
	void (*visit)(void *argument, const struct sym_region *), void *argument)
{
	struct text rest = text_skip_bom(text);
	struct entry entry = {};
	size_t keys_before = 0;
	size_t number = origin.first_line;
	size_t bad_line = 0;
	bool is_cut = false;
	/* Blanks at the end are a part of a name, unless a terminal has padded every line. */
	const bool is_padded = text_find(text, " [stack] ") != nullptr;
	struct text line;

	for (; text_split(&rest, '\n', &line); number++) {
		struct sym_region region;

		is_cut = rest.bytes == nullptr && !ends_well(line) && text_trim(line).length > 0;
		if (is_cut)
			break;

		line.length -= text_ends(line, "\r");
		if (is_padded)
			line = text_trim(line);
		if (text_trim(line).length == 0 || parse_key(line, &entry))
			continue;
		if (!parse_region(line, &region)) {
			region.end = 0;
			bad_line = bad_line != 0 ? bad_line : number;
		}
		deliver(&entry, visit, argument);
		keys_before = entry.key_count;
		entry = (struct entry){ region, NUMBER_UNKNOWN, NUMBER_UNKNOWN, 0 };
	}
	deliver(&entry, visit, argument);

	/* Every entry of smaps has the same keys, but for a Name that Android gives to some. */
	const char *problem = entry.key_count + 1 < keys_before ? "file ends inside an entry" :
								  nullptr;

	if (is_cut)
		problem = "the last line has no newline and may be cut, so it is left out";
	if (bad_line != 0)
		problem = "not a line of a memory map";
	if (problem != nullptr)
		report_add(origin.report, STATUS_DAMAGED, "%s: line %zu: %s", origin.name,
			bad_line != 0 ? bad_line : number - !is_cut, problem);
	return problem == nullptr;
}
