/*
 * A column is one line in its tool's table: its name, its help, where its value is, and what the
 * value varies with. A layout is the columns that one run prints.
 */
#pragma once

#include "tsv/columns.h"
#include "tsv/write/sink.h"
#include "tsv/write/value.h"

constexpr size_t COLUMNS_LIMIT = 32;
constexpr size_t WEIGHTS_LIMIT = 4;

/* A record may stand for several rows, which the index tells apart. Otherwise the index is 0. */
typedef struct value column_getter(const void *record, size_t index);
typedef bool column_test(const void *record, size_t index);

/* Whether a column is printed without -f: never, always, under -i, or except under -s. */
enum column_use { EXTRA, DEFAULT, SAMPLED, UNSUMMED };

/*
 * What lets a column's text be cached. If one column of a layout does not say, every row is made
 * afresh, which is slow but right.
 */
enum column_varies {
	UNCACHED,
	PER_ITEM,  /* it follows from a batch's item, a filter's cache key or a sample's version */
	PER_SCOPE, /* it follows from a batch's scope and phase, as a thread's name does */
	PER_ROW,   /* a number that is quick to get: a hole in a template, or a series without marks
		    */
};

enum member_type {
	MEMBER_NONE,
	MEMBER_NUMBER,
	MEMBER_UINT32,
	MEMBER_BOOL,
	MEMBER_SIGNED,
	MEMBER_TEXT,
	MEMBER_STRING,
	MEMBER_ADDRESS,
	MEMBER_ADDRESS_OR_MARK,
	/* A series: an array with a number for each row of a batch. */
	MEMBER_NUMBERS,
	MEMBER_ADDRESSES,
};

/* A tool's table of these ends with an empty one. */
struct column_def {
	enum column column;
	enum column_use use;
	const char *help;
	unsigned needs; /* what the decoder must do for it, in the decoder's own flags */
	enum column_varies varies;
	column_test *is_known; /* if this fails, the column is "?". It must follow from the item. */

	/* Set by one of the macros below. */
	column_getter *getter;
	enum member_type type;
	bool has_pointer;
	size_t pointer_offset, offset;
};

/* clang-format off */
#define MEMBER_IN(record, member) (((struct record *)nullptr)->member)
#define MEMBER_TYPE(member) _Generic((member), \
	uint64_t: MEMBER_NUMBER, uint32_t: MEMBER_UINT32, bool: MEMBER_BOOL, int64_t: MEMBER_SIGNED, \
	struct text: MEMBER_TEXT, const char *: MEMBER_STRING, char *: MEMBER_STRING, \
	const uint64_t *: MEMBER_NUMBERS)

/* The value is a member of the record's struct, and is printed as its type suggests. */
#define MEMBER(record, member) \
	.type = MEMBER_TYPE(MEMBER_IN(record, member)), .offset = offsetof(struct record, member)

/* It is a member of what the record points to, and "?" if that pointer is null. */
#define VIA(record, pointer, member) \
	.type = MEMBER_TYPE(MEMBER_IN(record, pointer)->member), OFFSETS_VIA(record, pointer, member)
#define OFFSETS_VIA(record, pointer, member) \
	.has_pointer = true, .pointer_offset = offsetof(struct record, pointer), \
	.offset = offsetof(typeof(*MEMBER_IN(record, pointer)), member)

/* It is an address of any 64 bits, or a series of those. */
#define ADDRESS(record, member) \
	.type = _Generic(MEMBER_IN(record, member), uint64_t: MEMBER_ADDRESS, \
		const uint64_t *: MEMBER_ADDRESSES), .offset = offsetof(struct record, member)

#define ADDRESS_VIA(record, pointer, member) \
	.type = _Generic(MEMBER_IN(record, pointer)->member, uint64_t: MEMBER_ADDRESS), \
	OFFSETS_VIA(record, pointer, member)

/* It is an address that the decoder may have set to NUMBER_NONE or NUMBER_UNKNOWN. */
#define ADDRESS_OR_MARK(record, member) \
	.type = _Generic(MEMBER_IN(record, member), uint64_t: MEMBER_ADDRESS_OR_MARK), \
	.offset = offsetof(struct record, member)

#define COMPUTED(function) .getter = (function)

/* The column count, which -s adds up. */
#define COUNT_COLUMN(help) { COL_COUNT, EXTRA, help, COMPUTED(column_one), .varies = PER_ITEM }
/* clang-format on */

column_getter column_one;

struct layout {
	size_t count;
	struct column_def columns[COLUMNS_LIMIT];
	unsigned needs;
};

/* Where rows go, and what they look like. */
struct row_format {
	struct sink *sink;
	const struct layout *layout;
	unsigned address_digits;
	bool has_header;
	bool is_summing;
};

bool layout_has(const struct layout *, enum column);

/* Append a column, unless it is there. With TRACETAB_CACHE=off, for tests, it is UNCACHED. */
void layout_add(struct layout *, const struct column_def *);
void layout_prepend(struct layout *, const struct column_def *);

/* Whether qt-sym can name its rows. Under -s their first time must then stand for them all. */
bool layout_has_location(const struct layout *);

/* Whether every column says what it varies with. */
bool layout_is_cached(const struct layout *);

struct value column_value(const struct column_def *, const void *record, size_t index);

/* Add some columns of a row, each with a tab after it. */
void columns_add(struct buffer *, const struct column_def[], size_t count, const void *record,
	size_t index, unsigned address_digits);

static inline bool
column_is_series(const struct column_def *def)
{
	return def->type >= MEMBER_NUMBERS && !def->has_pointer && def->is_known == nullptr;
}

static inline const uint64_t *
column_series(const struct column_def *def, const void *record)
{
	return *(const uint64_t *const *)((const char *)record + def->offset);
}
