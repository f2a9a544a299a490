#include "heap/files.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "heap/mapped.h"
#include "sym/zip_member.h"

/* Each library that Android maps from inside an APK counts as a file. */
static struct range
apk_member(const struct heap_files *files, const struct sym_region *region)
{
	if (!text_ends(region->name, ".apk") || region->file_offset == 0)
		return (struct range){};
	return zip_find_member(
		mapped_file_text(&sym_resolver_find(files->resolver, region->name)->file),
		text_of(""), region->file_offset);
}

/* Give each file a list of its regions. Deleted files may share a name, but not an inode. */
static void
link_regions(struct heap_files *files)
{
	const struct heap_space *const space = files->space;
	struct table by_name;
	AUTO_BUFFER struct buffer key = {};

	table_init(&by_name, sizeof(struct heap_file *));
	for (uint32_t i = (uint32_t)space->regions.count; i-- > 0;) {
		const struct sym_region *const region = &space->regions.at[i];

		if (!region_is_file(region))
			continue;

		const struct range member = apk_member(files, region);

		key.length = 0;
		buffer_add(&key, table_number_key(&member.from));
		buffer_add(&key, table_number_key(&region->inode));
		buffer_add(&key, region->name);

		struct heap_file **const file = table_get(&by_name, buffer_text(&key));

		if (*file == nullptr) {
			*file = &files->files[files->count++];
			**file = (struct heap_file){ region->name, .first_region = RANGE_MAP_NONE,
				.member = member };
		}
		files->links[i] = (struct region_link){ *file, nullptr, (*file)->first_region };
		(*file)->first_region = i;
	}
	for (size_t i = 1; i < space->regions.count; i++)
		if (files->links[i].file == nullptr)
			files->links[i].file = files->links[i - 1].file;
	table_free(&by_name);
}

struct heap_files *
heap_files_open(struct heap_space *space, const struct sym_options *options)
{
	struct heap_files *const files = allocate(1, sizeof(*files));

	files->space = space;
	files->root = options->root;
	files->resolver = sym_resolver_open(
		&(struct sym_options){
			options->flags | SYM_UNSORTED | SYM_CODE_POINTERS, options->root },
		space->report);
	files->files = allocate(space->regions.count, sizeof(*files->files));
	files->links = allocate(space->regions.count, sizeof(*files->links));
	link_regions(files);
	return files;
}

void
heap_files_close(struct heap_files *files, uint64_t total, const char *unit, enum heap_names names)
{
	sym_resolver_warn(files->resolver,
		(struct sym_total){ total, unit, names == HEAP_CLASSES ? "class" : "symbol" });
	if (names != HEAP_CLASSES)
		sym_resolver_report_faults(files->resolver);
	for (size_t i = 0; i < files->count; i++)
		heap_file_unload(&files->files[i]);
	sym_resolver_close(files->resolver);
	arena_free(&files->arena);
	free(files->files);
	free(files->links);
	free(files);
}

uint64_t *
heap_files_take_missing(struct heap_files *files)
{
	struct sym_module *const missing = files->last_missing;

	files->last_missing = nullptr;
	return missing != nullptr ? &missing->unresolved[SYM_UNUSABLE] : nullptr;
}

/* The file that a place maps, if that cannot be used. Else NULL. */
static struct sym_module *
unusable_file(const struct heap_files *files, const struct heap_place *place)
{
	if (place->region == nullptr || !region_is_file(place->region))
		return nullptr;

	struct sym_module *const binary = heap_link_of(files, place->region)->file->binary;

	return binary->is_usable ? nullptr : binary;
}

uint64_t *
heap_unresolved_count(const struct heap_files *files, const struct heap_place *place,
	const struct sym_location *location)
{
	if (place->module != nullptr)
		return location != nullptr ?
			sym_unresolved_count(place->module->file->binary, location) :
			nullptr;

	struct sym_module *const unusable = unusable_file(files, place);

	return unusable != nullptr ? &unusable->unresolved[SYM_UNUSABLE] : nullptr;
}

struct text
heap_place_object(const struct heap_place *place)
{
	if (place->module != nullptr)
		return place->module->file->name;
	return place->region != nullptr ? place->region->name : (struct text){};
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
heap_locate(struct heap_files *files, const uint64_t addresses[], size_t count, bool wants_symbols,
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
	for (size_t first = 0, end = 0; first < count; first = end) {
		struct heap_module *const module = places[first].module;

		while (end < count && places[end].module == module)
			end++;
		if (wants_symbols && module != nullptr &&
			sym_module_table(module->file->binary) != nullptr)
			sym_locate(&(struct sym_placement){ .module = module->file->binary,
					   .bias = module->bias },
				1, addresses + first, end - first, locations + first);
		else
			for (size_t i = first; i < end; i++)
				locations[i] = SYM_NOWHERE;
	}
	for (size_t i = 0; i < count; i++)
		if (places[i].region != nullptr)
			locations[i].placement =
				2 * (uint32_t)(places[i].region + 1 - files->space->regions.at) +
				(places[i].module != nullptr);
}

struct text
heap_raw_symbol(struct heap_files *files, uint64_t address, uint64_t *offset)
{
	struct heap_place place;
	struct sym_location location;

	heap_locate(files, &address, 1, true, &place, &location);
	*offset = location.offset;

	struct sym_module *const binary = place.module != nullptr ? place.module->file->binary :
								    unusable_file(files, &place);

	if (binary != nullptr && sym_module_table(binary) == nullptr)
		files->last_missing = binary;
	return location.table != nullptr ? sym_get(location.table, location.symbol).raw_name :
					   text_of("");
}
