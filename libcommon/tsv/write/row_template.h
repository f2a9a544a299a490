/* Cached text with holes, into which the numbers go that differ from row to row. */
#pragma once

#include "tsv/write/layout.h"

/* A template is a run of pieces: this, and then some text. */
struct template_piece {
	uint32_t length;
	uint32_t hole; /* the index of the column that follows the text, or TEMPLATE_END */
};

constexpr uint32_t TEMPLATE_END = UINT32_MAX;

/* A template in the making. All zeros is ready for template_begin. */
struct template_draft {
	struct buffer bytes; /* the caller may add text to it */
	size_t piece_start;
};

void template_begin(struct template_draft *);

/* Add the layout's column at some place: a hole if it may be one, else its text in this row. */
void template_add_column(struct template_draft *, const struct row_format *, size_t place,
	bool allows_hole, const void *record, size_t index);

/* The template lasts until the next template_begin, and is never empty. */
struct text template_finish(struct template_draft *);

/* The slow half of template_put. */
char *template_put_other(char *to, struct value);

/* The most bytes that a template can give. No hole gives three times the size of its piece. */
static inline size_t template_room(struct text template)
{
	return 3 * template.length;
}

/* Write a row from a template, which must be followed by SLACK. Returns the end. */
static ALWAYS_INLINE char *
template_put(char *to, const char *template, const struct row_format *format, const void *record,
	size_t index)
{
	for (struct template_piece piece;; template += sizeof(piece) + piece.length) {
		memcpy(&piece, template, sizeof(piece));
		to = copy_short(to, template + sizeof(piece), piece.length, SLACK);
		if (piece.hole == TEMPLATE_END)
			return to;

		const struct column_def *const def = &format->layout->columns[piece.hole];
		const struct value value = def->getter != nullptr ?
			def->getter(record, index) :
			column_value(def, record, index);

		if (likely(value.kind == VALUE_NUMBER))
			to = put_decimal(to, value.number);
		else if (value.kind == VALUE_ADDRESS)
			to = put_address(to, value.number, format->address_digits);
		else
			to = template_put_other(to, value);
	}
}
