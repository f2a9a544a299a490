/*
 * A trace's list of blocks does not say which process ran each, and programs share addresses. Most
 * blocks have the bytes of some file that was mapped at their address. Only for the others is the
 * trace replayed, as far as needed to see in which mapping they ran.
 */
#include "qtrace/code_check.h"

#include "base/arena.h"
#include "base/sort.h"
#include "base/table.h"
#include "base/vec.h"
#include "qtrace/exec/blocks.h"

/* Linux patches its own code, though in few blocks. */
constexpr size_t PATCHED_ONE_IN = 4;

/* See splits_blocks. */
constexpr int CLEAN_START_CREDIT = 2;
constexpr int SPLITS_LIMIT = 16;
constexpr size_t LEAST_SPLITS = 3;

/* A file at one load address, however often and in whichever parts it was mapped there. */
struct load {
	struct text path;
	uint64_t bias; /* an address less its file offset */
	struct range range;
	bool is_checked, differs;
};

struct sorted_block {
	uint64_t address;
	uint32_t block;
};

struct qt_code_check {
	struct sym_resolver *resolver;
	struct qt_trace *trace;
	struct report ignored; /* what is wrong with the trace is for its own readers to say */
	bool is_loaded;
	uint32_t first_kernel_block; /* 0 if there is none */

	VEC(struct sorted_block) blocks;
	VEC(struct load) loads;
	struct table load_numbers; /* by bias and path, from 1 */
	struct buffer key;
	struct arena paths;

	struct qt_blocks *replay;
	bool is_replayed;
	uint32_t
		*first_loads; /* by block: 0 until it has run; then its load's number, or NO_LOAD */
};

constexpr uint32_t NO_LOAD = UINT32_MAX;

struct qt_code_check *
qt_code_check_open(const struct qt_trace *trace, struct sym_resolver *resolver)
{
	struct qt_code_check *const check = allocate(1, sizeof(*check));

	check->resolver = resolver;
	check->trace = qt_reopen(trace, &check->ignored);
	table_init(&check->load_numbers, sizeof(uint32_t));
	return check;
}

void
qt_code_check_close(struct qt_code_check *check)
{
	if (check->replay != nullptr)
		qt_blocks_close(check->replay);
	qt_close(check->trace);
	report_free(&check->ignored);
	table_free(&check->load_numbers);
	buffer_free(&check->key);
	arena_free(&check->paths);
	free(check->first_loads);
	free(check->blocks.at);
	free(check->loads.at);
	free(check);
}

static uint32_t *
load_number(struct qt_code_check *check, struct text path, uint64_t bias)
{
	check->key.length = 0;
	buffer_add(&check->key, table_number_key(&bias));
	buffer_add(&check->key, path);
	return table_get(&check->load_numbers, buffer_text(&check->key));
}

static void
read_loads(struct qt_code_check *check)
{
	struct qt_events *const events = qt_events_open(check->trace);
	struct qt_event event;

	while (events != nullptr && qt_events_next(events, &event) == QT_RECORD) {
		if (event.kind != QT_MMAP || event.text_count == 0 || event.texts[0].length == 0)
			continue;

		const uint64_t bias = event.start - event.file_offset;
		uint32_t *const number = load_number(check, event.texts[0], bias);

		if (*number == 0) {
			vec_push(&check->loads,
				(struct load){ arena_copy(&check->paths, event.texts[0]), bias,
					.range = { event.start, event.end } });
			*number = (uint32_t)check->loads.count;
		}

		struct range *const range = &check->loads.at[*number - 1].range;

		*range = (struct range){ min_u64(range->from, event.start),
			max_u64(range->to, event.end) };
	}
	qt_events_close(events);
}

static void
load_code(struct qt_code_check *check)
{
	if (check->is_loaded)
		return;
	check->is_loaded = true;
	if (check->trace == nullptr || !qt_code_load(check->trace))
		return;
	for (uint32_t block = 1; block < qt_code_count(check->trace); block++)
		vec_push(&check->blocks,
			(struct sorted_block){ qt_code(check->trace, block)->address, block });
	for (size_t i = 0; i < check->blocks.count && check->first_kernel_block == 0; i++)
		if (check->blocks.at[i].address >= qt_target(check->trace)->kernel_start)
			check->first_kernel_block = check->blocks.at[i].block;
	sort_items(check->blocks.at, check->blocks.count, sizeof(*check->blocks.at));
	check->first_loads = allocate(qt_code_count(check->trace), sizeof(uint32_t));
	read_loads(check);
}

/* The index of the first block at or above an address. */
static size_t
blocks_below(const struct qt_code_check *check, uint64_t address)
{
	return address > 0 ? sorted_above(check->blocks.at, check->blocks.count,
				     sizeof(*check->blocks.at), address - 1) :
			     0;
}

static struct text
bytes_of(const struct qt_code_check *check, struct sorted_block block)
{
	return qt_code_bytes(check->trace, qt_code(check->trace, block.block));
}

static bool
starts_with(struct text bytes, struct text start)
{
	return bytes.length >= start.length &&
		text_equal((struct text){ bytes.bytes, start.length }, start);
}

static bool
is_in_file(const struct qt_code_check *check, const struct load *load, struct sorted_block block)
{
	if (!range_holds(load->range, block.address))
		return false;

	const struct text file = mapped_file_text(
		&sym_resolver_find(check->resolver, load->path)->file);
	struct text ran = bytes_of(check, block);

	ran.length = (size_t)min_u64(ran.length, load->range.to - block.address);
	return starts_with(
		text_after(file, (size_t)min_u64(block.address - load->bias, file.length)), ran);
}

static uint32_t
load_at(struct qt_code_check *check, const struct qt_span *span, uint32_t block)
{
	const uint64_t address = qt_code(check->trace, block)->address;
	const struct sym_mapping *const mapping = span->thread != nullptr ?
		sym_space_below(span->thread->memory->mappings, address) :
		nullptr;
	const uint32_t number = mapping != nullptr && address < mapping->end ?
		*load_number(check, mapping->name, mapping->start - mapping->file_offset) :
		0;

	return number != 0 ? number : NO_LOAD;
}

/* The number of the load in which a block first ran; 0 if it never did. */
static uint32_t
first_load(struct qt_code_check *check, uint32_t block)
{
	static const struct selection all = { .time = RANGE_ALL, .address = RANGE_ALL };
	const size_t block_count = qt_code_count(check->trace);

	if (check->replay == nullptr && !check->is_replayed)
		check->replay = qt_blocks_open(check->trace, QT_NEED_THREADS, &all);
	while (check->first_loads[block] == 0 && !check->is_replayed) {
		const struct qt_span *const span = check->replay != nullptr ?
			qt_blocks_next(check->replay) :
			nullptr;

		check->is_replayed = span == nullptr;
		for (size_t i = 0; span != nullptr && i < span->count; i++)
			if (span->blocks[i] < block_count &&
				unlikely(check->first_loads[span->blocks[i]] == 0))
				check->first_loads[span->blocks[i]] = load_at(
					check, span, span->blocks[i]);
	}
	return check->first_loads[block];
}

/* A trace from reset runs at physical addresses, in no file, until the kernel's own begin. */
static bool
is_boot_code(struct qt_code_check *check, uint32_t block)
{
	return block < check->first_kernel_block && first_load(check, 1) == NO_LOAD;
}

static bool
load_differs(struct qt_code_check *check, uint32_t number)
{
	const struct load *const load = &check->loads.at[number - 1];
	VEC(const struct load *) others = {};
	bool differs = false;

	for (const struct load *other = check->loads.at;
		other < check->loads.at + check->loads.count; other++)
		if (other != load && other->range.from < load->range.to &&
			load->range.from < other->range.to)
			vec_push(&others, other);

	for (size_t i = blocks_below(check, load->range.from),
		    end = blocks_below(check, load->range.to);
		i < end && !differs; i++) {
		bool is_explained = is_in_file(check, load, check->blocks.at[i]);

		for (size_t j = 0; j < others.count && !is_explained; j++)
			is_explained = is_in_file(check, others.at[j], check->blocks.at[i]);
		differs = !is_explained && !is_boot_code(check, check->blocks.at[i].block) &&
			first_load(check, check->blocks.at[i].block) == number;
	}
	free(others.at);
	return differs;
}

bool
qt_code_differs(struct qt_code_check *check, const struct sym_mapping *mapping)
{
	load_code(check);

	const uint32_t number = *load_number(
		check, mapping->name, mapping->start - mapping->file_offset);

	if (number == 0)
		return false;

	struct load *const load = &check->loads.at[number - 1];

	if (!load->is_checked)
		load->differs = load_differs(check, number);
	load->is_checked = true;
	return load->differs;
}

static bool
kernel_bytes_differ(const struct qt_code_check *check, const struct sym_table *kernel)
{
	size_t segment_count;
	const struct sym_segment *const segments = sym_segments(kernel, &segment_count);
	size_t compared = 0;
	size_t differing = 0;

	for (const struct sym_segment *segment = segments; segment < segments + segment_count;
		segment++) {
		const uint64_t start = max_u64(
			segment->address, qt_target(check->trace)->kernel_start);

		for (size_t i = blocks_below(check, start),
			    end = blocks_below(check, segment->address + segment->size);
			i < end; i++) {
			const struct sorted_block block = check->blocks.at[i];

			compared++;
			differing += !starts_with(
				sym_file_bytes(kernel,
					segment->file_offset + (block.address - segment->address)),
				bytes_of(check, block));
		}
	}
	return differing > compared / PATCHED_ONE_IN;
}

/*
 * A function is entered by a branch, so a block starts where it does. Only assembly code runs on
 * into a symbol. The symbols of another build, from its first change on, mostly lie inside blocks.
 */
static bool
splits_blocks(const struct qt_code_check *check, struct sym_table *kernel)
{
	const struct range_map *const symbols = sym_ranges(kernel);
	size_t next = blocks_below(check, qt_target(check->trace)->kernel_start);
	uint64_t reach = 0; /* of the blocks before the next */
	size_t clean_starts = 0;
	size_t splits = 0;
	int run = 0;

	for (size_t i = 0; i < symbols->count && run < SPLITS_LIMIT; i++) {
		const uint64_t start = symbols->starts[i];

		if (symbols->values[i] == SYM_NONE || symbols->is_resumed[i])
			continue;
		for (; next < check->blocks.count && check->blocks.at[next].address < start; next++)
			reach = max_u64(reach,
				check->blocks.at[next].address +
					bytes_of(check, check->blocks.at[next]).length);
		if (next < check->blocks.count && check->blocks.at[next].address == start &&
			reach <= start) {
			clean_starts++;
			run = run > CLEAN_START_CREDIT ? run - CLEAN_START_CREDIT : 0;
		} else if (reach > start) {
			splits++;
			run++;
		}
	}
	return run >= SPLITS_LIMIT || (splits >= LEAST_SPLITS && splits > clean_starts);
}

bool
qt_kernel_differs(struct qt_code_check *check, struct sym_table *kernel)
{
	load_code(check);
	if (check->blocks.count == 0)
		return false;
	return kernel_bytes_differ(check, kernel) || splits_blocks(check, kernel);
}
