#include "sym/resolver.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "sym/module_name.h"

/* With more addresses than this, sorting the whole of a file is quicker. */
constexpr size_t EXCERPTS_LIMIT = 8;

struct file {
	const char *path;
	struct sym_table *table;
	uint32_t id;
	const struct range_map *ranges;
	const struct sym_facts *facts;
	uint64_t bias;
	bool has_load_address;
	bool is_adrift; /* it overlaps another, so only offsets into it mean anything */
};

static const struct sym_spot nowhere = { .symbol = SYM_NONE, .inlined = SYM_NONE };

struct sym_atlas {
	struct sym_options options;
	bool are_returns;
	bool takes_offsets;
	struct report *report;
	struct file *files;
	size_t count, capacity;
	struct sym_table *excerpts[EXCERPTS_LIMIT];
	uint32_t excerpt_count;
};

struct sym_atlas *
sym_atlas_open(const struct sym_options *options, unsigned flags, struct report *report)
{
	struct sym_atlas *const atlas = allocate(1, sizeof(*atlas));

	*atlas = (struct sym_atlas){ .options = *options,
		.are_returns = flags & SYM_ATLAS_RETURNS,
		.takes_offsets = flags & SYM_ATLAS_OFFSETS,
		.report = report };
	atlas->options.flags |= SYM_UNSETTLED;
	return atlas;
}

void
sym_atlas_close(struct sym_atlas *atlas)
{
	for (size_t i = 0; i < atlas->excerpt_count; i++)
		sym_close(atlas->excerpts[i]);
	for (size_t i = 0; i < atlas->count; i++)
		sym_close(atlas->files[i].table);
	free(atlas->files);
	free(atlas);
}

/* Two ranges overlap only if one starts inside the other. Files may interleave, as flash and RAM
 * do. */
static bool
starts_inside(const struct file *inner, const struct file *outer, uint64_t *address)
{
	for (size_t i = 0; i < inner->ranges->count; i++) {
		*address = inner->ranges->starts[i] + inner->bias;
		if (inner->ranges->values[i] != SYM_NONE &&
			range_map_find(outer->ranges, *address - outer->bias) != SYM_NONE)
			return true;
	}
	return false;
}

static bool
check_overlap(const struct sym_atlas *atlas, struct file *earlier, struct file *file)
{
	uint64_t address;

	sym_settle(earlier->table);
	sym_settle(file->table);
	if (!starts_inside(file, earlier, &address) && !starts_inside(earlier, file, &address))
		return true;
	if (atlas->takes_offsets && !earlier->has_load_address && !file->has_load_address) {
		earlier->is_adrift = file->is_adrift = true;
		return true;
	}
	report_add(atlas->report, STATUS_FAILED,
		"%s: overlaps %s at %#" PRIx64 "; give each its load address with -b", file->path,
		earlier->path, address);
	return false;
}

bool
sym_atlas_add(struct sym_atlas *atlas, const char *path, const uint64_t *load_address)
{
	struct sym_table *const table = sym_open(path, &atlas->options, atlas->report);

	if (table == nullptr)
		return false;
	atlas->files = grow(
		atlas->files, &atlas->capacity, atlas->count + 1, sizeof(*atlas->files));

	struct file *const file = &atlas->files[atlas->count++];

	*file = (struct file){
		.path = path,
		.table = table,
		.id = EXCERPTS_LIMIT + (uint32_t)atlas->count,
		.ranges = sym_ranges(table),
		.facts = sym_facts(table),
		.bias = load_address != nullptr ? *load_address - sym_facts(table)->link_base : 0,
		.has_load_address = load_address != nullptr,
	};
	for (struct file *earlier = atlas->files; earlier < file; earlier++)
		if (!check_overlap(atlas, earlier, file))
			return false;
	return true;
}

unsigned
sym_atlas_address_digits(const struct sym_atlas *atlas)
{
	for (size_t i = 0; i < atlas->count; i++) {
		const struct file *const file = &atlas->files[i];

		if (file->facts->address_digits > 8 ||
			file->facts->link_base + file->bias > UINT32_MAX)
			return 16;
	}
	return 8;
}

/* Data may be at an odd address, but for code bit 0 only says that it is Thumb. */
static uint64_t
without_thumb_bit(const struct file *file, uint64_t address)
{
	const uint32_t symbol = address & 1 ? range_map_find(file->ranges, address - 1) : SYM_NONE;

	return symbol != SYM_NONE && sym_get(file->table, symbol).is_code ? address - 1 : address;
}

/* Returns false if no symbol of the file covers the address. */
static ALWAYS_INLINE bool
find_symbol(const struct file *file, uint64_t address, bool is_return, struct sym_spot *spot)
{
	uint64_t linked = address - file->bias;
	uint64_t start;

	if (unlikely(file->facts->has_thumb))
		linked = is_return ? linked & ~UINT64_C(1) : without_thumb_bit(file, linked);

	const uint32_t symbol = range_map_find_with_start(file->ranges, linked - is_return, &start);

	if (unlikely(symbol == SYM_NONE || address == NUMBER_UNKNOWN))
		return false;
	if (unlikely(start == RANGE_MAP_RESUMED))
		start = sym_start(file->table, symbol);
	*spot = (struct sym_spot){
		.table = file->table,
		.table_id = file->id,
		.symbol = symbol,
		.bias = file->bias,
		.looked_up = linked - is_return,
		.offset = linked - start,
		.inlined = SYM_NONE,
	};
	return true;
}

static void
find_in_files(const struct file files[], size_t file_count, bool are_returns,
	const uint64_t addresses[], size_t count, struct sym_spot spots[])
{
	for (size_t i = 0; i < count; i++)
		range_map_prefetch(files[0].ranges, addresses[i] - files[0].bias);
	for (size_t i = 0; i < count; i++) {
		const struct file *file = files;

		while (file < files + file_count &&
			(file->is_adrift ||
				!find_symbol(file, addresses[i], are_returns, &spots[i])))
			file++;
		if (file == files + file_count)
			spots[i] = nowhere;
	}
}

static void
find_in_excerpt(struct sym_atlas *atlas, uint64_t address, struct sym_spot *spot)
{
	struct file file = atlas->files[0];
	const uint64_t linked = address - file.bias;

	/* A Thumb bit and a return each move the address down by one. */
	file.table = sym_excerpt(file.table,
		(struct range){ linked - min_u64(linked, 2), max_u64(linked, linked + 1) });
	file.ranges = sym_ranges(file.table);
	file.id = atlas->excerpt_count;
	atlas->excerpts[atlas->excerpt_count++] = file.table;
	find_in_files(&file, 1, atlas->are_returns, &address, 1, spot);
}

static void
find_sources(const struct sym_atlas *atlas, struct sym_spot spots[], size_t count)
{
	if (!(atlas->options.flags & (SYM_LINES | SYM_INLINES)))
		return;
	for (struct sym_spot *spot = spots; spot < spots + count; spot++) {
		if (spot->table == nullptr)
			continue;
		spot->line = sym_find_line(spot->table, spot->looked_up);
		if (atlas->options.flags & SYM_INLINES)
			spot->inlined = sym_find_inline(spot->table, spot->looked_up);
	}
}

void
sym_atlas_find(
	struct sym_atlas *atlas, const uint64_t addresses[], size_t count, struct sym_spot spots[])
{
	if (!sym_is_settled(atlas->files[0].table) &&
		atlas->excerpt_count + count <= EXCERPTS_LIMIT) {
		for (size_t i = 0; i < count; i++)
			find_in_excerpt(atlas, addresses[i], &spots[i]);
	} else {
		sym_settle(atlas->files[0].table);
		find_in_files(
			atlas->files, atlas->count, atlas->are_returns, addresses, count, spots);
	}
	find_sources(atlas, spots, count);
}

void
sym_atlas_find_offset(
	struct sym_atlas *atlas, struct text module, uint64_t offset, struct sym_spot *spot)
{
	const struct file *named = nullptr;
	size_t namesakes = 0;

	*spot = nowhere;
	for (const struct file *file = atlas->files; file < atlas->files + atlas->count; file++) {
		if (sym_same_module(file->facts->module, module)) {
			named = file;
			namesakes++;
		}
	}
	if (namesakes != 1)
		return;
	sym_settle(named->table);

	const uint64_t address = named->facts->link_base + named->bias + offset;

	if (find_symbol(named, address, atlas->are_returns, spot))
		find_sources(atlas, spot, 1);
}

void
sym_atlas_list(const struct sym_atlas *atlas,
	void (*visit)(void *argument, const struct sym_spot *), void *argument)
{
	for (uint32_t i = 0; i < atlas->count; i++) {
		struct sym_table *const table = atlas->files[i].table;
		struct sym_spot spot = { .table = table, .bias = atlas->files[i].bias };

		sym_settle(table);
		for (uint32_t id = SYM_NONE; (id = sym_next(table, id)) != SYM_NONE;)
			for (spot.symbol = id; spot.symbol != SYM_NONE;
				spot.symbol = sym_next_alias(table, spot.symbol))
				visit(argument, &spot);
	}
}
