#include "heap/files.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "heap/mapped.h"

/* Give each file a list of its regions. Deleted files may share a name, but not an inode. */
static void
link_regions(struct heap_files *files)
{
	const struct heap_space *const space = files->space;
	struct table by_name;
	struct buffer key = {};

	table_init(&by_name, sizeof(struct heap_file *));
	for (uint32_t i = (uint32_t)space->region_count; i-- > 0;) {
		const struct sym_region *const region = &space->regions[i];

		if (!region_is_file(region))
			continue;
		key.length = 0;
		buffer_add(&key, table_number_key(&region->inode));
		buffer_add(&key, region->name);

		struct heap_file **const file = table_value(
			&by_name, table_intern(&by_name, buffer_text(&key)));

		if (*file == nullptr) {
			*file = &files->files[files->count++];
			**file = (struct heap_file){ region->name, .first_region = RANGE_MAP_NONE };
		}
		files->links[i] = (struct region_link){ *file, nullptr, (*file)->first_region };
		(*file)->first_region = i;
	}
	for (size_t i = 1; i < space->region_count; i++)
		if (files->links[i].file == nullptr)
			files->links[i].file = files->links[i - 1].file;
	buffer_free(&key);
	table_free(&by_name);
}

struct heap_files *
heap_files_open(struct heap_space *space, const struct sym_options *options)
{
	struct heap_files *const files = allocate(1, sizeof(*files));

	files->space = space;
	files->options = *options;
	files->files = allocate(space->region_count, sizeof(*files->files));
	files->links = allocate(space->region_count, sizeof(*files->links));
	link_regions(files);
	return files;
}

/* Most libraries are stripped, which is worth a word only if it shows in the rows. */
static bool
has_mattered(const struct heap_files *files, const struct heap_file *file)
{
	return file->unnamed_rows > 0 || file->problem.status != STATUS_OK ||
		(files->options.flags & (SYM_LINES | SYM_INLINES));
}

void
heap_files_close(struct heap_files *files, uint64_t rows, enum heap_names names)
{
	for (size_t i = files->count; i-- > 0;) {
		struct heap_file *const file = &files->files[i];

		if (file->unnamed_rows > 0 && !file->has_symbols)
			report_add(files->space->report, STATUS_OK,
				"%s; no %s for %" PRIu64 " of %" PRIu64 " row%s",
				file->problem.messages.bytes,
				names == HEAP_SYMBOLS ? "symbol" : "class", file->unnamed_rows,
				rows, plural(rows));
		else if (names == HEAP_SYMBOLS && file->has_symbols && has_mattered(files, file))
			report_copy(files->space->report, &file->problem);
		heap_file_unload(file);
	}
	arena_free(&files->arena);
	free(files->files);
	free(files->links);
	free(files);
}

uint64_t *
heap_files_take_blame(struct heap_files *files)
{
	struct heap_file *const file = files->blamed;

	files->blamed = nullptr;
	return file != nullptr ? &file->unnamed_rows : nullptr;
}

/* A section's name, such as .text, stands where no function's is known. */
static bool
is_named(const struct sym_location *location)
{
	return location->table != nullptr &&
		!text_starts(sym_get(location->table, location->symbol).raw_name, ".");
}

/* The file that has left a place without a symbol, or NULL. */
static struct heap_file *
file_at_fault(const struct heap_files *files, const struct heap_place *place,
	const struct sym_location *location)
{
	if (place->module != nullptr)
		return location != nullptr && !is_named(location) ? place->module->file : nullptr;
	if (place->region == nullptr || !region_is_file(place->region))
		return nullptr;

	struct heap_file *const file = heap_link_of(files, place->region)->file;

	return file->is_usable ? nullptr : file;
}

uint64_t *
heap_place_blame(const struct heap_files *files, const struct heap_place *place,
	const struct sym_location *location)
{
	struct heap_file *const file = file_at_fault(files, place, location);

	return file != nullptr ? &file->unnamed_rows : nullptr;
}

struct text
heap_place_object(const struct heap_place *place)
{
	if (place->module != nullptr)
		return place->module->file->name;
	return place->region != nullptr ? place->region->name : (struct text){};
}

static bool
has_symbols(const struct heap_files *files, struct heap_module *module)
{
	struct heap_file *const file = module->file;

	if (module->resolver == nullptr) {
		const uint64_t first_page = file->segments->p_vaddr & -(uint64_t)HEAP_PAGE;
		const uint64_t load_address = module->bias + first_page;

		module->resolver = sym_resolver_open(&files->options, 0, &file->problem);
		file->has_symbols = sym_resolver_add(module->resolver, file->path, &load_address);
	}
	return file->has_symbols;
}

/* Addresses that are sure to have the same place. */
static ALWAYS_INLINE struct range
range_of_place(const struct heap_space *space, const struct heap_place *place)
{
	if (place->module == nullptr || space->has_overlaps)
		return (struct range){};
	return (struct range){ max_u64(place->region->start, place->module->range.from),
		min_u64(place->region->end, place->module->range.to) };
}

void
heap_locate(struct heap_files *files, const uint64_t addresses[], size_t count,
	struct heap_place places[], struct sym_location locations[])
{
	struct heap_place place = {};
	struct range same = {};

	for (size_t i = 0; i < count; i++) {
		if (!range_holds(same, addresses[i])) {
			place = heap_place_at(files, addresses[i]);
			same = range_of_place(files->space, &place);
		}
		places[i] = place;
	}
	for (size_t first = 0, end = 0; locations != nullptr && first < count; first = end) {
		struct heap_module *const module = places[first].module;

		while (end < count && places[end].module == module)
			end++;
		if (module != nullptr && has_symbols(files, module))
			sym_resolver_find(module->resolver, addresses + first, end - first,
				locations + first);
		else
			memset(locations + first, 0, (end - first) * sizeof(*locations));
	}
}

struct text
heap_raw_symbol(struct heap_files *files, uint64_t address, uint64_t *offset)
{
	struct heap_place place;
	struct sym_location location;

	heap_locate(files, &address, 1, &place, &location);
	*offset = location.offset;

	struct heap_file *const file = file_at_fault(files, &place, &location);

	if (file != nullptr && !file->has_symbols)
		files->blamed = file;
	return location.table != nullptr ? sym_get(location.table, location.symbol).raw_name :
					   text_of("");
}
