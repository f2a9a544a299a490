/*
 * Copy free text, such as a crash log, from standard input, and put a note after each address in
 * it. A note holds the tool's columns that are known: " <main+26 app.c:7>". This is used like a
 * filter whose rows end at the addresses.
 */
#pragma once

#include "tsv/filter/filter.h"

/* The plan must outlive this. Its input and keys do not count. */
struct annotator *annotator_open(struct tool *, const struct filter_plan *);
void annotator_close(struct annotator *);

/*
 * The next hex numbers, as the first keys, or NULL after the last. One that follows a plus sign, as
 * in "app.exe+0x1a2b", comes alone, with the name before that sign as *base. Else that has NULL
 * bytes.
 */
struct filter_rows *annotator_read(struct annotator *, struct text *base);

/* As filter_next_miss and filter_append. */
[[nodiscard]] bool annotator_next_miss(struct annotator *, size_t *index);
void annotator_append(struct annotator *, field_getter *, const void *record);
