/*
 * Tell apart WebAssembly functions of one name. A log does not name their modules, but gives each
 * function a tag: the address of its module plus its index.
 */
#pragma once

#include "base/table.h"
#include "v8/creation.h"

/* The threads of a process share their modules, so this serves all the logs of a run. */
struct v8_wasm {
	struct table modules;   /* the number of each, by its address */
	struct table functions; /* the number of each, by its tag and name */
	struct table names;     /* how many functions have each */
	struct buffer key;
};

void v8_wasm_init(struct v8_wasm *);
void v8_wasm_free(struct v8_wasm *);

/* Whether a name is V8's for a function that has none, "wasm-function[INDEX]". */
[[nodiscard]] bool v8_wasm_index(struct text name, uint64_t *index);

/*
 * From 1, in order of appearance: the number of its module if the name has its index, and else its
 * number among the functions of that name.
 */
uint32_t v8_wasm_number(struct v8_wasm *, const struct v8_creation *);
