/* The names of fields, and how a user chooses one. */
#pragma once

#include "base/arena.h"
#include "tsv/columns.h"

#include "tsv/read/reader.h"

/* A field as a user gives it: by a number from 1, from the end if negative, or by name. */
struct field_choice {
	struct text name; /* empty if it was given by number */
	int64_t number;   /* for a name, once input_table_resolve has found it */
};

/* The names of an input's fields. All zeros is no header. */
struct header {
	struct text *names;
	size_t count;
	struct arena arena;
};

constexpr size_t FIELD_ABSENT = SIZE_MAX;

/* Returns false after reporting that the text is empty or the number is 0. */
[[nodiscard]] bool field_choose(struct field_choice *, struct text, struct report *);

/* The index of the field in a row, which is past the last if there is no such field. */
static ALWAYS_INLINE size_t
field_index(const struct field_choice *choice, size_t field_count)
{
	return (size_t)(choice->number > 0 ? choice->number - 1 :
					     (int64_t)field_count + choice->number);
}

/* Whether a line is two or more names of the vocabulary. */
bool header_is_vocabulary(const struct row *);

/* Whether it holds the name of a field that was chosen by name. */
bool header_has_choice(const struct row *, const struct field_choice *);

/* The number of a row's fields, less the empty ones at its end. */
size_t row_width(const struct row *);

/* Take the names from a row. */
void header_take(struct header *, const struct row *);

/* Whether a row has just those names, in their order. */
bool header_is_repeated(const struct header *, const struct row *);

/* Whether a later row is another header: all names, and no likely data under this one. */
bool header_is_replaced(const struct header *, const struct row *);

/* The strictest content that one of its columns has. */
enum column_content header_content(const struct header *);
void header_free(struct header *);

/* The number of the field with a name, from 1, or 0. */
int64_t header_find(const struct header *, struct text name);

/* The index of the field for a column of the vocabulary, or FIELD_ABSENT. */
size_t header_find_column(const struct header *, enum column);

/* Add the name of the field at an index: its own, or else "field" and its number. */
void header_add_name(const struct header *, size_t index, struct buffer *);
