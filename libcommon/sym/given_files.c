#include "sym/given_files.h"

#include <inttypes.h>

#include "base/vec.h"
#include "sym/module_name.h"

struct file {
	struct sym_placement placement;
	struct sym_table *table;
	bool has_load_address;
	bool is_unplaced; /* it overlaps another, so only offsets into it mean anything */
};

struct sym_given_files {
	struct sym_resolver *resolver;
	bool takes_offsets;
	struct report *report;
	VEC(struct file) files;
	VEC(struct sym_placement) placed;
};

struct sym_given_files *
sym_given_open(const struct sym_options *options, bool takes_offsets, struct report *report)
{
	struct sym_given_files *const given = allocate(1, sizeof(*given));

	given->resolver = sym_resolver_open(options, report);
	given->takes_offsets = takes_offsets;
	given->report = report;
	return given;
}

void
sym_given_close(struct sym_given_files *given)
{
	sym_resolver_close(given->resolver);
	free(given->files.at);
	free(given->placed.at);
	free(given);
}

/* Files may interleave, as flash and RAM do. Two overlap only if a symbol starts inside the other.
 */
static bool
starts_inside(const struct file *inner, const struct file *outer, uint64_t *address)
{
	const struct range_map *const ranges = sym_ranges(inner->table);
	const struct range_map *const outer_ranges = sym_ranges(outer->table);

	for (size_t i = 0; i < ranges->count; i++) {
		*address = ranges->starts[i] + inner->placement.bias;
		if (ranges->values[i] != SYM_NONE &&
			range_map_find(outer_ranges, *address - outer->placement.bias) != SYM_NONE)
			return true;
	}
	return false;
}

static bool
check_overlap(const struct sym_given_files *given, struct file *earlier, struct file *file)
{
	uint64_t address;

	sym_sort(earlier->table);
	sym_sort(file->table);
	if (!starts_inside(file, earlier, &address) && !starts_inside(earlier, file, &address))
		return true;
	if (given->takes_offsets && !earlier->has_load_address && !file->has_load_address) {
		earlier->is_unplaced = file->is_unplaced = true;
		return true;
	}
	report_add(given->report, STATUS_FAILED,
		"%s: overlaps %s at %#" PRIx64 "; give each its load address with -b",
		file->placement.module->path, earlier->placement.module->path, address);
	return false;
}

bool
sym_given_add(struct sym_given_files *given, const char *path, const uint64_t *load_address)
{
	struct sym_module *const module = sym_resolver_read(
		given->resolver, path, SYM_UNSORTED | SYM_CODE_POINTERS);

	if (module == nullptr)
		return false;

	const uint64_t bias = load_address != nullptr ?
		*load_address - sym_facts(module->table)->link_base :
		0;
	struct file *const file = vec_push(&given->files,
		(struct file){ .placement = { module, bias, (uint32_t)given->files.count },
			.table = module->table,
			.has_load_address = load_address != nullptr });

	for (struct file *earlier = given->files.at; earlier < file; earlier++)
		if (!check_overlap(given, earlier, file))
			return false;
	return true;
}

unsigned
sym_given_address_digits(const struct sym_given_files *given)
{
	for (size_t i = 0; i < given->files.count; i++) {
		const struct sym_facts *const facts = sym_facts(given->files.at[i].table);

		if (facts->address_digits > 8 ||
			facts->link_base + given->files.at[i].placement.bias > UINT32_MAX)
			return 16;
	}
	return 8;
}

void
sym_given_locate(struct sym_given_files *given, const uint64_t addresses[], size_t count,
	struct sym_location locations[])
{
	if (given->placed.count == 0)
		for (size_t i = 0; i < given->files.count; i++)
			if (!given->files.at[i].is_unplaced)
				vec_push(&given->placed, given->files.at[i].placement);
	if (given->placed.count > 0)
		sym_locate(given->placed.at, given->placed.count, addresses, count, locations);
	else
		for (size_t i = 0; i < count; i++)
			locations[i] = SYM_NOWHERE;
}

struct sym_location
sym_given_locate_offset(struct sym_given_files *given, struct text module, uint64_t offset)
{
	struct sym_location location = SYM_NOWHERE;
	const struct file *named = nullptr;

	for (size_t i = 0; i < given->files.count; i++) {
		if (!sym_same_module(sym_facts(given->files.at[i].table)->module, module))
			continue;
		if (named != nullptr)
			return SYM_NOWHERE;
		named = &given->files.at[i];
	}
	if (named != nullptr)
		sym_locate(&named->placement, 1,
			&(uint64_t){ sym_facts(named->table)->link_base + named->placement.bias +
				offset },
			1, &location);
	return location;
}

void
sym_given_list(const struct sym_given_files *given,
	void (*visit)(void *argument, const struct sym_location *), void *argument)
{
	for (size_t i = 0; i < given->files.count; i++) {
		struct sym_table *const table = given->files.at[i].table;
		struct sym_location location = { .table = table,
			.bias = given->files.at[i].placement.bias };

		sym_sort(table);
		for (uint32_t id = SYM_NONE; (id = sym_next(table, id)) != SYM_NONE;)
			for (location.symbol = id; location.symbol != SYM_NONE;
				location.symbol = sym_next_alias(table, location.symbol))
				visit(argument, &location);
	}
}
