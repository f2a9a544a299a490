/* The address map of a libgcj dump, and its .bytes file. */
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "heap/gcj/summary.h"
#include "heap/sources/readers.h"
#include "io/input.h"

/* Each record starts with the word size, as a word. */
static bool
recognise_words(struct heap_space *space, struct text bytes)
{
	static const struct text marks[] = {
		TEXT_LITERAL("\4\0\0\0"),
		TEXT_LITERAL("\0\0\0\4"),
		TEXT_LITERAL("\10\0\0\0\0\0\0\0"),
		TEXT_LITERAL("\0\0\0\0\0\0\0\10"),
	};

	for (size_t i = 0; i < countof(marks); i++) {
		if (bytes.length >= marks[i].length &&
			memcmp(bytes.bytes, marks[i].bytes, marks[i].length) == 0) {
			heap_set_words(space, (unsigned)marks[i].length, marks[i].bytes[0] == 0);
			return true;
		}
	}
	return false;
}

/* Records come in order of address, and the last is that of the last anonymous writable range. */
static bool
has_last_record(const struct heap_space *space)
{
	const struct heap_extent *const last = &space->extents.at[space->extents.count - 1];

	for (size_t i = 0; i < space->regions.count; i++) {
		const struct sym_region *const region = &space->regions.at[i];

		if (region->start >= last->start + last->size && !region_is_file(region) &&
			region->inode == 0 && text_starts(text_of(region->perms), "rw"))
			return false;
	}
	return true;
}

/* Returns NULL, or what is wrong at the start of *rest. */
static const char *
read_records(struct heap_space *space, struct text *rest)
{
	static const char cut[] = "file ends inside a record";

	if (!recognise_words(space, *rest))
		return rest->length < sizeof(uint64_t) ? cut : "not the memory of a libgcj dump";

	const size_t word = space->word_size;

	while (rest->length >= 3 * word) {
		const uint64_t start = heap_decode_word(space, rest->bytes + word);
		const uint64_t size = heap_decode_word(space, rest->bytes + 2 * word);
		const size_t held = (size_t)min_u64(size, rest->length - 3 * word);

		if (heap_decode_word(space, rest->bytes) != word || start + size < start)
			return "not the start of a record";
		heap_add_extent(space,
			(struct heap_extent){ start, held, .bytes = rest->bytes + 3 * word });
		*rest = text_after(*rest, 3 * word + held);
		if (held < size)
			return cut;
	}
	if (rest->length > 0)
		return cut;
	return has_last_record(space) ? nullptr : "file ends before its last record";
}

static void
read_bytes_file(struct heap_space *space, const char *summary_path)
{
	struct text stem = text_of(summary_path);

	stem = input_unpacked_name(stem);

	AUTO_FREE char *const plain_path = format_string("%.*s.bytes", TEXT_FORMAT(stem));
	AUTO_FREE char *const path = input_companion(plain_path);
	struct report problems = {};

	if (access(path, F_OK) != 0) {
		report_add(&problems, STATUS_DAMAGED, "%s: its memory is missing: there is no %s",
			space->name, text_is(stem, "-") ? ".bytes file beside it" : path);
	} else if (mapped_file_open(&space->bytes_file, path, &problems)) {
		struct text rest = mapped_file_text(&space->bytes_file);
		const char *const problem = read_records(space, &rest);

		if (problem != nullptr && !space->bytes_file.is_cut)
			report_add(&problems, STATUS_DAMAGED, "%s: byte %zu: %s", path,
				space->bytes_file.size - rest.length, problem);
	}
	space->is_damaged |= problems.status != STATUS_OK;
	report_copy(space->report, &problems);
	report_free(&problems);
}

bool
heap_read_gcj(struct heap_space *space, const char *path)
{
	struct gcj_section map;

	space->source = HEAP_GCJ_DUMP;
	gcj_summary_check_end(space);
	if (!gcj_summary_section(space, "address", &map))
		return true;
	heap_add_maps(space, map.lines, 2);
	read_bytes_file(space, path);

	/* If libgcj could not read the map, the records are all that is known of it. */
	if (space->regions.count > 0)
		return true;
	for (size_t i = 0; i < space->extents.count; i++) {
		const struct heap_extent *const extent = &space->extents.at[i];
		const struct sym_region region = sym_region_at(
			extent->start, extent->start + extent->size);

		if (extent->size > 0)
			heap_add_region(space, &region);
	}
	return true;
}
