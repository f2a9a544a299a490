/* What pma.c, which walks the blocks of a segment, shares with pma_buckets.c. */
#pragma once

#include "base/vec.h"
#include "counters/formats/family.h"

constexpr size_t PMA_HEADER_SIZE = 64;
constexpr uint32_t PMA_BLOCK_HEADER_SIZE = 16;
constexpr int PMA_ALIGNMENT = 8;

/* In the data of a histogram's block. */
constexpr size_t PMA_TYPE_AT = 0;
constexpr size_t PMA_BUCKETS_AT = 16;
constexpr size_t PMA_RANGES_AT = 20;
constexpr size_t PMA_COUNTS_AT = 28;
constexpr size_t PMA_UNLOGGED_AT = 32;
constexpr size_t PMA_LOGGED_AT = 56;
constexpr size_t PMA_NAME_AT = 80;

/* In each of its two halves, unlogged and logged, between which reporting moves the samples. */
constexpr size_t PMA_ID_AT = 0;
constexpr size_t PMA_SUM_AT = 8;
constexpr size_t PMA_SAMPLES_AT = 16;
constexpr size_t PMA_SINGLE_AT = 20;

constexpr int PMA_TYPE_SPARSE = 4;
constexpr size_t PMA_RECORD_SIZE = 16;

/* A bucket of a sparse histogram. */
struct pma_record {
	uint64_t owner;
	int32_t value;
	int32_t count;
};

struct pma_segment {
	struct snapshot *snapshot;
	struct text file;
	uint64_t unclaimed; /* bytes */
	bool is_list_broken;
	VEC(struct pma_record) records;
};

/*
 * The data of the block that a ref points to, and its type. The bytes are NULL if there is no such
 * block, which has been noted.
 */
struct text pma_block(struct pma_segment *, uint32_t ref, uint32_t *type);

/*
 * Account for bytes that only one histogram may own. This fails, with a note, once they add up to
 * more than the file has, which keeps the work linear however blocks overlap.
 */
[[nodiscard]] bool pma_claim(struct pma_segment *, uint32_t ref, uint64_t size);

/* Call once all records are in, and before pma_add_buckets. */
void pma_sort_records(struct pma_segment *);

/* Give the newest counter its buckets. Returns false if they are not all there. */
[[nodiscard]] bool pma_add_buckets(struct pma_segment *, const char *histogram);
