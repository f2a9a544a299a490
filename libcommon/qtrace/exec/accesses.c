/*
 * An access is stamped after its instruction's cycles, so it belongs to the last instruction that
 * started before its time: what runs from a start to an end owns the times in (start, end].
 */
#include "qtrace/exec/accesses.h"

#include "base/memory.h"
#include "base/series.h"

constexpr size_t MERGED_LIMIT = 4096;
enum { LOADS, STORES, SIDES };

static const enum qt_stream streams[SIDES] = { QT_STREAM_LOAD, QT_STREAM_STORE };

struct side {
	struct qt_timestamps *timestamps;
	struct qt_timestamp_batch batch; /* empty after the end */
	size_t index;
};

struct qt_accesses {
	struct qt_trace *trace;
	struct selection selection;
	struct side sides[SIDES];

	struct qt_blocks *blocks; /* NULL if nothing needs them, and so are the insns */
	const struct qt_span *span;
	struct qt_insns *insns;
	const struct qt_insn_span *interval;
	size_t insn_index;

	struct qt_access_span result;
	size_t at, count; /* of the merged accesses */
	uint64_t times[MERGED_LIMIT];
	uint64_t addresses[MERGED_LIMIT];
	bool wants_sizes, lacks_sizes;
	uint64_t sizes[MERGED_LIMIT];
	uint32_t makers[MERGED_LIMIT];
};

static void
next_interval(struct qt_accesses *accesses)
{
	accesses->interval = qt_insns_next(accesses->insns);
	accesses->insn_index = 0;
}

static void
next_span(struct qt_accesses *accesses)
{
	accesses->span = qt_blocks_next(accesses->blocks);
	if (accesses->span != nullptr && accesses->insns != nullptr) {
		qt_insns_enter(accesses->insns, accesses->span);
		next_interval(accesses);
	}
}

static bool
open_makers(struct qt_accesses *accesses, unsigned needs)
{
	const struct selection *const selection = &accesses->selection;
	const struct selection any_time = { .time = RANGE_ALL, .address = selection->address };

	if (!range_is_all(selection->address))
		needs |= QT_NEED_WORDS;
	if (needs == 0 && selection->pids == nullptr)
		return true;
	accesses->blocks = qt_blocks_open(accesses->trace, needs | QT_NEED_INSIDES, selection);
	if (accesses->blocks == nullptr ||
		((needs & QT_NEED_INSNS) &&
			(accesses->insns = qt_insns_open(accesses->trace, &any_time)) == nullptr))
		return false;
	next_span(accesses);
	return true;
}

struct qt_accesses *
qt_accesses_open(struct qt_trace *trace, unsigned needs, const struct selection *selection)
{
	struct qt_accesses *const accesses = pages_resize(nullptr, 0, sizeof(*accesses));

	accesses->trace = trace;
	accesses->wants_sizes = needs & QT_NEED_SIZES;
	accesses->selection = *selection;
	if ((accesses->sides[LOADS].timestamps = qt_timestamps_open(trace, streams[LOADS])) !=
			nullptr &&
		(accesses->sides[STORES].timestamps = qt_timestamps_open(trace, streams[STORES])) !=
			nullptr &&
		open_makers(accesses, needs & ~(unsigned)QT_NEED_SIZES))
		return accesses;
	qt_accesses_close(accesses);
	return nullptr;
}

void
qt_accesses_close(struct qt_accesses *accesses)
{
	if (accesses == nullptr)
		return;
	qt_insns_close(accesses->insns);
	qt_blocks_close(accesses->blocks);
	for (size_t i = 0; i < SIDES; i++)
		qt_timestamps_close(accesses->sides[i].timestamps);
	pages_free(accesses, sizeof(*accesses));
}

/* Bring a side to its next access from a time on. Returns how many are at hand from there. */
static size_t
fill_side(struct side *side, uint64_t from)
{
	while (side->index == side->batch.count) {
		side->index = 0;
		if (qt_timestamps_next(side->timestamps, &side->batch) != QT_RECORD)
			return side->batch.count = 0;
		side->index = count_below(side->batch.times, side->batch.count, from);
	}
	return side->batch.count - side->index;
}

/* Of the accesses just merged, before the sides move on. */
static void
merge_sizes(struct qt_accesses *accesses, size_t count)
{
	size_t next[SIDES] = { accesses->sides[LOADS].index, accesses->sides[STORES].index };

	for (size_t i = 0; i < count; i++) {
		const size_t side = accesses->makers[i] % 2;
		const uint8_t *const sizes = accesses->sides[side].batch.sizes;

		accesses->lacks_sizes |= sizes == nullptr;
		accesses->sizes[i] = sizes != nullptr ? sizes[next[side]++] : NUMBER_UNKNOWN;
	}
}

/* Merge some more of the selected time, loads first on a tie. Returns false if there is none. */
static bool
merge(struct qt_accesses *accesses)
{
	static const uint64_t never = UINT64_MAX;
	const uint64_t *times[SIDES];
	const uint64_t *addresses[SIDES];
	size_t left[SIDES];
	size_t count = MERGED_LIMIT;

	for (size_t i = 0; i < SIDES; i++) {
		struct side *const side = &accesses->sides[i];

		left[i] = fill_side(side, accesses->selection.time.from);
		times[i] = left[i] > 0 ? side->batch.times + side->index : &never;
		addresses[i] = left[i] > 0 ? side->batch.addresses + side->index : &never;
		count = left[i] > 0 ? (size_t)min_u64(count, left[i]) : count;
	}
	if (left[LOADS] + left[STORES] == 0)
		return false;

	size_t stores = 0;

	/* Which comes next cannot be predicted, so no branch depends on it. */
	for (size_t i = 0; i < count; i++) {
		const bool is_store = times[STORES][stores] < times[LOADS][i - stores];
		const uint64_t choices[] = { addresses[LOADS][i - stores],
			addresses[STORES][stores] };

		accesses->times[i] = min_u64(times[STORES][stores], times[LOADS][i - stores]);
		accesses->addresses[i] = choices[is_store];
		accesses->makers[i] = 2 * QT_WORD_UNKNOWN + is_store;
		stores += is_store;
	}
	if (accesses->wants_sizes)
		merge_sizes(accesses, count);
	accesses->sides[LOADS].index += count - stores;
	accesses->sides[STORES].index += stores;
	accesses->at = 0;
	accesses->count = count_below(accesses->times, count, accesses->selection.time.to);
	return accesses->count > 0;
}

/* The last time that a span certainly owns. */
static uint64_t
end_of_span(const struct qt_span *span)
{
	return span->lacks_cycles ? span->times[0] + 1 : span->end_time;
}

static uint64_t
end_of_interval(const struct qt_insn_span *interval)
{
	const size_t last = interval->count - 1;

	return interval->times[last] + (interval->lacks_cycles ? 1 : interval->cycles[last]);
}

/* Make the result of the next accesses, up to and including a time. */
static void
take_through(struct qt_accesses *accesses, uint64_t time, const struct qt_span *span)
{
	const size_t at = accesses->at;

	accesses->at += count_below(accesses->times + at, accesses->count - at, time + 1);
	accesses->result = (struct qt_access_span){ accesses->at - at, accesses->times + at,
		accesses->addresses + at, accesses->sizes + at, accesses->lacks_sizes,
		accesses->makers + at, span };
}

/* Find the result's instructions in the run, and drop the accesses that fall between them. */
static void
name_makers(struct qt_accesses *accesses)
{
	const struct qt_insn_span interval = *accesses->interval;
	const size_t start = accesses->at - accesses->result.count;
	size_t insn = accesses->insn_index;
	size_t kept = start;

	for (size_t i = start, end = accesses->at; i < end; i++) {
		const uint64_t time = accesses->times[i];

		while (insn + 1 < interval.count && interval.times[insn + 1] < time)
			insn++;
		accesses->times[kept] = time;
		accesses->addresses[kept] = accesses->addresses[i];
		accesses->sizes[kept] = accesses->sizes[i];
		accesses->makers[kept] = 2 * interval.words[insn] + accesses->makers[i] % 2;
		kept += time > interval.times[insn] &&
			time - interval.times[insn] <= interval.cycles[insn];
	}
	accesses->insn_index = insn;
	accesses->result.count = kept - start;
}

/* Make the result of some accesses that have the same span. Returns whether any is selected. */
static bool
take_accesses(struct qt_accesses *accesses)
{
	static const struct qt_span no_blocks;
	const bool selects_any_address = range_is_all(accesses->selection.address);
	const uint64_t time = accesses->times[accesses->at];

	while (accesses->span != nullptr && end_of_span(accesses->span) < time)
		next_span(accesses);
	if (accesses->span == nullptr || time <= accesses->span->times[0]) {
		take_through(accesses,
			accesses->span != nullptr ? accesses->span->times[0] : NUMBER_NONE,
			&no_blocks);
		return selects_any_address && accesses->selection.pids == nullptr;
	}
	while (accesses->interval != nullptr && end_of_interval(accesses->interval) < time)
		next_interval(accesses);
	if (accesses->interval == nullptr) {
		take_through(accesses, end_of_span(accesses->span), accesses->span);
		return selects_any_address;
	}
	take_through(accesses, end_of_interval(accesses->interval), accesses->span);
	name_makers(accesses);
	return accesses->result.count > 0;
}

/* Read the blocks to their end, which the accesses must not pass. */
static void
finish(struct qt_accesses *accesses)
{
	if (accesses->blocks == nullptr)
		return;
	while (accesses->span != nullptr)
		next_span(accesses);
	for (size_t i = 0; i < SIDES; i++)
		qt_blocks_check_end(accesses->blocks, streams[i]);
}

const struct qt_access_span *
qt_accesses_next(struct qt_accesses *accesses)
{
	while (accesses->at < accesses->count || merge(accesses))
		if (take_accesses(accesses))
			return &accesses->result;
	finish(accesses);
	return nullptr;
}

bool
qt_accesses_state_is_over(const void *accesses, uint64_t state)
{
	const struct qt_blocks *const blocks = ((const struct qt_accesses *)accesses)->blocks;

	return blocks != nullptr && qt_blocks_state_is_over(blocks, state);
}

const struct qt_methods *
qt_accesses_methods(const struct qt_accesses *accesses)
{
	return accesses->blocks != nullptr ? qt_blocks_methods(accesses->blocks) : nullptr;
}
