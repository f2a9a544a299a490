/* The fast way to print batches; see output.h. */
#pragma once

#include "tsv/write/batch.h"

/* The batch shows which columns are series. */
struct stencil *stencil_open(const struct row_format *, const struct batch *);
void stencil_close(struct stencil *);
void stencil_print(struct stencil *, const struct batch *);
