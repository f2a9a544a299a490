/* Tell a source by its content, have it read, and put what it holds in order. */
#include <elf.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/sort.h"
#include "heap/gcj/summary.h"
#include "heap/sources/readers.h"
#include "io/input.h"
#include "magic/magic.h"

static const char *
foreign_kind(struct text content)
{
	return magic_if_binary(
		(struct text){ content.bytes, (size_t)min_u64(content.length, HEAP_PAGE) });
}

/* What to tell the user of a file that is no core and no dump, or NULL if it is a map. */
static const char *
what_else(const char *path, struct text content)
{
	const char *const foreign = foreign_kind(content);

	if (foreign != nullptr || sym_proc_maps_recognises(content))
		return foreign;
	if (content.length == 0)
		return "is empty";
	if (text_find(path_base(text_of(path)), ".bytes") != nullptr)
		return "is the memory of a libgcj dump; give its summary, the file without .bytes";
	return magic_advice(content, FILE_HEAP, "is no heap dump, core file or memory map");
}

static bool
read_input(struct heap_space *space, struct input *input, const char *path)
{
	const int fd = input_plain_file(input);

	if (!mapped_file_read(&space->file, input, space->report))
		return false;

	const struct text content = mapped_file_text(&space->file);

	space->is_damaged = space->file.is_cut;
	if (text_starts(content, ELFMAG))
		return heap_read_core(space, fd);
	if (text_starts(content, "JAVA PROFILE") && (space->needs & HEAP_NEED_OBJECTS)) {
		space->source = HEAP_HPROF;
		return true;
	}
	if (gcj_summary_recognises(content) && foreign_kind(content) == nullptr)
		return heap_read_gcj(space, path);

	const char *const advice = what_else(path, content);

	if (advice != nullptr)
		return heap_space_refuse(space, "%s", advice);
	heap_add_maps(space, content, 1);
	return true;
}

static bool
read_file(struct heap_space *space, const char *path)
{
	struct input *const input = input_open(path, space->report);

	if (input != nullptr && (space->needs & HEAP_NEED_OBJECTS) &&
		text_starts(text_skip_bom(input_peek(input)), "{")) {
		space->source = HEAP_V8_SNAPSHOT;
		space->input = input;
		return true;
	}

	const bool is_read = input != nullptr && read_input(space, input, path);

	if (strcmp(path, "-") != 0)
		space->written = heap_file_stamp(path).written;
	input_close(input);
	return is_read;
}

/* Where extents overlap, the one that starts first holds. */
static void
sort_extents(struct heap_space *space)
{
	uint64_t reach = 0;
	size_t kept = 0;

	sort_items(space->extents.at, space->extents.count, sizeof(*space->extents.at));
	for (size_t i = 0; i < space->extents.count; i++) {
		struct heap_extent *const extent = &space->extents.at[i];
		const uint64_t end = extent->start + extent->size;
		const uint64_t start = max_u64(extent->start, reach);

		if (start >= end)
			continue;
		if (extent->bytes != nullptr)
			extent->bytes += start - extent->start;
		space->extents.at[kept++] = (struct heap_extent){ start, end - start, extent->bytes,
			extent->is_zeros };
		reach = end;
	}
	space->extents.count = kept;
}

/* Where regions overlap, anonymous memory that was saved was certainly there. */
void
heap_sort_regions(struct heap_space *space)
{
	range_map_free(&space->region_ids);
	space->region_ids = (struct range_map){};
	sort_items(space->regions.at, space->regions.count, sizeof(*space->regions.at));
	for (uint32_t i = 0; i < space->regions.count; i++) {
		const struct sym_region *const region = &space->regions.at[i];
		const bool is_certain = !region_is_file(region) &&
			heap_count_saved(space, region_range(region)) > 0;

		space->has_overlaps |= i > 0 && region->start < region[-1].end;
		range_map_add(&space->region_ids,
			(struct ranked_range){ region->start, region->end, i, is_certain });
	}
	range_map_finish(&space->region_ids);
}

struct heap_space *
heap_space_open(const char *operand, unsigned needs, struct report *report)
{
	struct heap_space *const space = allocate(1, sizeof(*space));
	uint64_t pid;
	const bool is_pid = parse_decimal(text_of(operand), &pid) && access(operand, F_OK) != 0;

	space->name = format_string("%s%s", is_pid ? "process " : "",
		strcmp(operand, "-") == 0 ? "standard input" : operand);
	space->report = report;
	space->needs = needs;
	space->word_size = 8;
	space->address_digits = 16;

	bool is_good = is_pid ? heap_process_open(space, operand, needs) :
				read_file(space, operand);

	if (is_good && space->regions.count > HEAP_REGIONS_LIMIT)
		is_good = heap_space_refuse(space, "has more than %zu ranges", HEAP_REGIONS_LIMIT);
	if (!is_good) {
		heap_space_close(space);
		return nullptr;
	}
	sort_extents(space);
	heap_sort_regions(space);
	return space;
}

void
heap_space_close(struct heap_space *space)
{
	if (space == nullptr)
		return;
	heap_process_close(space);
	input_close(space->input);
	mapped_file_close(&space->file);
	mapped_file_close(&space->bytes_file);
	range_map_free(&space->region_ids);
	arena_free(&space->names);
	free(space->regions.at);
	free(space->extents.at);
	free(space->threads);
	free(space->name);
	free(space);
}
