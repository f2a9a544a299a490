/* v8cat on overhead codes: in a Pin report, in rows, and as a list. */
#pragma once

#include "cli/rows.h"
#include "v8/inputs.h"

void print_reports(struct tool *, struct v8_inputs *);
void name_codes(struct tool *, struct v8_inputs *, const char *key_field);
void list_codes(struct tool *);

extern const struct column_def report_columns[], appended_columns[], list_columns[];
