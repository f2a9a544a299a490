/*
 * The rows of a tool that samples. From one sample to the next, most differ only in their time and
 * epoch, so the rest of each row's text is kept and copied.
 */
#pragma once

#include "cli/tool.h"
#include "tsv/write/value.h"

/* This prints the header, if -H asks for one. The interval is in microseconds. */
struct sample_writer *sample_writer_open(struct tool *, uint64_t interval);
void sample_writer_close(struct sample_writer *);

/* Rows with the same stamp, other than 0, must be alike but for their time and epoch. */
void sample_writer_row(
	struct sample_writer *, uint64_t version, field_getter *, const void *record);

/* Let the reader see the sample, or under -z see that it will within a second. Print messages. */
void sample_writer_end(struct sample_writer *);
