/*
 * An input as a table: whether its first line is a header and which fields the user means.
 * tally, the filters, folded stacks and timeline all read their input through this.
 */
#pragma once

#include "base/decimal.h"
#include "tsv/read/header.h"

/* So many lines at the start are searched for a header that is not as it should be. */
constexpr size_t TABLE_TOP_LINES = 16;

/* The caller sets the reader and the report, closes the one, and calls input_table_free. */
struct input_table {
	struct reader *reader;
	struct report *report;
	bool needs_numbers; /* in each row, so no row can equal the header */

	struct header header;  /* it may be left from the input before */
	struct header earlier; /* the one that it replaced in mid-stream */
	bool is_at_header;     /* the rows have stopped before such a one */
	bool has_warned;

	/* The texts last until the next read. The top starts with the first row. */
	struct row first;
	struct row top[TABLE_TOP_LINES];
	size_t top_count;
};

/*
 * Look at the first line. Returns false if there is none. The rows end where the header changes:
 * call this again to go on, as with another input.
 */
[[nodiscard]] bool input_table_begin(struct input_table *);
void input_table_free(struct input_table *);

/* A tool's own reason to take a line for a header. */
typedef bool header_rule(const void *argument, const struct row *);

/*
 * Take the first line for the header if it has only names of the vocabulary, has the name of a
 * chosen field, or passes the rule. Returns whether it was taken. An input without a header keeps
 * that of the input before if it is as wide, as after split(1).
 */
bool input_table_take_header(struct input_table *, const struct field_choice chosen[], size_t count,
	header_rule *, const void *argument);

/*
 * Find a field that was chosen by name. Returns false after reporting that there is none, or that
 * a number has come to mean another column.
 */
[[nodiscard]] bool input_table_resolve(const struct input_table *, struct field_choice *);

/* Find a weight that was chosen by name. If "count" is asked for and absent, it gets the number 0:
 * 1 for each row.
 */
[[nodiscard]] bool input_table_resolve_weight(const struct input_table *, struct field_choice *);

/* Read a list of fields that are joined by commas. Returns their count, or 0 after reporting why
 * not. */
size_t fields_choose(
	struct field_choice[], size_t limit, const char *option, const char *list, struct report *);
