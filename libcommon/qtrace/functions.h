/* The functions of a trace, numbered from 0. Those that only share a name stay apart. */
#pragma once

#include "base/names.h"
#include "base/vec.h"
#include "qtrace/locate.h"

/* For code of which nothing is known. */
constexpr uint32_t QT_FUNCTION_UNKNOWN = 0;

struct qt_function_entry {
	struct qt_location location; /* of the first address seen in it, with texts that last */
	uint64_t start;              /* as linked; NUMBER_UNKNOWN if it is in no symbol of a file */
	bool is_stub; /* it only leads a call on to its target, as a PLT entry does */
};

struct qt_function_table {
	VEC(struct qt_function_entry) entries;
	struct table numbers;
	struct names names;
};

void qt_function_table_init(struct qt_function_table *);
void qt_function_table_free(struct qt_function_table *);

/* The number of the function at a location. */
uint32_t qt_function_at(struct qt_function_table *, const struct qt_location *);

/* Where a function starts in the source, under SYM_LINES. */
struct sym_line qt_function_line(const struct qt_function_entry *);
