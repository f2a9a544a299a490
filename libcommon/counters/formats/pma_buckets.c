/* The buckets of a persistent histogram: dense ones from its counts, sparse ones from records. */
#include <stdlib.h>

#include "counters/formats/pma.h"

constexpr uint32_t BLOCK_RANGES = 0xbcea225b;
constexpr uint32_t BLOCK_COUNTS = 0x53215531;
constexpr uint32_t SINGLE_DISABLED = UINT32_MAX;

constexpr size_t WORD_SIZE = 4;

/* A half keeps its samples itself as long as they all fall in one bucket. */
struct single {
	uint32_t bucket;
	uint32_t count;
};

static int32_t
word_at(const char *words, uint64_t index)
{
	return (int32_t)load_le32(words + index * WORD_SIZE);
}

static uint32_t
ref_of(const struct pma_segment *segment, const char *data)
{
	return (uint32_t)(data - segment->file.bytes) - PMA_BLOCK_HEADER_SIZE;
}

/* NULL unless the ref leads to a block of this type with so many words. */
static const char *
find_words(struct pma_segment *segment, uint32_t ref, uint32_t wanted_type, uint64_t count)
{
	uint32_t type = 0;
	const struct text data = pma_block(segment, ref, &type);

	return type == wanted_type && data.length / WORD_SIZE >= count ? data.bytes : nullptr;
}

static struct single
single_of(const char *half)
{
	const uint32_t both = load_le32(half + PMA_SINGLE_AT);

	if (both == SINGLE_DISABLED || both >> 16 == 0)
		return (struct single){};
	return (struct single){ both & 0xffff, both >> 16 };
}

static int64_t
count_in_singles(const struct single singles[2], uint64_t bucket)
{
	return (singles[0].bucket == bucket ? singles[0].count : 0) +
		(singles[1].bucket == bucket ? singles[1].count : 0);
}

/* Returns false if its range is empty. */
static bool
add_bucket(struct snapshot *snapshot, const char *ranges, uint64_t bucket, int64_t count)
{
	const int32_t low = word_at(ranges, bucket);
	const int32_t high = word_at(ranges, bucket + 1);

	if (low >= high)
		return false;
	snapshot_add_part(snapshot, (struct counter_part){ low, high - 1, count });
	return true;
}

static bool
add_singles(struct snapshot *snapshot, const char *ranges, const struct single singles[2])
{
	const uint64_t lower = min_u64(singles[0].bucket, singles[1].bucket);
	const uint64_t upper = max_u64(singles[0].bucket, singles[1].bucket);

	return add_bucket(snapshot, ranges, lower, count_in_singles(singles, lower)) &&
		(upper == lower ||
			add_bucket(snapshot, ranges, upper, count_in_singles(singles, upper)));
}

static bool
add_dense(struct pma_segment *segment, const char *histogram)
{
	const uint64_t buckets = load_le32(histogram + PMA_BUCKETS_AT);
	const uint32_t counts_ref = load_le32(histogram + PMA_COUNTS_AT);
	const struct single singles[2] = { single_of(histogram + PMA_UNLOGGED_AT),
		single_of(histogram + PMA_LOGGED_AT) };
	const char *const ranges = find_words(
		segment, load_le32(histogram + PMA_RANGES_AT), BLOCK_RANGES, buckets + 1);

	if (ranges == nullptr || singles[0].bucket >= buckets || singles[1].bucket >= buckets)
		return false;
	if (counts_ref == 0)
		return add_singles(segment->snapshot, ranges, singles);

	const char *const counts = find_words(segment, counts_ref, BLOCK_COUNTS, 2 * buckets);

	if (counts == nullptr || !pma_claim(segment, counts_ref, 2 * buckets * WORD_SIZE))
		return false;
	for (uint64_t i = 0; i < buckets; i++) {
		const int64_t count = count_in_singles(singles, i) + word_at(counts, i) +
			word_at(counts, buckets + i);

		if (count != 0 && !add_bucket(segment->snapshot, ranges, i, count))
			return false;
	}
	return true;
}

static int
compare_records(const void *left, const void *right)
{
	const struct pma_record *const a = left;
	const struct pma_record *const b = right;

	if (a->owner != b->owner)
		return a->owner < b->owner ? -1 : 1;
	return (a->value > b->value) - (a->value < b->value);
}

void
pma_sort_records(struct pma_segment *segment)
{
	if (segment->records.count > 0)
		qsort(segment->records.at, segment->records.count, sizeof(*segment->records.at),
			compare_records);
}

/* Indexes of the records of one half, which are in order of value. */
struct run {
	size_t at, end;
};

static struct run
records_of(const struct pma_segment *segment, const char *half)
{
	const uint64_t owner = load_le64(half + PMA_ID_AT);
	struct run run = { 0, segment->records.count };

	while (run.at < run.end) {
		const size_t middle = run.at + (run.end - run.at) / 2;

		if (segment->records.at[middle].owner < owner)
			run.at = middle + 1;
		else
			run.end = middle;
	}
	while (run.end < segment->records.count && segment->records.at[run.end].owner == owner)
		run.end++;
	return run;
}

static int64_t
next_value(const struct pma_segment *segment, struct run run)
{
	return run.at < run.end ? segment->records.at[run.at].value : INT64_MAX;
}

static int64_t
take_count(const struct pma_segment *segment, struct run *run, int64_t value)
{
	int64_t count = 0;

	while (next_value(segment, *run) == value)
		count += segment->records.at[run->at++].count;
	return count;
}

static bool
add_sparse(struct pma_segment *segment, const char *histogram)
{
	struct snapshot *const snapshot = segment->snapshot;
	struct run unlogged = records_of(segment, histogram + PMA_UNLOGGED_AT);
	struct run logged = records_of(segment, histogram + PMA_LOGGED_AT);
	int64_t total = 0;

	if (logged.at == unlogged.at && logged.end == unlogged.end)
		logged.at = logged.end;
	if (!pma_claim(segment, ref_of(segment, histogram),
		    (unlogged.end - unlogged.at + logged.end - logged.at) * PMA_RECORD_SIZE))
		return false;
	while (unlogged.at < unlogged.end || logged.at < logged.end) {
		const int64_t a = next_value(segment, unlogged);
		const int64_t b = next_value(segment, logged);
		const int32_t value = (int32_t)(a < b ? a : b);
		const int64_t count = take_count(segment, &unlogged, value) +
			take_count(segment, &logged, value);

		snapshot_add_part(snapshot, (struct counter_part){ value, value, count });
		total += count;
	}
	/* Records of any bucket may lie in the lost part of the list. */
	return !segment->is_list_broken || total == snapshot->counters[snapshot->count - 1].samples;
}

bool
pma_add_buckets(struct pma_segment *segment, const char *histogram)
{
	const bool is_sparse = load_le32(histogram + PMA_TYPE_AT) == PMA_TYPE_SPARSE;

	if (segment->unclaimed > 0 &&
		(is_sparse ? add_sparse(segment, histogram) : add_dense(segment, histogram)))
		return true;
	snapshot_note(segment->snapshot, SNAPSHOT_DAMAGED,
		"byte %u: a histogram has damaged buckets", ref_of(segment, histogram));
	return false;
}
