/* stackcat's rows. */
#pragma once

#include "cli/rows.h"
#include "profile/profile.h"
#include "stacks/samples.h"

extern const struct column_def sample_columns[];

struct sample_rows {
	struct tool *tool;
	const struct profile *profile;
	struct output *output;
	struct stack_formatter *formatter;
	struct sample sample;
	struct buffer weight; /* in place of the sample's count, if not empty */
};

/* The header waits for the first row, since an input may yet be refused. */
void sample_rows_open(struct sample_rows *, struct tool *, const struct profile *);
void sample_rows_add(struct sample_rows *, const struct sample *);

/* Add a row for each stack that has a weight in the profile, whose tree must be finished. */
void sample_rows_add_profile(struct sample_rows *);
void sample_rows_close(struct sample_rows *);

/* Whether a profile holds all that the columns need. */
bool sample_rows_fit_profile(const struct layout *);
