#include "v8/fit.h"

#include <elf.h>
#include <stdio.h>

static const char builtin_prefix[] = "Builtins_";

/* There are a few thousand builtins, in a few megabytes. */
constexpr size_t BUILTINS_PER_SAMPLE = 32;
constexpr size_t BUILTINS_STRIDE = 101;
constexpr size_t NEAR_BUILTINS = 8192;
constexpr uint64_t BUILTINS_SPAN = 8 << 20;

/* Those of x86, of Apple's processors, and of some ARM and POWER servers. */
static const uint64_t page_sizes[] = { 4 << 10, 16 << 10, 64 << 10 };

/* The file offset that a range starts at if it maps a segment, or NUMBER_UNKNOWN. */
static uint64_t
mapped_offset(const struct sym_segment *segment, const struct v8_logged_library *logged,
	struct range range)
{
	for (size_t i = 0; segment->is_code && i < countof(page_sizes); i++) {
		const uint64_t mask = page_sizes[i] - 1;
		const uint64_t from = logged->starts_at_file_start ? 0 :
								     segment->file_offset & ~mask;
		const uint64_t to = (segment->file_offset + segment->size + mask) & ~mask;

		if ((range.to & mask) == 0 && range.to - range.from == to - from)
			return from;
	}
	return NUMBER_UNKNOWN;
}

static bool
has_range(const struct sym_segment *segment, const struct v8_logged_library *logged)
{
	for (size_t i = 0; i < logged->ranges.count; i++)
		if (mapped_offset(segment, logged, logged->ranges.at[i]) != NUMBER_UNKNOWN)
			return true;
	return false;
}

/* The kernel makes one mapping of two that touch, which then ends where the second does. */
static bool
runs_into(const struct sym_segment *segment, const struct sym_segment *next)
{
	return next->is_code &&
		next->file_offset / page_sizes[0] <=
		(segment->file_offset + segment->size + page_sizes[0] - 1) / page_sizes[0];
}

bool
v8_has_code_segments(const struct sym_table *table)
{
	size_t count;
	const struct sym_segment *const segments = sym_segments(table, &count);

	while (count > 0 && !(segments[count - 1].is_code && segments[count - 1].size > 0))
		count--;
	return count > 0;
}

bool
v8_fits_segments(const struct sym_table *table, const struct v8_logged_library *logged)
{
	size_t count;
	const struct sym_segment *const segments = sym_segments(table, &count);

	for (size_t i = 0; i < count; i++) {
		if (!segments[i].is_code ||
			(i + 1 < count && runs_into(&segments[i], &segments[i + 1])))
			continue;
		if (!has_range(&segments[i], logged))
			return false;
	}
	return v8_has_code_segments(table);
}

bool
v8_link_address(const struct sym_table *table, const struct v8_logged_library *logged,
	uint64_t address, uint64_t offset, uint64_t *link_address)
{
	size_t count;
	const struct sym_segment *const segments = sym_segments(table, &count);

	if (logged->starts_at_file_start)
		return sym_address_of_offset(table, offset, link_address);
	for (size_t i = 0; i < logged->ranges.count; i++) {
		for (size_t j = 0; j < count && range_holds(logged->ranges.at[i], address); j++) {
			const uint64_t from = mapped_offset(
				&segments[j], logged, logged->ranges.at[i]);

			if (from != NUMBER_UNKNOWN)
				return sym_address_of_offset(table, from + offset, link_address);
		}
	}
	return false;
}

bool
v8_lies_inside(const struct sym_table *table, const struct v8_logged_library *logged)
{
	const struct range_map *const map = sym_ranges(table);

	for (size_t i = 0; i < logged->ranges.count; i++)
		for (size_t j = 0; j < map->count; j++)
			if (map->values[j] != RANGE_MAP_NONE &&
				range_holds(logged->ranges.at[i], map->starts[j] + logged->slide))
				return true;
	return false;
}

/*
 * A range that starts at its mapping, some unknown way into the file, serves only if that way is 0.
 * Symbols past its end show that it is not.
 */
bool
v8_fits_relative(const struct sym_table *table, const struct v8_logged_library *logged)
{
	const struct range_map *const map = sym_ranges(table);
	const struct range range = logged->ranges.at[logged->ranges.count - 1];

	return logged->starts_at_file_start || map->count < 2 ||
		map->starts[map->count - 2] - sym_facts(table)->link_base < range.to - range.from;
}

void
v8_sample_builtin(struct v8_builtin_samples *samples, struct text name, uint64_t address)
{
	if (samples->seen == 0)
		(void)snprintf(samples->first_symbol, sizeof(samples->first_symbol), "%s%.*s",
			builtin_prefix, TEXT_FORMAT(name));
	else if (address - samples->addresses[0] + BUILTINS_SPAN >= 2 * BUILTINS_SPAN)
		return;
	if (samples->seen++ % BUILTINS_PER_SAMPLE == 0 && samples->count < V8_BUILTIN_SAMPLES)
		samples->addresses[samples->count++] = address;
}

static struct text
name_of_range(struct sym_table *table, size_t index)
{
	const uint32_t id = sym_ranges(table)->values[index];

	return id != SYM_NONE ? sym_get(table, id).raw_name : text_of("");
}

/* The builtins lie together, so only the names near one are read. */
static uint32_t
find_builtin(struct sym_table *table, struct text wanted)
{
	const struct range_map *const map = sym_ranges(table);

	for (size_t near = 0; near < map->count; near += BUILTINS_STRIDE) {
		if (!text_starts(name_of_range(table, near), builtin_prefix))
			continue;
		for (size_t i = near - (size_t)min_u64(near, NEAR_BUILTINS);
			i < min_u64(near + NEAR_BUILTINS, map->count); i++)
			if (text_equal(name_of_range(table, i), wanted))
				return map->values[i];
		break;
	}
	return SYM_NONE;
}

enum v8_verdict
v8_check_builtins(struct sym_module *module, const struct v8_builtin_samples *samples)
{
	struct sym_table *const table = module->table;
	const uint32_t id = samples->count > 1 ?
		find_builtin(table, text_of(samples->first_symbol)) :
		SYM_NONE;

	if (id == SYM_NONE)
		return V8_CANNOT_TELL;
	for (size_t i = 1; i < samples->count; i++) {
		const struct sym_location found = sym_locate_one(module, 0,
			sym_start(table, id) + (samples->addresses[i] - samples->addresses[0]));

		if (found.table == nullptr || found.offset != 0)
			return V8_DIFFERS;
	}
	return V8_AGREES;
}

enum v8_verdict
v8_check_entry(const struct sym_location *found)
{
	if (found->table == nullptr)
		return V8_CANNOT_TELL;

	const struct sym_facts *const facts = sym_facts(found->table);

	/* A map can hide functions, and on POWER each has a second entry. */
	if (facts->elf_machine == 0 || facts->elf_machine == EM_PPC64 ||
		text_starts(sym_get(found->table, found->symbol).raw_name, builtin_prefix))
		return V8_CANNOT_TELL;
	return found->offset <= facts->has_thumb ? V8_AGREES : V8_DIFFERS;
}
