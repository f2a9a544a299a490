#include "sym/given_files.h"

#include <inttypes.h>

#include "base/vec.h"
#include "sym/given_state.h"

struct sym_given_files *
sym_given_open(const struct sym_options *options, bool takes_offsets, struct report *report)
{
	struct sym_given_files *const given = allocate(1, sizeof(*given));

	given->resolver = sym_resolver_open(options, report);
	given->takes_offsets = takes_offsets;
	given->report = report;
	given->root = options->root;
	table_init(&given->named, sizeof(size_t));
	return given;
}

void
sym_given_close(struct sym_given_files *given)
{
	sym_resolver_warn(
		given->resolver, (struct sym_total){ given->reference_count, "number", "symbol" });
	sym_resolver_report_faults(given->resolver);
	for (size_t i = 0; i < given->files.count; i++)
		sym_name_index_free(&given->files.at[i].names);
	table_free(&given->named);
	sym_resolver_close(given->resolver);
	free(given->files.at);
	free(given->placed.at);
	free(given);
}

/*
 * Files may interleave, as flash and RAM do. Two overlap only if a symbol starts inside the other.
 */
static bool
starts_inside(
	const struct sym_given_file *inner, const struct sym_given_file *outer, uint64_t *address)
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
check_overlap(const struct sym_given_files *given, struct sym_given_file *earlier,
	struct sym_given_file *file)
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
	struct sym_given_file *const file = vec_push(&given->files,
		(struct sym_given_file){
			.placement = { module, bias, .id = (uint32_t)given->files.count },
			.table = module->table,
			.has_load_address = load_address != nullptr,
			.is_unplaced = given->takes_offsets && load_address == nullptr &&
				sym_facts(module->table)->is_relocatable });

	given->given_count++;
	for (struct sym_given_file *earlier = given->files.at; earlier < file; earlier++)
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
		for (size_t i = 0; i < given->given_count; i++)
			if (!given->files.at[i].is_unplaced)
				vec_push(&given->placed, given->files.at[i].placement);
	if (given->placed.count > 0)
		sym_locate(given->placed.at, given->placed.count, addresses, count, locations);
	else
		for (size_t i = 0; i < count; i++)
			locations[i] = SYM_NOWHERE;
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
