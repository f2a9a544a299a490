/* The fast way to print batches; see output.h. */
#pragma once

#include "tsv/write/batch.h"

/* The batch shows which columns are series. */
struct batch_writer *batch_writer_open(const struct row_format *, const struct batch *);
void batch_writer_close(struct batch_writer *);
void batch_writer_print(struct batch_writer *, const struct batch *);
