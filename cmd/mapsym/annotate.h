/*
 * Copy free text, such as a crash log, from standard input, and put a note after each address in
 * it. A note holds the tool's columns that are known: " <main+26 app.c:7>".
 */
#pragma once

#include "sym/reference.h"
#include "tsv/filter/plan.h"

/* The numbers come to the plan as rows that end at them, each with its reference. */
void annotate(const struct filter_plan *, const struct row_format *,
	struct sym_reference references[FILTER_ROWS], struct report *);
