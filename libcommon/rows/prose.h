/* Copy free text, such as a crash log, and put a note after each address in it. */
#pragma once

#include "rows/tool.h"
#include "rows/value.h"

/* A hex number in the text. */
struct mention {
	uint64_t number;
	bool is_offset;   /* it follows a plus sign, as in "app.exe+0x1a2b" */
	struct text base; /* the name before that sign */
};

/* The record for a mention, which need last only until the next call. A note
 * of which nothing is known is left out. */
typedef const void *mention_resolver(void *argument, const struct mention *);

/* From standard input. A note holds the tool's columns that are known: " <main+26 app.c:7>". */
void prose_annotate(
	struct tool *, mention_resolver *, void *argument, field_getter *, unsigned address_digits);
