/* Chromium's StatsTable: a row for each counter, with a cell for each thread slot. */
#include "base/unicode.h"
#include "counters/formats/family.h"

constexpr size_t SIZE_AT = 4;
constexpr size_t ROWS_AT = 8;
constexpr size_t SLOTS_AT = 12;
constexpr size_t HEADER_SIZE = 16;
constexpr size_t THREAD_NAME_LENGTH = 32;
constexpr size_t ID_SIZE = 4;

/* Only the table's size tells them apart. */
static const struct variant {
	size_t character_size;
	size_t name_length;
} variants[] = { { 1, 64 }, { 1, 32 }, { 2, 32 }, { 4, 32 } };

/* Offsets in the file. */
struct table_plan {
	const struct variant *variant;
	uint64_t rows, slots;
	uint64_t tids_at, pids_at, names_at, cells_at;
};

static uint64_t
extent(const char *header)
{
	return load_le32(header + SIZE_AT);
}

static bool
plan_table(const char *header, struct table_plan *plan)
{
	plan->rows = load_le32(header + ROWS_AT);
	plan->slots = load_le32(header + SLOTS_AT);
	if (plan->slots == 0 || plan->rows * plan->slots > extent(header))
		return false;
	for (size_t i = 0; i < countof(variants); i++) {
		const size_t width = variants[i].character_size;

		plan->variant = &variants[i];
		plan->tids_at = HEADER_SIZE + plan->slots * THREAD_NAME_LENGTH * width;
		plan->pids_at = plan->tids_at + plan->slots * ID_SIZE;
		plan->names_at = plan->pids_at + plan->slots * ID_SIZE;
		plan->cells_at = plan->names_at + plan->rows * variants[i].name_length * width;
		if (plan->cells_at + plan->rows * plan->slots * CELL_SIZE == extent(header))
			return true;
	}
	return false;
}

/* The name at an index of an array of them, as UTF-8. */
static struct text
name_at(struct snapshot *snapshot, const char *names, size_t index, size_t length, size_t width)
{
	const char *const field = names + index * length * width;

	if (width == 1)
		return text_in_field(field, length);

	char utf8[THREAD_NAME_LENGTH * UTF8_LIMIT];
	const char *const end = put_wide_string(utf8, field, length, width);

	return end == utf8 ?
		text_of("") :
		arena_copy(&snapshot->texts, (struct text){ utf8, (size_t)(end - utf8) });
}

static void
read_threads(struct snapshot *snapshot, const struct table_plan *plan, struct text file)
{
	snapshot->threads = grow(snapshot->threads, &snapshot->thread_capacity, plan->slots,
		sizeof(*snapshot->threads));
	for (size_t i = 0; i < plan->slots; i++)
		snapshot->threads[i] = (struct counter_thread){
			.name = name_at(snapshot, file.bytes + HEADER_SIZE, i, THREAD_NAME_LENGTH,
				plan->variant->character_size),
			.tid = (int32_t)load_le32(file.bytes + plan->tids_at + i * ID_SIZE),
			.pid = (int32_t)load_le32(file.bytes + plan->pids_at + i * ID_SIZE),
		};
}

static void
add_row(struct snapshot *snapshot, struct text name, struct text cells, uint32_t row)
{
	struct counter *const counter = snapshot_add(snapshot);
	const bool is_maximum = text_starts(name, "c: ") && text_ends(name, "MAX");
	int64_t sum = 0;

	*counter = (struct counter){
		.name = name,
		.stored = cells,
		.kind = is_maximum ? "maximum" : "counter",
		.position = row,
		.unit = unit_of_prefix(name),
		.is_per_thread = true,
		.is_gauge = is_maximum,
		.is_maximum = is_maximum,
	};
	for (size_t offset = 0; offset < cells.length; offset += CELL_SIZE)
		sum += counter_cell(counter, offset);
	counter->value = sum;
	if (snapshot->wanted_parts != PARTS_THREADS)
		return;
	for (size_t offset = 0; offset < cells.length; offset += CELL_SIZE) {
		const int32_t slot = (int32_t)(offset / CELL_SIZE);

		snapshot_add_part(snapshot,
			(struct counter_part){ slot, slot, counter_cell(counter, offset) });
	}
}

/* A row without a name may be followed by others, so all are scanned. */
static void
read_rows(struct snapshot *snapshot, const struct table_plan *plan, struct text file)
{
	const size_t row_size = plan->slots * CELL_SIZE;
	uint32_t lost = 0;

	for (uint32_t row = 0; row < plan->rows; row++) {
		const struct text name = name_at(snapshot, file.bytes + plan->names_at, row,
			plan->variant->name_length, plan->variant->character_size);
		const uint64_t cells_at = plan->cells_at + row * row_size;

		if (name.length > 0 && cells_at + row_size > file.length)
			lost++;
		else if (name.length > 0)
			add_row(snapshot, name, (struct text){ file.bytes + cells_at, row_size },
				row);
	}
	if (snapshot->count > 0)
		snapshot->counters[snapshot->count - 1].is_unfinished = true;

	if (lost > 0)
		snapshot_note(snapshot, SNAPSHOT_DAMAGED,
			"byte %zu: file ends before the values of %u counter%s", file.length, lost,
			plural(lost));
	else if (snapshot->count == plan->rows && plan->rows > 0)
		snapshot_note(snapshot, SNAPSHOT_ODD,
			"all %zu rows are in use; Chromium drops any further counter",
			snapshot->count);
	else if (file.length < extent(file.bytes))
		snapshot_note(snapshot, SNAPSHOT_ODD, "is cut, but has all of its %zu counters",
			snapshot->count);
}

static void
parse(struct snapshot *snapshot, struct text file)
{
	struct table_plan plan;

	if (extent(file.bytes) == 0) {
		snapshot_note(
			snapshot, SNAPSHOT_STARTING, "the writer has not filled in its header");
	} else if (!plan_table(file.bytes, &plan)) {
		snapshot_note(snapshot, SNAPSHOT_DAMAGED,
			"byte %zu: the table's size does not fit its rows and slots", SIZE_AT);
	} else if (file.length < plan.cells_at) {
		snapshot_note(snapshot, SNAPSHOT_DAMAGED, "byte %zu: file ends before any value",
			file.length);
	} else {
		if (snapshot->wanted_parts == PARTS_THREADS)
			read_threads(snapshot, &plan, file);
		read_rows(snapshot, &plan, file);
	}
}

const struct counter_family family_statstable = {
	.name = "statstable",
	.magic = "\x13\x13\x13\x13",
	.header_size = HEADER_SIZE,
	.parts = PARTS_THREADS,
	.extent = extent,
	.parse = parse,
};
