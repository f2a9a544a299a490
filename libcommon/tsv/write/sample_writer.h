/*
 * The rows of a tool that samples. From one sample to the next, most differ only in their time and
 * epoch, so each row is kept as a template.
 */
#pragma once

#include "tsv/write/layout.h"

/* This prints the header, if the format has one. The interval is in microseconds. */
struct sample_writer *sample_writer_open(struct row_format, uint64_t interval);
void sample_writer_close(struct sample_writer *);

/* Rows with the same version, other than 0, must agree in the columns that are PER_ITEM. */
void sample_writer_row(struct sample_writer *, uint64_t version, const void *record);

/* Let the reader see the sample, or under -z see to it that it will within a second. */
void sample_writer_end(struct sample_writer *);
