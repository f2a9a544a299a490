/* Write random maps to the file that is named, and hold their lookups against a linear search. */
#include "sym/symtab.h"

#include <inttypes.h>
#include <stdio.h>

#include "check.h"

constexpr size_t SYMBOLS_LIMIT = 200;
constexpr int TRIALS = 300;

struct model {
	bool is_perf;
	size_t count;
	struct range ranges[SYMBOLS_LIMIT];
};

/* In clusters, near or far apart, with ranges that nest and overlap. No two start together. */
static void
invent(struct model *model)
{
	uint64_t start = 0x1000;

	model->is_perf = random_below(2);
	model->count = 1 + (size_t)random_below(SYMBOLS_LIMIT);
	for (size_t i = 0; i < model->count; i++) {
		const size_t place = (size_t)random_below(i + 1);
		const uint64_t gap = UINT64_C(1) << (random_below(30) > 0 ? 5 : random_below(50));
		const uint64_t size = UINT64_C(1) << random_below(10);

		start += 1 + random_below(gap);
		model->ranges[i] = model->ranges[place];
		model->ranges[place] = (struct range){ start, start + 1 + random_below(size) };
	}
}

static void
write_map(const struct model *model, const char *path)
{
	FILE *const file = fopen(path, "w");

	CHECK(file != nullptr);
	for (const struct range *range = model->ranges; range < model->ranges + model->count;
		range++)
		CHECK(fprintf(file, "%016" PRIx64 " %016" PRIx64 " %ssymbol\n", range->from,
			      range->to - range->from, model->is_perf ? "" : "D ") > 0);
	CHECK(fclose(file) == 0);
}

/* The start of the symbol at an address, or 0. In a perf map the last wins, and else the inner. */
static uint64_t
search(const struct model *model, uint64_t address)
{
	uint64_t start = 0;

	for (const struct range *range = model->ranges; range < model->ranges + model->count;
		range++)
		if (range->from <= address && address < range->to &&
			(model->is_perf || range->from > start))
			start = range->from;
	return start;
}

static uint64_t
look_up(const struct sym_table *table, uint64_t address)
{
	const uint32_t id = range_map_find(sym_ranges(table), address);

	return id != SYM_NONE ? sym_start(table, id) : 0;
}

static void
check_subsets(const struct model *model, const struct sym_table *whole)
{
	for (int i = 0; i < 10; i++) {
		const uint64_t end = model->ranges[random_below(model->count)].to;
		const uint64_t address = end - random_below(3);
		struct sym_table *const subset = sym_subset(
			whole, (struct range){ address, address + 1 });

		CHECK(look_up(subset, address) == search(model, address));
		sym_close(subset);
	}
}

static void
check_edges(const struct model *model, const struct sym_table *table)
{
	for (size_t i = 0; i < model->count; i++) {
		const struct range range = model->ranges[i];
		const uint64_t edges[] = { range.from - 1, range.from, range.to - 1, range.to };

		for (size_t edge = 0; edge < countof(edges); edge++)
			CHECK(look_up(table, edges[edge]) == search(model, edges[edge]));
	}
	CHECK(look_up(table, 0) == 0 && look_up(table, UINT64_MAX) == 0);
}

int
main(int argc, char **argv)
{
	static struct model model;
	struct report report = {};

	CHECK(argc == 2);
	for (int trial = 0; trial < TRIALS; trial++) {
		invent(&model);
		write_map(&model, argv[1]);

		struct sym_table *const table = sym_open(
			argv[1], &(struct sym_options){ .flags = SYM_UNSORTED }, &report);

		CHECK(table != nullptr && report.status == STATUS_OK);
		check_subsets(&model, table);
		sym_sort(table);
		check_edges(&model, table);
		sym_close(table);
	}
	return 0;
}
