/* Reading the formats that are text: lines, and the words in them. */
#pragma once

#include "sym/formats/format.h"

struct scan {
	struct text rest;
	struct text line; /* without its CR, or the blanks at its end */
	size_t number;

	struct sym_table *table; /* NULL while a format is only being recognised */
	const char *kept_from;
	size_t first_bad_line, bad_lines;
	bool is_cut; /* from scan_finish */
};

struct scan scan_text(struct text content);
struct scan scan_table(struct sym_table *);

/* Move on to the next line that is not blank. A last line that has no newline is held back. */
[[nodiscard]] bool scan_next(struct scan *);

/* The line that was held back, without blanks at its ends. */
struct text scan_unfinished(const struct scan *);

/* A line that closes the format may go without its newline. Drop it, if it holds this text. */
bool scan_takes_last(struct scan *, const char *sign);

/* Count this line as damage. */
void scan_reject(struct scan *);

/*
 * Report the lines that were rejected, and whether the file is cut: it is if a line was held back,
 * which may be a part of a name, or if the reader says so.
 */
void scan_finish(struct scan *, bool lacks_its_end);

/* Whether most of the first lines, but for those ignored, are of a format that has no heading. */
bool scan_mostly(
	struct text content, bool (*fits)(struct text line), bool (*is_ignored)(struct text line));

/* These take a word, and the blanks before it, from the front of *rest. */
struct text take_word(struct text *rest);
[[nodiscard]] bool take_hex(struct text *rest, uint64_t *value); /* with or without 0x */
[[nodiscard]] bool take_decimal(struct text *rest, uint64_t *value);

/* Take the given words, however they are spaced. Takes nothing if they are not all there. */
bool take_words(struct text *rest, const char *words);

size_t indent_of(struct text line);
