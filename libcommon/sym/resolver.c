#include "sym/resolver.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "sym/module_name.h"

/* With more addresses than this, sorting the whole of a file is quicker. */
constexpr size_t SUBSETS_LIMIT = 8;

struct file {
	const char *path;
	struct sym_table *table;
	uint32_t id;
	const struct range_map *ranges;
	const struct sym_facts *facts;
	uint64_t bias;
	bool has_load_address;
	bool is_unplaced; /* it overlaps another, so only offsets into it mean anything */
};

static const struct sym_location nowhere = { .symbol = SYM_NONE, .inlined = SYM_NONE };

struct sym_resolver {
	struct sym_options options;
	bool are_returns;
	bool takes_offsets;
	struct report *report;
	struct file *files;
	size_t count, capacity;
	struct sym_table *subsets[SUBSETS_LIMIT];
	uint32_t subset_count;
};

struct sym_resolver *
sym_resolver_open(const struct sym_options *options, unsigned flags, struct report *report)
{
	struct sym_resolver *const resolver = allocate(1, sizeof(*resolver));

	*resolver = (struct sym_resolver){ .options = *options,
		.are_returns = flags & SYM_RESOLVER_RETURNS,
		.takes_offsets = flags & SYM_RESOLVER_OFFSETS,
		.report = report };
	resolver->options.flags |= SYM_UNSORTED;
	return resolver;
}

void
sym_resolver_close(struct sym_resolver *resolver)
{
	for (size_t i = 0; i < resolver->subset_count; i++)
		sym_close(resolver->subsets[i]);
	for (size_t i = 0; i < resolver->count; i++)
		sym_close(resolver->files[i].table);
	free(resolver->files);
	free(resolver);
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
check_overlap(const struct sym_resolver *resolver, struct file *earlier, struct file *file)
{
	uint64_t address;

	sym_sort(earlier->table);
	sym_sort(file->table);
	if (!starts_inside(file, earlier, &address) && !starts_inside(earlier, file, &address))
		return true;
	if (resolver->takes_offsets && !earlier->has_load_address && !file->has_load_address) {
		earlier->is_unplaced = file->is_unplaced = true;
		return true;
	}
	report_add(resolver->report, STATUS_FAILED,
		"%s: overlaps %s at %#" PRIx64 "; give each its load address with -b", file->path,
		earlier->path, address);
	return false;
}

bool
sym_resolver_add(struct sym_resolver *resolver, const char *path, const uint64_t *load_address)
{
	struct sym_table *const table = sym_open(path, &resolver->options, resolver->report);

	if (table == nullptr)
		return false;
	resolver->files = grow(resolver->files, &resolver->capacity, resolver->count + 1,
		sizeof(*resolver->files));

	struct file *const file = &resolver->files[resolver->count++];

	*file = (struct file){
		.path = path,
		.table = table,
		.id = SUBSETS_LIMIT + (uint32_t)resolver->count,
		.ranges = sym_ranges(table),
		.facts = sym_facts(table),
		.bias = load_address != nullptr ? *load_address - sym_facts(table)->link_base : 0,
		.has_load_address = load_address != nullptr,
	};
	for (struct file *earlier = resolver->files; earlier < file; earlier++)
		if (!check_overlap(resolver, earlier, file))
			return false;
	return true;
}

unsigned
sym_resolver_address_digits(const struct sym_resolver *resolver)
{
	for (size_t i = 0; i < resolver->count; i++) {
		const struct file *const file = &resolver->files[i];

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
find_symbol(
	const struct file *file, uint64_t address, bool is_return, struct sym_location *location)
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
	*location = (struct sym_location){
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
	const uint64_t addresses[], size_t count, struct sym_location locations[])
{
	for (size_t i = 0; i < count; i++)
		range_map_prefetch(files[0].ranges, addresses[i] - files[0].bias);
	for (size_t i = 0; i < count; i++) {
		const struct file *file = files;

		while (file < files + file_count &&
			(file->is_unplaced ||
				!find_symbol(file, addresses[i], are_returns, &locations[i])))
			file++;
		if (file == files + file_count)
			locations[i] = nowhere;
	}
}

static void
find_in_subset(struct sym_resolver *resolver, uint64_t address, struct sym_location *location)
{
	struct file file = resolver->files[0];
	const uint64_t linked = address - file.bias;

	/* A Thumb bit and a return each move the address down by one. */
	file.table = sym_subset(file.table,
		(struct range){ linked - min_u64(linked, 2), max_u64(linked, linked + 1) });
	file.ranges = sym_ranges(file.table);
	file.id = resolver->subset_count;
	resolver->subsets[resolver->subset_count++] = file.table;
	find_in_files(&file, 1, resolver->are_returns, &address, 1, location);
}

static void
find_sources(const struct sym_resolver *resolver, struct sym_location locations[], size_t count)
{
	if (!(resolver->options.flags & (SYM_LINES | SYM_INLINES)))
		return;
	for (struct sym_location *location = locations; location < locations + count; location++) {
		if (location->table == nullptr)
			continue;
		location->line = sym_find_line(location->table, location->looked_up);
		if (resolver->options.flags & SYM_INLINES)
			location->inlined = sym_find_inline(location->table, location->looked_up);
	}
}

void
sym_resolver_find(struct sym_resolver *resolver, const uint64_t addresses[], size_t count,
	struct sym_location locations[])
{
	if (!sym_is_sorted(resolver->files[0].table) &&
		resolver->subset_count + count <= SUBSETS_LIMIT) {
		for (size_t i = 0; i < count; i++)
			find_in_subset(resolver, addresses[i], &locations[i]);
	} else {
		sym_sort(resolver->files[0].table);
		find_in_files(resolver->files, resolver->count, resolver->are_returns, addresses,
			count, locations);
	}
	find_sources(resolver, locations, count);
}

void
sym_resolver_find_offset(struct sym_resolver *resolver, struct text module, uint64_t offset,
	struct sym_location *location)
{
	const struct file *named = nullptr;
	size_t namesakes = 0;

	*location = nowhere;
	for (const struct file *file = resolver->files; file < resolver->files + resolver->count;
		file++) {
		if (sym_same_module(file->facts->module, module)) {
			named = file;
			namesakes++;
		}
	}
	if (namesakes != 1)
		return;
	sym_sort(named->table);

	const uint64_t address = named->facts->link_base + named->bias + offset;

	if (find_symbol(named, address, resolver->are_returns, location))
		find_sources(resolver, location, 1);
}

void
sym_resolver_list(const struct sym_resolver *resolver,
	void (*visit)(void *argument, const struct sym_location *), void *argument)
{
	for (uint32_t i = 0; i < resolver->count; i++) {
		struct sym_table *const table = resolver->files[i].table;
		struct sym_location location = { .table = table, .bias = resolver->files[i].bias };

		sym_sort(table);
		for (uint32_t id = SYM_NONE; (id = sym_next(table, id)) != SYM_NONE;)
			for (location.symbol = id; location.symbol != SYM_NONE;
				location.symbol = sym_next_alias(table, location.symbol))
				visit(argument, &location);
	}
}
