/*
 * Compare files with the code that ran. Where a trace has no build id, this is how a file that was
 * rebuilt or replaced shows. Without the trace's code bytes, a file cannot be checked, so it is
 * accepted.
 */
#pragma once

#include "qtrace/trace.h"
#include "sym/resolver.h"

/* The code is loaded on first use. Files come from the resolver. */
struct qt_code_check *qt_code_check_open(const struct qt_trace *, struct sym_resolver *);
void qt_code_check_close(struct qt_code_check *);

/* Whether any block that ran in a mapping has other bytes than the file of that name. */
bool qt_code_differs(struct qt_code_check *, const struct sym_mapping *);

/* Whether a kernel's symbols, and its bytes if the file has those, are of another build. */
bool qt_kernel_differs(struct qt_code_check *, struct sym_table *kernel);
