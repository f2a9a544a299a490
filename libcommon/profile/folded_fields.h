/* Which part of a row is the stack, and which the weight; see folded.h. */
#pragma once

#include "profile/folded.h"
#include "tsv/read/input_table.h"

constexpr size_t STACK_FIELDS_LIMIT = 8;

struct folded_fields {
	struct field_choice keys[STACK_FIELDS_LIMIT];
	bool is_name[STACK_FIELDS_LIMIT]; /* as symbol is, so a semicolon is a part of it */
	size_t key_count; /* 0 if the weight is the last word, and the stack all before it */
	struct field_choice weight; /* number 0 stands for 1 a row */
	size_t library;             /* the index of the column object, or FIELD_ABSENT */
	struct input_table table;
	struct buffer joined;
};

struct folded_row {
	struct text stack;
	struct text weight;
	size_t weight_index;
	bool has_escapes;
	struct text library; /* of the last frame, or empty */
};

/* Apply -k and -w to the table. Returns false after reporting that they do not fit it, or are
 * needed. */
[[nodiscard]] bool folded_fields_choose(struct folded_fields *, const struct folded_options *);
void folded_fields_free(struct folded_fields *);

/* What the header says that the weights count, or empty text. */
struct text folded_fields_unit(const struct folded_fields *);

/* Split a line of other tools' kind, whose last word is the weight. */
struct folded_row folded_split_words(struct text line);

/* The texts last until the next call. Returns false, and complains, if a field is missing. */
[[nodiscard]] bool folded_fields_take(
	struct folded_fields *, const struct row *, struct folded_row *);
