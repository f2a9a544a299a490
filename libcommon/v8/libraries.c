#include "v8/libraries.h"

#include <stdlib.h>

#include "base/memory.h"

/* A file is refused at so many strikes, unless far more entries agree with it. */
constexpr unsigned STRIKES_LIMIT = 3;
constexpr unsigned MATCHES_PER_STRIKE = 4;

constexpr size_t EARLY_ENTRIES_LIMIT = 256;

struct v8_library {
	struct v8_logged_library logged;
	struct v8_binding binding;
	bool is_bound;
	VEC(uint64_t) early_entries; /* sure ones, from before it was bound */
	size_t builtin_count;        /* of the samples that it was held against */
	uint64_t matches, strikes;
	uint64_t named_ticks, doubted_ticks;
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
		free(library->early_entries.at);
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
	/*
	 * Only the end of a range is sure to be mapped, so it yields to those that end before it.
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

/* Logs from Windows in 2008 name no libraries, and no log names an add-on. */
static const struct v8_location *
find_in_maps(struct v8_libraries *libraries, uint64_t address)
{
	struct sym_location found;
	const struct v8_given_map *const map = v8_binaries_find_absolute(
		libraries->binaries, address, libraries->all_logged.count > 0, &found);

	if (map == nullptr)
		return nullptr;

	const struct text path = map->library.length > 0 ? map->library :
							   sym_facts(found.table)->module;

	return location_of(libraries, path, found);
}

/* A process's own maps have its libraries where its log has them. */
static bool
are_regions_ours(const struct v8_libraries *libraries)
{
	const struct v8_binaries *const binaries = libraries->binaries;
	size_t agreeing = 0;

	for (size_t i = 0; i < binaries->regions.count; i++) {
		const struct sym_region *const region = &binaries->regions.at[i];
		const struct sym_mapping *const mapping = mapping_at(libraries, region->end - 1);

		agreeing += mapping != nullptr && mapping->end == region->end &&
			mapping->name.bytes == region->name.bytes;
	}
	return 2 * agreeing >= libraries->all_logged.count;
}

static void
add_regions(struct v8_libraries *libraries)
{
	struct v8_binaries *const binaries = libraries->binaries;

	libraries->has_tried_regions = binaries->are_regions_wanted = true;
	if (!are_regions_ours(libraries))
		return;
	binaries->are_regions_used = true;
	for (size_t i = 0; i < binaries->regions.count; i++) {
		const struct sym_region *const region = &binaries->regions.at[i];

		if (mapping_at(libraries, region->end - 1) == nullptr)
			(void)v8_libraries_add(libraries, region->name,
				(struct range){ region->start - region->file_offset, region->end },
				0, true);
	}
}

/* Windows puts programs and DLLs just above 4 GiB, or at the top of 43 or 47 bits. */
static bool
may_be_windows_image(uint64_t address)
{
	const uint64_t upper = address >> 32;

	return upper == 1 || upper >> 1 == 0x7fe >> 1 || upper >> 4 == 0x7ff;
}

/* The address as a short range has it, if just one library can be there. */
static uint64_t
shorten(const struct v8_libraries *libraries, uint64_t address)
{
	uint64_t found = address;
	size_t count = 0;

	for (size_t i = 0; i < libraries->all_logged.count; i++) {
		const struct range range = libraries->all_logged.at[i]->ranges.at[0];
		const uint64_t candidate = range.from + (uint32_t)(address - range.from);

		if (candidate < range.to && count++ == 0)
			found = candidate;
	}
	return count == 1 ? found : address;
}

static const struct sym_mapping *
find_mapping(struct v8_libraries *libraries, uint64_t *address)
{
	if (libraries->has_short_ranges && may_be_windows_image(*address))
		*address = shorten(libraries, *address);
	if (libraries->binaries->regions.count > 0 && !libraries->has_tried_regions)
		add_regions(libraries);
	return mapping_at(libraries, *address);
}

static struct sym_location
locate(const struct v8_libraries *libraries, const struct v8_library *library, uint64_t address)
{
	const struct sym_mapping *const mapping = mapping_at(libraries, address);

	if (mapping == nullptr)
		return SYM_NOWHERE;
	return v8_binding_locate(&library->binding, &library->logged, address,
		mapping->file_offset + (address - mapping->start));
}

static void
check_entry(struct v8_libraries *libraries, struct v8_library *library, uint64_t address,
	enum v8_entry_kind kind)
{
	struct v8_binding *const binding = &library->binding;
	const struct sym_location found = locate(libraries, library, address);
	const enum v8_verdict verdict = v8_check_entry(&found);

	library->matches += verdict == V8_AGREES;
	library->strikes += verdict == V8_DIFFERS;
	if (verdict == V8_DIFFERS &&
		(kind == V8_SURE_ENTRY ||
			(library->strikes >= STRIKES_LIMIT &&
				library->strikes * MATCHES_PER_STRIKE > library->matches))) {
		v8_binaries_reject(libraries->binaries, binding, library->named_ticks);
		libraries->changes++;
	} else if (verdict == V8_AGREES && binding->doubt != nullptr) {
		binding->doubt->ticks -= library->doubted_ticks;
		binding->doubt = nullptr;
		libraries->changes++;
	}
}

static void
bind_library(struct v8_libraries *libraries, struct v8_library *library)
{
	library->is_bound = true;
	library->builtin_count = libraries->builtins.count;
	library->binding = v8_binaries_bind(libraries->binaries, &library->logged,
		libraries->all_logged.at, libraries->all_logged.count, &libraries->builtins);
	for (size_t i = 0; i < library->early_entries.count; i++)
		check_entry(libraries, library, library->early_entries.at[i], V8_SURE_ENTRY);
}

/* The first ticks can come while V8 is still logging its builtins. */
static void
check_more_builtins(struct v8_libraries *libraries, struct v8_library *library)
{
	struct v8_binding *const binding = &library->binding;

	library->builtin_count = libraries->builtins.count;
	if (binding->module != nullptr &&
		v8_check_builtins(binding->module, &libraries->builtins) == V8_DIFFERS)
		v8_binaries_reject(libraries->binaries, binding, library->named_ticks);
}

void
v8_libraries_see_entry(struct v8_libraries *libraries, uint64_t address, enum v8_entry_kind kind)
{
	const struct sym_mapping *const mapping = libraries->wants_symbols ?
		mapping_at(libraries, address) :
		nullptr;

	if (mapping == nullptr)
		return;

	struct v8_library *const library = *library_slot(libraries, mapping->name);

	if (library->is_bound)
		check_entry(libraries, library, address, kind);
	else if (kind == V8_SURE_ENTRY && library->early_entries.count < EARLY_ENTRIES_LIMIT)
		vec_push(&library->early_entries, address);
}

static void
count_tick(struct v8_library *library, bool is_withheld)
{
	const struct v8_binding *const binding = &library->binding;

	if (binding->unnamed_ticks != nullptr)
		++*binding->unnamed_ticks;
	if (binding->doubt != nullptr && binding->doubt->ticks++ == 0)
		binding->doubt->path = binding->module->path;
	library->doubted_ticks += binding->doubt != nullptr && !is_withheld;
	library->named_ticks += !is_withheld;
}

const struct v8_location *
v8_libraries_find(struct v8_libraries *libraries, uint64_t address, bool is_tick)
{
	const struct sym_mapping *const mapping = find_mapping(libraries, &address);

	if (mapping == nullptr)
		return find_in_maps(libraries, address);

	struct v8_library *const library = *library_slot(libraries, mapping->name);

	if (!library->is_bound && libraries->wants_symbols)
		bind_library(libraries, library);
	if (library->builtin_count != libraries->builtins.count)
		check_more_builtins(libraries, library);

	const bool is_withheld = library->binding.doubt == &libraries->binaries->withheld;

	if (is_tick)
		count_tick(library, is_withheld);
	return location_of(libraries, mapping->name,
		is_withheld ? SYM_NOWHERE : locate(libraries, library, address));
}
