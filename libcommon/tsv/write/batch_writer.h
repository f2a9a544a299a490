/* The fast way to print batches; see output.h. */
#pragma once

#include "tsv/write/batch.h"

struct batch_writer *batch_writer_open(const struct row_format *);
void batch_writer_close(struct batch_writer *);
void batch_writer_print(struct batch_writer *, const struct batch *);
