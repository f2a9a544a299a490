#include <stdlib.h>

#include "base/memory.h"
#include "base/vec.h"
#include "sym/line_table.h"

enum part { LINES, INLINES, PART_COUNT };

struct unit {
	struct range_map maps[PART_COUNT]; /* to indexes of lines and of inlines */
	bool is_read[PART_COUNT];
};

struct inlined_call {
	union {
		const char *name;
		uint64_t reference;
	};
	struct sym_line call;
	uint32_t caller;
	uint32_t is_named : 1;
	uint32_t length_or_unit : 31;
};

struct sym_sources {
	struct table files;
	VEC(struct sym_line) lines;
	VEC(struct inlined_call) inlines;
	struct range_list added[PART_COUNT]; /* since the last map was built */

	const struct sym_unit_reader *reader; /* NULL if there is one unit, which is read already */
	void *reader_argument;
	struct range_list unit_ranges;
	struct range_map unit_map;
	struct range_map more_units; /* from add_more_ranges */
	bool has_more_units;
	struct unit *units;
	size_t unit_count;
};

struct sym_sources *
sym_sources_open(void)
{
	struct sym_sources *const sources = allocate(1, sizeof(*sources));

	table_init(&sources->files, 0);
	return sources;
}

void
sym_sources_close(struct sym_sources *sources)
{
	if (sources == nullptr)
		return;
	for (enum part part = 0; part < PART_COUNT; part++) {
		for (size_t i = 0; sources->units != nullptr && i < sources->unit_count; i++)
			range_map_free(&sources->units[i].maps[part]);
		free(sources->added[part].ranges.at);
	}
	table_free(&sources->files);
	range_map_free(&sources->unit_map);
	range_map_free(&sources->more_units);
	free(sources->unit_ranges.ranges.at);
	free(sources->units);
	free(sources->lines.at);
	free(sources->inlines.at);
	free(sources);
}

uint32_t
sym_add_file(struct sym_sources *sources, struct text path)
{
	return table_intern(&sources->files, path);
}

void
sym_add_line(struct sym_sources *sources, struct range range, struct sym_line line)
{
	/* Neighbours often agree, and then the map joins their ranges. */
	if (sources->lines.count == 0 ||
		memcmp(&sources->lines.at[sources->lines.count - 1], &line, sizeof(line)) != 0) {
		vec_push(&sources->lines, line);
	}

	const uint32_t index = (uint32_t)sources->lines.count - 1;

	range_list_add(
		&sources->added[LINES], (struct ranked_range){ range.from, range.to, index, 0 });
}

static void
set_name(struct inlined_call *call, struct text name)
{
	call->name = name.bytes;
	call->is_named = true;
	call->length_or_unit = name.length & INT32_MAX;
}

uint32_t
sym_add_unnamed_inline(struct sym_sources *sources, struct sym_line call, uint32_t caller,
	uint32_t unit, uint64_t reference)
{
	vec_push(&sources->inlines,
		(struct inlined_call){ .reference = reference,
			.call = call,
			.caller = caller,
			.length_or_unit = unit & INT32_MAX });
	return (uint32_t)sources->inlines.count - 1;
}

uint32_t
sym_add_inline(struct sym_sources *sources, struct sym_inline call)
{
	const uint32_t id = sym_add_unnamed_inline(sources, call.call, call.caller, 0, 0);

	set_name(&sources->inlines.at[id], call.raw_name);
	return id;
}

void
sym_add_unknown_inline(struct sym_sources *sources, struct range range)
{
	sym_add_inline_range(sources, range,
		sym_add_inline(sources, (struct sym_inline){ .caller = SYM_NONE }), UINT32_MAX);
}

void
sym_add_inline_range(struct sym_sources *sources, struct range range, uint32_t id, uint32_t depth)
{
	range_list_add(
		&sources->added[INLINES], (struct ranked_range){ range.from, range.to, id, depth });
}

void
sym_add_unit_range(struct sym_sources *sources, struct range range, uint32_t unit, uint32_t rank)
{
	range_list_add(
		&sources->unit_ranges, (struct ranked_range){ range.from, range.to, unit, rank });
}

void
sym_set_unit_reader(struct sym_sources *sources, const struct sym_unit_reader *reader,
	void *argument, size_t unit_count)
{
	sources->reader = reader;
	sources->reader_argument = argument;
	sources->unit_count = unit_count;
}

/* A later line inside the same symbol wins over this one by its start. */
static void
end_lines_with_symbols(struct sym_table *table, const struct range_list *lines)
{
	for (size_t i = 0; i < lines->ranges.count; i++) {
		struct ranked_range *const line = &lines->ranges.at[i];

		if (line->end != 0)
			continue;
		sym_sort(table);

		const uint32_t id = range_map_find(&table->ranges, line->start);

		if (id != SYM_NONE)
			line->end = sym_entry_of(table, id)->end;
	}
}

void
sym_sources_finish(struct sym_table *table)
{
	struct sym_sources *const sources = table->sources;

	if (sources->reader == nullptr && sources->lines.count == 0 && !sym_has_fault(table) &&
		!(table->options.flags & SYM_QUIET_IF_NO_LINES))
		report_add(table->report, STATUS_OK, "%s: has no source lines", table->path);
	if (sources->reader != nullptr) {
		sources->units = allocate(sources->unit_count, sizeof(*sources->units));
		range_map_build(&sources->unit_map, &sources->unit_ranges);
		return;
	}
	sources->unit_count = 1;
	sources->units = allocate(1, sizeof(*sources->units));
	end_lines_with_symbols(table, &sources->added[LINES]);
	for (enum part part = 0; part < PART_COUNT; part++)
		range_map_build(&sources->units->maps[part], &sources->added[part]);
}

static uint32_t
find_unit(struct sym_table *table, uint64_t address)
{
	struct sym_sources *const sources = table->sources;
	const uint32_t number = range_map_find(&sources->unit_map, address);

	if (likely(number != RANGE_MAP_NONE))
		return number;
	if (!sources->has_more_units && sources->reader->add_more_ranges != nullptr &&
		sym_holds_code(table, address)) {
		sources->has_more_units = true;
		sources->reader->add_more_ranges(sources->reader_argument);
		range_map_build(&sources->more_units, &sources->unit_ranges);
	}
	return range_map_find(&sources->more_units, address);
}

static ALWAYS_INLINE const struct range_map *
map_of(struct sym_sources *sources, uint32_t number, enum part part)
{
	struct unit *const unit = &sources->units[number];

	if (unlikely(!unit->is_read[part] && sources->reader != nullptr)) {
		sources->reader->read(sources->reader_argument, number, part == INLINES);
		range_map_build(&unit->maps[part], &sources->added[part]);
		unit->is_read[part] = true;
	}
	return &unit->maps[part];
}

static ALWAYS_INLINE uint32_t
find(struct sym_table *table, enum part part, uint64_t address)
{
	struct sym_sources *const sources = table->sources;

	/* The names that an archive keeps have no lines. */
	if (unlikely(sources == nullptr))
		return RANGE_MAP_NONE;

	const uint32_t number = sources->reader != nullptr ? find_unit(table, address) : 0;

	if (number == RANGE_MAP_NONE)
		return RANGE_MAP_NONE;
	return range_map_find(map_of(sources, number, part), address);
}

struct sym_line
sym_find_line(struct sym_table *table, uint64_t address)
{
	const uint32_t index = find(table, LINES, address);

	return index != RANGE_MAP_NONE ? table->sources->lines.at[index] : (struct sym_line){};
}

void
sym_visit_lines(struct sym_table *table, sym_line_visitor *visit, void *argument)
{
	struct sym_sources *const sources = table->sources;

	for (uint32_t number = 0; sources != nullptr && number < sources->unit_count; number++) {
		const struct range_map *const map = map_of(sources, number, LINES);

		for (size_t i = 0; i < map->count; i++)
			if (map->values[i] != RANGE_MAP_NONE)
				visit(argument, map->starts[i], sources->lines.at[map->values[i]]);
	}
}

struct text
sym_file_name(const struct sym_table *table, uint32_t file)
{
	return file != 0 ? table_key(&table->sources->files, file) : (struct text){};
}

uint32_t
sym_find_inline(struct sym_table *table, uint64_t address)
{
	return find(table, INLINES, address);
}

struct sym_inline
sym_get_inline(const struct sym_table *table, uint32_t id)
{
	struct sym_sources *const sources = table->sources;
	struct inlined_call *const call = &sources->inlines.at[id];

	if (!call->is_named)
		set_name(call,
			sources->reader->name(
				sources->reader_argument, call->length_or_unit, call->reference));
	return (struct sym_inline){ { call->name, call->length_or_unit }, call->call,
		call->caller };
}
