/* How a crash log, or a person, refers to a place in a program. */
#pragma once

#include <stdint.h>

#include "base/text.h"

enum sym_reference_kind {
	SYM_ADDRESS,      /* at run time */
	SYM_LINK_ADDRESS, /* in the module, as Android gives it */
	SYM_OFFSET,       /* from the base: a module's start, or else a function's */
};

/* Any of the texts may be empty. */
struct sym_reference {
	enum sym_reference_kind kind;
	uint64_t number;
	struct text base;
	uint64_t base_size;      /* of the function, as the kernel gives it; or 0 */
	struct text module;      /* the path or name of the only file in which to look */
	uint64_t archive_offset; /* of the module in the APK with that path, or 0 */
	struct text build_id;    /* in hex */
	bool is_exact; /* it is no return address, or has been moved into the call already */
};
