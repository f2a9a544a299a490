/*
 * Compare a mapped file with the code that the trace saw running. A trace has no build ids, so
 * this is how a file that was rebuilt or replaced shows. Without the trace's code bytes, a file
 * cannot be checked, so it is accepted.
 */
#pragma once

#include "qtrace/trace.h"
#include "sym/space.h"
#include "sym/symtab.h"

/* The code is loaded on first use. */
struct qt_code_check *qt_code_check_open(const struct qt_trace *);
void qt_code_check_close(struct qt_code_check *);

/* Whether a block, which ran where this file was mapped, holds the address and has other bytes. */
bool qt_code_differs(struct qt_code_check *, uint64_t block, uint64_t address,
	const struct sym_mapping *, const struct sym_table *);
