/* How often each instruction of each file ran, in whatever process and at whatever address. */
#pragma once

#include "qtrace/functions.h"

struct qt_place {
	uint64_t link_address;
	uint64_t count, cycles;
	uint32_t function;
	struct sym_line line; /* in its function's table */
};

typedef VEC(struct qt_place) qt_place_list;

/* Whether the code at an address is wanted. It holds for all of a block. */
typedef bool qt_place_test(void *argument, const struct qt_memory *, uint64_t address);

/* The test may be NULL. Returns false after reporting why not. */
[[nodiscard]] bool qt_places_read(qt_place_list *, struct qt_function_table *, struct qt_trace *,
	struct qt_locator *, const struct selection *, qt_place_test *, void *argument);
