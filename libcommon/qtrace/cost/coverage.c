#include "qtrace/cost/coverage.h"

#include <fnmatch.h>

#include "qtrace/cost/places.h"
#include "qtrace/records.h"

struct choice {
	const struct qt_target *target;
	const char *globs;
	struct table verdicts; /* by path */
};

struct gathering {
	struct qt_coverage *coverage;
	struct table lines;  /* their indexes, by file and line */
	struct table counts; /* of the first instructions of functions, by table and address */
	struct sym_table *table;
	uint32_t last_file;
	struct text last_name;
};

static bool
fits(const char *globs, struct text path)
{
	AUTO_FREE char *const whole = format_string("%.*s", TEXT_FORMAT(path));
	struct text rest = text_of(globs);
	struct text item;

	while (text_split(&rest, '\n', &item)) {
		AUTO_FREE char *const glob = format_string("%.*s", TEXT_FORMAT(item));

		if (fnmatch(glob, whole, 0) == 0 ||
			fnmatch(glob, path_base(text_of(whole)).bytes, 0) == 0)
			return true;
	}
	return false;
}

/* A qt_place_test. It opens no file, so the lines of other binaries are never read. */
static bool
is_chosen(void *argument, const struct qt_memory *memory, uint64_t address)
{
	struct choice *const choice = argument;
	const struct sym_mapping *const mapping = memory != nullptr ?
		sym_space_below(memory->mappings, address) :
		nullptr;
	const bool is_mapped = mapping != nullptr && address < mapping->end;

	if (choice->globs == nullptr)
		return is_mapped && mapping->name.bytes == memory->program.bytes;
	if (!is_mapped && (address < choice->target->kernel_start || address == NUMBER_UNKNOWN))
		return false;

	const struct text path = is_mapped ? mapping->name : text_of("vmlinux");
	const size_t known = choice->verdicts.count;
	bool *const verdict = table_get(&choice->verdicts, path);

	if (choice->verdicts.count > known)
		*verdict = fits(choice->globs, path);
	return *verdict;
}

static void
turn_to(struct gathering *gathering, struct sym_table *table)
{
	if (table != gathering->table)
		gathering->last_file = 0;
	gathering->table = table;
}

static struct text
file_of(struct gathering *gathering, struct sym_line line)
{
	if (line.file != gathering->last_file)
		gathering->last_name = names_intern(
			&gathering->coverage->files, sym_file_name(gathering->table, line.file));
	gathering->last_file = line.file;
	return gathering->last_name;
}

static struct qt_covered_line *
line_at(struct gathering *gathering, struct sym_line line)
{
	const struct text file = file_of(gathering, line);
	const uint64_t key[] = { (uintptr_t)file.bytes, line.line };
	size_t *const index = table_get(
		&gathering->lines, (struct text){ (const char *)key, sizeof(key) });

	if (gathering->lines.count > gathering->coverage->lines.count) {
		*index = gathering->coverage->lines.count;
		vec_push(&gathering->coverage->lines,
			(struct qt_covered_line){ .file = file, .line = line.line });
	}
	return &gathering->coverage->lines.at[*index];
}

static uint64_t *
entry_count(struct gathering *gathering, uint64_t address)
{
	const uint64_t key[] = { (uintptr_t)gathering->table, address };

	return table_get(&gathering->counts, (struct text){ (const char *)key, sizeof(key) });
}

static void
add_place(struct gathering *gathering, const struct qt_place *place,
	const struct qt_function_entry *function)
{
	gathering->coverage->insns += place->count;
	if (function->location.unresolved != nullptr)
		*function->location.unresolved += place->count;
	if (place->line.file == 0 || place->line.line == 0)
		return;
	turn_to(gathering, function->location.in_file.table);
	if (place->link_address == function->start)
		*entry_count(gathering, function->start) += place->count;

	struct qt_covered_line *const line = line_at(gathering, place->line);

	line->insns += place->count;
	if (place->count > line->count) {
		line->count = place->count;
		line->symbol = sym_location_name(&function->location.in_file);
	}
}

/* A sym_line_visitor. */
static void
add_line(void *argument, uint64_t address, struct sym_line place)
{
	struct gathering *const gathering = argument;

	if (place.file == 0 || place.line == 0)
		return;

	struct qt_covered_line *const line = line_at(gathering, place);
	const uint32_t symbol = range_map_find(sym_ranges(gathering->table), address);

	if (line->symbol.bytes == nullptr && symbol != SYM_NONE)
		line->symbol = sym_name(gathering->table, symbol);
}

static void
add_binary(struct gathering *gathering, struct sym_table *table)
{
	turn_to(gathering, table);
	sym_sort(table);
	sym_visit_lines(table, add_line, gathering);
	for (uint32_t id = SYM_NONE; (id = sym_next(table, id)) != SYM_NONE;) {
		const struct qt_function_entry function = { .location.in_file.table = table,
			.start = sym_start(table, id) };
		const struct sym_line line = qt_function_line(&function);

		if (line.file != 0 && line.line != 0 && !text_starts(sym_name(table, id), "."))
			vec_push(&gathering->coverage->functions,
				(struct qt_covered_function){ file_of(gathering, line), line.line,
					*entry_count(gathering, function.start),
					sym_name(table, id) });
	}
}

static int
compare_positions(struct text file, uint32_t line, struct text other_file, uint32_t other_line)
{
	return file.bytes != other_file.bytes ? text_compare(file, other_file) :
						(line > other_line) - (line < other_line);
}

static int
compare_lines(const void *left, const void *right)
{
	const struct qt_covered_line *const a = left;
	const struct qt_covered_line *const b = right;

	return compare_positions(a->file, a->line, b->file, b->line);
}

static int
compare_functions(const void *left, const void *right)
{
	const struct qt_covered_function *const a = left;
	const struct qt_covered_function *const b = right;
	const int order = compare_positions(a->file, a->line, b->file, b->line);

	return order != 0 ? order : text_compare(a->symbol, b->symbol);
}

static void
gather(struct qt_coverage *coverage, const qt_place_list *places,
	const struct qt_function_table *functions)
{
	struct gathering gathering = { .coverage = coverage };
	struct table tables;

	table_init(&gathering.lines, sizeof(size_t));
	table_init(&gathering.counts, sizeof(uint64_t));
	table_init(&tables, 0);
	for (size_t i = 0; i < places->count; i++)
		add_place(
			&gathering, &places->at[i], &functions->entries.at[places->at[i].function]);
	for (size_t i = 0; i < functions->entries.count; i++) {
		struct sym_table *const table = functions->entries.at[i].location.in_file.table;

		if (table == nullptr)
			continue;
		(void)table_intern(&tables, table_number_key(&(uint64_t){ (uintptr_t)table }));
		if (tables.count > coverage->binary_count)
			add_binary(&gathering, table);
		coverage->binary_count = tables.count;
	}
	if (coverage->lines.count > 0)
		qsort(coverage->lines.at, coverage->lines.count, sizeof(*coverage->lines.at),
			compare_lines);
	if (coverage->functions.count > 0)
		qsort(coverage->functions.at, coverage->functions.count,
			sizeof(*coverage->functions.at), compare_functions);
	table_free(&gathering.lines);
	table_free(&gathering.counts);
	table_free(&tables);
}

bool
qt_coverage_read(struct qt_coverage *coverage, struct qt_trace *trace, struct qt_locator *locator,
	const char *globs, const struct selection *selection)
{
	struct choice choice = { .target = qt_target(trace), .globs = globs };
	struct qt_function_table functions;
	qt_place_list places;

	table_init(&choice.verdicts, sizeof(bool));
	qt_function_table_init(&functions);

	const bool is_read = qt_places_read(
		&places, &functions, trace, locator, selection, is_chosen, &choice);

	if (is_read) {
		*coverage = (struct qt_coverage){};
		names_init(&coverage->files);
		gather(coverage, &places, &functions);
	}
	free(places.at);
	qt_function_table_free(&functions);
	table_free(&choice.verdicts);
	return is_read;
}

void
qt_coverage_free(struct qt_coverage *coverage)
{
	free(coverage->lines.at);
	free(coverage->functions.at);
	names_free(&coverage->files);
}
