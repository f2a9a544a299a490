#include "v8/libraries.h"

#include <stdlib.h>

#include "base/memory.h"

struct v8_library {
	struct v8_logged_library logged;
	struct v8_binding binding;
	bool is_bound;
};

void
v8_libraries_init(struct v8_libraries *libraries)
{
	table_init(&libraries->by_path, sizeof(struct v8_library *));
	table_init(&libraries->known_locations, sizeof(const struct v8_location *));
}

static struct v8_library **
library_slot(struct v8_libraries *libraries, struct text path)
{
	return table_get(&libraries->by_path, path);
}

void
v8_libraries_free(struct v8_libraries *libraries)
{
	for (size_t i = 0; i < libraries->all_logged.count; i++) {
		struct v8_library *const library = *library_slot(
			libraries, libraries->all_logged.at[i]->path);

		free(library->logged.ranges.at);
		free(library);
	}
	free(libraries->all_logged.at);
	sym_space_free(libraries->space);
	table_free(&libraries->by_path);
	table_free(&libraries->known_locations);
	*libraries = (struct v8_libraries){ .locations = libraries->locations,
		.binaries = libraries->binaries,
		.wants_symbols = libraries->wants_symbols,
		.keeps_mangled = libraries->keeps_mangled };
}

static struct v8_logged_library *
logged_library_of(struct v8_libraries *libraries, struct text path)
{
	struct v8_library **const slot = library_slot(libraries, path);

	if (*slot != nullptr)
		return &(*slot)->logged;
	*slot = allocate(1, sizeof(**slot));
	(*slot)->logged.path = path = names_intern(&libraries->binaries->paths, path);
	vec_push(&libraries->all_logged, &(*slot)->logged);
	if (!libraries->is_v8_certain &&
		(libraries->all_logged.count == 1 || text_starts(v8_path_base(path), "libnode")))
		libraries->v8_path = path;
	return &(*slot)->logged;
}

bool
v8_libraries_add(struct v8_libraries *libraries, struct text path, struct range range,
	uint64_t slide, bool starts_at_file_start)
{
	if (libraries->range_count++ >= V8_RANGES_LIMIT)
		return false;

	struct v8_logged_library *const logged = logged_library_of(libraries, path);
	/* Only the end of a range is sure to be mapped, so it yields to those that end before it.
	 */
	const struct sym_mapping *const earlier = sym_space_below(libraries->space, range.to - 1);
	const uint64_t start = earlier != nullptr && earlier->end <= range.to ?
		max_u64(range.from, earlier->end) :
		range.from;

	vec_push(&logged->ranges, range);
	logged->slide = slide;
	logged->starts_at_file_start = starts_at_file_start;
	(void)sym_space_map(&libraries->space,
		&(struct sym_mapping){ .start = start,
			.end = range.to,
			.file_offset = start - range.from,
			.name = logged->path });
	return true;
}

static const struct sym_mapping *
mapping_at(const struct v8_libraries *libraries, uint64_t address)
{
	const struct sym_mapping *const mapping = sym_space_below(libraries->space, address);

	return mapping != nullptr && address < mapping->end ? mapping : nullptr;
}

bool
v8_libraries_see_builtin(struct v8_libraries *libraries, uint64_t address)
{
	const struct sym_mapping *const mapping = mapping_at(libraries, address);

	if (mapping != nullptr) {
		libraries->v8_path = mapping->name;
		libraries->is_v8_certain = true;
	}
	return mapping != nullptr;
}

bool
v8_libraries_is_v8(const struct v8_libraries *libraries, const struct v8_location *location)
{
	/* Paths are interned. */
	return location->object.bytes == libraries->v8_path.bytes;
}

static const struct v8_location *
location_of(struct v8_libraries *libraries, struct text path, struct sym_location found)
{
	const uint64_t key[] = { (uintptr_t)path.bytes, found.symbol };
	struct table *const known = &libraries->known_locations;
	const struct v8_location **const location = table_get(
		known, (struct text){ (const char *)key, sizeof(key) });

	if (*location == nullptr) {
		const struct text name = sym_location_name(&found);

		*location = v8_location_in_library(libraries->locations, path,
			name.bytes != nullptr ? sym_get(found.table, found.symbol).raw_name : name,
			name, libraries->keeps_mangled);
	}
	return *location;
}

/* Logs from Windows in 2008 name no libraries, so the user's map stands for the program. */
static const struct v8_location *
find_in_maps(struct v8_libraries *libraries, uint64_t address)
{
	struct sym_location found;
	const struct v8_given_map *const map = v8_binaries_find_absolute(
		libraries->binaries, address, &found);

	if (map == nullptr)
		return nullptr;

	const struct text path = map->library.length > 0 ? map->library :
							   sym_facts(found.table)->module;

	return location_of(libraries, path, found);
}

const struct v8_location *
v8_libraries_find(struct v8_libraries *libraries, uint64_t address, bool is_tick)
{
	const struct sym_mapping *const mapping = mapping_at(libraries, address);

	if (mapping == nullptr)
		return libraries->all_logged.count == 0 ? find_in_maps(libraries, address) :
							  nullptr;

	struct v8_library *const library = *library_slot(libraries, mapping->name);

	if (!library->is_bound && libraries->wants_symbols)
		library->binding = v8_binaries_bind(libraries->binaries, &library->logged,
			libraries->all_logged.at, libraries->all_logged.count);
	library->is_bound = true;
	if (is_tick && library->binding.unnamed_ticks != nullptr)
		++*library->binding.unnamed_ticks;
	return location_of(libraries, mapping->name,
		v8_binding_locate(&library->binding, &library->logged, address,
			mapping->file_offset + (address - mapping->start)));
}
