#include "record/mappings.h"

#include "os/proc.h"
#include "sym/proc_maps.h"

struct search {
	const struct rec_mappings *mappings;
	uint64_t guest_base;
	uint64_t host_address; /* or else: */
	const char *path;
	struct rec_mapping found;
};

static void
record_file(
	const struct rec_mappings *mappings, const struct sym_region *region, struct range range)
{
	struct qt_event event = qt_blank_event(QT_MMAP, 0);

	event.build_id = rec_names_map(
		mappings->names, mappings->image, region->name, range, region->file_offset);
	event.start = range.from;
	event.end = range.to;
	event.file_offset = region->file_offset;
	event.texts = &region->name;
	event.text_count = 1;
	rec_timeline_event(mappings->timeline, event);
}

static void
visit(void *argument, const struct sym_region *region)
{
	struct search *const search = argument;
	const uint64_t base = search->guest_base;

	if (search->path != nullptr ? !text_is(region->name, search->path) :
				      !range_holds((struct range){ region->start, region->end },
					      search->host_address))
		return;
	search->found = (struct rec_mapping){
		{ max_u64(region->start, base) - base, region->end - base },
		region->file_offset != NUMBER_NONE,
	};
	if (search->found.is_file)
		record_file(search->mappings, region, search->found.range);
	/* The program's first mapping is enough to tell which file it is. */
	search->path = nullptr;
}

static void
search_maps(struct search *search, uint32_t pid)
{
	struct report ignored = {};
	AUTO_BUFFER struct buffer maps = {};

	if (proc_read((pid_t)pid, "maps", &maps))
		(void)sym_proc_maps_read(buffer_text(&maps),
			(struct sym_origin){ "maps", 1, &ignored }, visit, search);
	report_free(&ignored);
}

/* Readers take the first file that is mapped for the program, but its loader runs before it. */
static void
record_program(struct rec_mappings *mappings, uint32_t tid, uint64_t guest_base)
{
	struct search search = { mappings, guest_base, UINT64_MAX, .path = mappings->image->path };

	search_maps(&search, tid);
	mappings->image->range = search.found.range;
	mappings->image->is_recorded = true;
}

struct rec_mapping
rec_mappings_locate(
	struct rec_mappings *mappings, uint32_t tid, uint64_t address, uint64_t guest_base)
{
	const uint64_t page = address / REC_PAGE * REC_PAGE;
	struct search search = { mappings, guest_base, address + guest_base,
		.found.range = { page, page + REC_PAGE } };

	if (!mappings->image->is_recorded)
		record_program(mappings, tid, guest_base);
	if (range_holds(mappings->image->range, address))
		return (struct rec_mapping){ mappings->image->range, true };
	search_maps(&search, tid);
	return search.found;
}

void
rec_mappings_unmap(struct rec_mappings *mappings, struct range range)
{
	struct qt_event event = qt_blank_event(QT_MUNMAP, 0);

	event.start = range.from;
	event.end = min_u64(range.to, NUMBER_NONE - 1);
	if (range.from < mappings->image->range.to && range.to > mappings->image->range.from)
		mappings->image->range = (struct range){};
	rec_timeline_event(mappings->timeline, event);
}
