/* Which line is a header, and which field a user means. */
#pragma once

#include "base/arena.h"
#include "cli/tool.h"
#include "tsv/read/reader.h"

/* A field as a user gives it: by a number from 1, from the end if negative, or by name. */
struct field_choice {
	struct text name; /* empty if it was given by number */
	int64_t number;   /* for a name, once header_resolve has found it */
};

/* The names of an input's fields. All zeros is no header. */
struct header {
	struct text *names;
	size_t count;
	struct arena arena;
};

/* Ends the program if the text is empty or the number is 0. */
struct field_choice field_choose(struct tool *, struct text);

/* The index of the field in a row, which is past the last if there is no such field. */
static ALWAYS_INLINE size_t
field_index(const struct field_choice *choice, size_t field_count)
{
	return (size_t)(choice->number > 0 ? choice->number - 1 :
					     (int64_t)field_count + choice->number);
}

/* Whether a first line is two or more names of the vocabulary, or holds a name that was chosen. */
bool header_is_vocabulary(const struct row *);
bool header_has_choice(const struct row *, const struct field_choice *);

/* Take the names from a row, and have the reader drop it and its repeats. */
void header_take(struct header *, struct reader *, const struct row *);
void header_free(struct header *);

/* The number of the field with a name, from 1, or 0. */
int64_t header_find(const struct header *, struct text name);

/* Look up a field that was chosen by name. Ends the program if the input has no such field. */
void header_resolve(const struct header *, struct field_choice *, struct tool *,
	const struct reader *, const struct row *first);

/* Add the name of the field at an index: its own, or else "field" and its number. */
void header_add_name(const struct header *, size_t index, struct buffer *);
