/*
 * Runs interleave, so this is a merge. A real trace starts a block every few cycles and never two
 * at once, so most of it is merged with no comparison at all: each start is dropped into an array
 * indexed by time, which is then read off. Runs where starts are far apart, or tie, go through
 * a heap instead.
 */
#include "qtrace/emulator/merge.h"

#include "base/memory.h"

constexpr size_t WINDOW = QT_MERGE_STEP; /* cycles */
constexpr int SPARSE_STARTS = 32;        /* a window with fewer costs more than the heap would */
constexpr int HEAP_STARTS = 256;         /* at least this many are merged once the heap is built */
constexpr size_t OPEN_LIMIT = 1 << 15;   /* the emulator never has more than 1024 */

/* What is left of a run that has begun. */
struct open_run {
	struct qt_run run;
	uint64_t serial; /* its record's place in the file, which breaks ties */
};

struct qt_merge {
	struct qt_runs *runs;
	const struct qt_run_chunk *chunk;
	size_t next_run;
	uint64_t chunk_serial;
	uint64_t horizon; /* every start up to this time is known */
	bool is_final;
	const char *problem;

	struct open_run *open;
	struct open_run
		*still_open; /* the same after a window, kept apart in case it is abandoned */
	size_t open_count;
	bool is_sparse;

	qt_slot_collector *collect;
	alignas(64) uint32_t slots[WINDOW + QT_SLOT_GROUP];
	struct open_run lists[2][OPEN_LIMIT + QT_CHUNK_RUNS]; /* only the used part takes memory */
};

struct qt_merge *
qt_merge_open(struct qt_runs *runs)
{
	struct qt_merge *const merge = pages_resize(nullptr, 0, sizeof(*merge));

	merge->runs = runs;
	merge->collect = qt_choose_slot_collector();
	merge->open = merge->lists[0];
	merge->still_open = merge->lists[1];
	return merge;
}

void
qt_merge_close(struct qt_merge *merge)
{
	pages_free(merge, sizeof(*merge));
}

/*
 * Drop a run's starts into the slots of the window from base, and add their number to *placed.
 * Returns true, with the remainder in *rest, if the run goes on past the window.
 */
static ALWAYS_INLINE bool
scatter(uint32_t *slots, uint64_t base, uint64_t width, struct qt_run run, uint64_t *placed,
	struct qt_run *rest)
{
	uint64_t slot = run.time - base;
	const uint64_t last = slot + run.repeats * run.stride;

	if (likely(last < width)) {
		/* Nine runs in ten have three starts or fewer. Storing one twice beats a branch. */
		slots[slot] = run.block;
		slots[last] = run.block;
		slots[min_u64(slot += run.stride, last)] = run.block;
		while ((slot += run.stride) < last)
			slots[slot] = run.block;
		*placed += run.repeats + UINT64_C(1);
		return false;
	}
	for (; slot < width; slot += run.stride) {
		slots[slot] = run.block;
		run.repeats--;
		++*placed;
	}
	run.time = base + slot;
	*rest = run;
	return true;
}

/* Merge the starts from base to base + width. If two of them tie, change nothing and fail. */
static bool
merge_window(struct qt_merge *merge, uint64_t base, uint64_t width, struct qt_start_list *list)
{
	const struct qt_run *const runs = merge->chunk->runs;
	const size_t run_count = merge->chunk->count;
	struct open_run *const open = merge->open;
	struct open_run *kept = merge->still_open;
	size_t next = merge->next_run;
	uint64_t placed = 0;

	/* More starts than slots means a tie, and giving up at once bounds the wasted work. */
	for (size_t i = 0, count = merge->open_count; i < count && placed <= width; i++)
		if (scatter(merge->slots, base, width, open[i].run, &placed, &kept->run))
			kept++->serial = open[i].serial;
	for (; next < run_count && runs[next].time - base < width && placed <= width; next++)
		if (scatter(merge->slots, base, width, runs[next], &placed, &kept->run))
			kept++->serial = merge->chunk_serial + next;

	if (merge->collect(merge->slots, (size_t)width, base, list->times + list->count,
		    list->blocks + list->count) != placed)
		return false;
	list->count += (size_t)placed;
	merge->next_run = next;
	merge->open_count = (size_t)(kept - merge->still_open);
	merge->open = merge->still_open;
	merge->still_open = open;
	merge->is_sparse = placed < SPARSE_STARTS;
	return true;
}

static ALWAYS_INLINE bool
is_earlier(const struct open_run *a, const struct open_run *b)
{
	return a->run.time != b->run.time ? a->run.time < b->run.time : a->serial < b->serial;
}

/* Put a run into the hole at an index of the heap, or as far below it as it belongs. */
static ALWAYS_INLINE void
sift_down(struct open_run *heap, size_t count, size_t hole, struct open_run moving)
{
	for (size_t child; (child = 2 * hole + 1) < count; hole = child) {
		child += child + 1 < count && is_earlier(&heap[child + 1], &heap[child]);
		if (is_earlier(&moving, &heap[child]))
			break;
		heap[hole] = heap[child];
	}
	heap[hole] = moving;
}

static ALWAYS_INLINE void
sift_up(struct open_run *heap, size_t hole, struct open_run moving)
{
	for (; hole > 0 && is_earlier(&moving, &heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
		heap[hole] = heap[(hole - 1) / 2];
	heap[hole] = moving;
}

/*
 * Add the starts of the run on top of the heap: one, and then those that come before a time and
 * before any other run. Returns the new size of the heap.
 */
static ALWAYS_INLINE size_t
emit_top(struct open_run *heap, size_t size, uint64_t until, size_t limit,
	struct qt_start_list *list)
{
	struct open_run top = heap[0];
	size_t count = list->count;
	bool goes_on;

	for (size_t child = 1; child <= 2 && child < size; child++)
		until = min_u64(until, heap[child].run.time);
	do {
		list->times[count] = top.run.time;
		list->blocks[count++] = top.run.block;
		top.run.time += top.run.stride;
		goes_on = top.run.repeats-- > 0;
	} while (goes_on && top.run.time < until && count < limit);
	list->count = count;
	size -= !goes_on;
	sift_down(heap, size, 0, goes_on ? top : heap[size]);
	return size;
}

/* Merge some starts, however they lie. There is at least one. */
static void
merge_heap(struct qt_merge *merge, struct qt_start_list *list)
{
	const struct qt_run_chunk *const chunk = merge->chunk;
	struct open_run *const heap = merge->open;
	size_t size = merge->open_count;
	size_t next = merge->next_run;
	const size_t first = list->count;
	const size_t limit = first + (size_t)min_u64(HEAP_STARTS + 4 * size, WINDOW);

	for (size_t i = size / 2; i-- > 0;)
		sift_down(heap, size, i, heap[i]);
	while (list->count < limit) {
		const uint64_t until = next < chunk->count ? chunk->runs[next].time :
							     merge->horizon;

		if (size > 0 && heap[0].run.time <= until) {
			size = emit_top(heap, size, until, limit, list);
		} else if (next < chunk->count) {
			const struct open_run begun = { chunk->runs[next],
				merge->chunk_serial + next };

			sift_up(heap, size++, begun);
			next++;
		} else {
			break;
		}
	}
	merge->open_count = size;
	merge->next_run = next;

	const uint64_t span = list->times[list->count - 1] - list->times[first];

	merge->is_sparse = span > (list->count - first) * (WINDOW / SPARSE_STARTS);
}

static uint64_t
earliest_start(const struct qt_merge *merge)
{
	uint64_t time = UINT64_MAX;

	if (merge->chunk != nullptr && merge->next_run < merge->chunk->count)
		time = merge->chunk->runs[merge->next_run].time;
	for (size_t i = 0; i < merge->open_count; i++)
		time = min_u64(time, merge->open[i].run.time);
	return time;
}

static bool
take_chunk(struct qt_merge *merge)
{
	merge->chunk_serial += merge->next_run;
	merge->next_run = 0;
	merge->chunk = qt_runs_next(merge->runs);
	if (merge->chunk == nullptr)
		return false;
	merge->horizon = merge->chunk->horizon;
	merge->is_final = merge->chunk->is_final;
	return true;
}

bool
qt_merge_step(struct qt_merge *merge, struct qt_start_list *list)
{
	const uint64_t base = earliest_start(merge);

	if (base <= merge->horizon) {
		const uint64_t width = min_u64(merge->horizon - base + 1, WINDOW);

		if (merge->is_sparse || !merge_window(merge, base, width, list))
			merge_heap(merge, list);
		return true;
	}
	if (merge->open_count > OPEN_LIMIT)
		merge->problem = "more than 32768 blocks are repeating at once";
	else if (take_chunk(merge))
		return true;
	else if (merge->is_final && merge->open_count > 0)
		merge->problem = "blocks repeat past the end of the recording";
	list->times[list->count] = merge->is_final && merge->problem == nullptr ? merge->horizon :
										  NUMBER_UNKNOWN;
	list->blocks[list->count++] = 0;
	return false;
}

enum qt_read
qt_merge_finish(const struct qt_merge *merge)
{
	return qt_runs_finish(merge->runs, merge->problem, merge->horizon);
}
