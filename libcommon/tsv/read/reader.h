/*
 * Rows from a file or pipe. The reader takes care of compression, CRLF, byte order marks, blank
 * lines and a missing last newline; input_table.h decides what is a header.
 */
#pragma once

#include "io/cursor.h"
#include "tsv/write/sink.h"

/* Its text is followed by SLACK, and lasts until the next read. */
struct row {
	const char *text;     /* that the offsets count from */
	const uint32_t *ends; /* of its fields */
	uint32_t start;
	uint32_t field_count;
	uint64_t line;
};

/*
 * The sink, if there is one, is flushed before each read that would wait. Returns NULL after
 * reporting why not.
 */
struct reader *reader_open(const char *path, struct sink *, struct report *);

/* Read from a cursor from which nothing has been taken. It becomes the reader's own. */
struct reader *reader_adopt(const struct cursor *, struct sink *, struct report *);

/* Reports the first bad row, and how many were treated in the given way, such as "skipped"; for
 * NULL, neither. */
void reader_close(struct reader *, const char *treatment);

const char *reader_name(const struct reader *);

/* Read up to limit rows. Returns how many: 0 only at the end, or before a ROW_HEADER. */
size_t reader_read(struct reader *, struct row rows[], size_t limit);

/* Or read some whole lines just as they are. Empty only at the end. */
struct text reader_read_text(struct reader *);

/*
 * Look at the next rows, of any kind, without using them up. Returns how many: 0 only at the end.
 */
size_t reader_peek(struct reader *, struct row rows[], size_t limit);

/* Use up the first of them. */
void reader_skip(struct reader *);

enum row_kind { ROW_DATA, ROW_DROPPED, ROW_HEADER };

typedef enum row_kind row_judge(void *argument, const struct row *);

/* Ask the judge about the rows whose first field has been given to reader_suspect. */
void reader_set_judge(struct reader *, row_judge *, void *argument);
void reader_suspect(struct reader *, struct text first_field);

/* Drop the empty fields at the end of a row that are past so many. 0 keeps all. */
void reader_set_width(struct reader *, size_t field_count);

/* Count a row as bad: a field is missing, or is not what was expected. */
void reader_complain(struct reader *, const struct row *, size_t index, const char *expected);

/* Fields first to last, with the tabs between them. They count from 0. */
static ALWAYS_INLINE struct text
row_fields(const struct row *row, size_t first, size_t last)
{
	const uint32_t start = first == 0 ? row->start : row->ends[first - 1] + 1;

	return (struct text){ row->text + start, row->ends[last] - start };
}

static ALWAYS_INLINE struct text
row_field(const struct row *row, size_t index)
{
	return row_fields(row, index, index);
}

static ALWAYS_INLINE struct text
row_text(const struct row *row)
{
	return row_fields(row, 0, row->field_count - 1);
}
