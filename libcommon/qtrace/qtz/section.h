/*
 * A section is a zstd frame of columns. Every kind but the path is a table: each record has a fixed
 * count of numbers, each in a column of its own, and for some kinds a list of texts.
 */
#pragma once

#include <zstd.h>

#include "qtrace/qtz/column.h"
#include "qtrace/qtz/format.h"

constexpr size_t QTZ_NUMBERS_LIMIT = 16;
constexpr size_t QTZ_COLUMNS_LIMIT = QTZ_NUMBERS_LIMIT + 2;

struct qtz_record {
	uint64_t numbers[QTZ_NUMBERS_LIMIT];
	const struct text *texts;
	size_t text_count;
};

/* The columns of the path. */
enum { QTZ_OUTLINE, QTZ_BLOCKS, QTZ_CYCLES, QTZ_GAPS, QTZ_SUCCESSORS, QTZ_TURNS, QTZ_PATH_COLUMNS };

/* A section being written. Set the kind, and leave the rest zero. */
struct qtz_draft {
	enum qtz_kind kind;
	struct buffer columns[QTZ_COLUMNS_LIMIT];
	uint64_t previous[QTZ_NUMBERS_LIMIT];
};

void qtz_draft_add(struct qtz_draft *, const struct qtz_record *);

/* Add the number at an index of each of some records that have no texts. */
void qtz_draft_numbers(struct qtz_draft *, size_t index, const uint64_t numbers[], size_t count);

/* In bytes; 0 if it has no records. */
size_t qtz_draft_size(const struct qtz_draft *);

/* Append the frame to a buffer. */
void qtz_draft_pack(const struct qtz_draft *, ZSTD_CCtx *, struct buffer *);

void qtz_draft_clear(struct qtz_draft *);
void qtz_draft_free(struct qtz_draft *);

/* A section being read. All zeros is one without records. */
struct qtz_section {
	enum qtz_kind kind;
	struct qtz_column columns[QTZ_COLUMNS_LIMIT];
	uint64_t previous[QTZ_NUMBERS_LIMIT];
	struct buffer bytes;
	struct text *texts;
	size_t text_capacity;
};

/* Returns false if the frame is malformed. */
[[nodiscard]] bool qtz_section_unpack(struct qtz_section *, enum qtz_kind, struct text frame);
void qtz_section_free(struct qtz_section *);

/* Returns false after the last record, or at a malformed one. It lasts until the next call. */
[[nodiscard]] bool qtz_section_next(struct qtz_section *, struct qtz_record *);

/* Read the number at an index of each of the next records, up to a limit. Returns how many. */
size_t qtz_section_numbers(struct qtz_section *, size_t index, uint64_t numbers[], size_t limit);

/* Whether every column was read to its end, and no further. */
bool qtz_section_is_used_up(const struct qtz_section *);
