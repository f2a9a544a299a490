/*
 * Copy free text, such as a crash log, from standard input, and put a note after each address in
 * it. A note holds the tool's columns that are known: " <main+26 app.c:7>".
 */
#pragma once

#include "tsv/filter/plan.h"

/*
 * The numbers come to the plan as the first keys of rows that end at them. One that follows a plus
 * sign, as in "app.exe+0x1a2b", comes alone, with the name before that sign in *base. Otherwise
 * *base has NULL bytes.
 */
void annotate(
	const struct filter_plan *, const struct row_format *, struct text *base, struct report *);
