/*
 * Copy free text, such as a crash log, from standard input, and put a note after each address in
 * it. A note holds the tool's columns that are known: " <main+26 app.c:7>". This is used like a
 * filter whose rows end at the addresses.
 */
#pragma once

#include "tsv/filter/filter.h"

/* The plan must outlive this. Its input and keys do not count. */
struct prose *prose_open(struct tool *, const struct filter_plan *);
void prose_close(struct prose *);

/*
 * The next hex numbers, as the first keys, or NULL after the last. One that follows a plus sign, as
 * in "app.exe+0x1a2b", comes alone, with the name before that sign as *base. Else that has NULL
 * bytes.
 */
struct filter_rows *prose_read(struct prose *, struct text *base);

/* As filter_next_question and filter_answer. */
[[nodiscard]] bool prose_next_question(struct prose *, size_t *index);
void prose_answer(struct prose *, field_getter *, const void *record);
