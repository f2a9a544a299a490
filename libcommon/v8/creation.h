/* The code-creation record, in all its layouts. */
#pragma once

#include "v8/dialect.h"

/* The texts are parts of the line. */
struct v8_creation {
	struct text type;
	uint64_t kind; /* NUMBER_NONE where there is none */
	uint64_t time; /* NUMBER_UNKNOWN before V8 5.9 */
	uint64_t address;
	uint64_t size;
	struct text name; /* still quoted or escaped */
	struct text marker;
	uint64_t function;    /* the address of what its tiers share, or NUMBER_NONE */
	uint32_t wasm_number; /* see wasm.h; 0 for other code */
	bool is_function;
};

enum v8_creation_result {
	V8_CREATION_WHOLE,
	V8_CREATION_OPEN, /* the name has not ended: it holds a newline, or the line is damaged */
	V8_CREATION_DAMAGED,
};

[[nodiscard]] enum v8_creation_result v8_parse_creation(
	struct v8_dialect *, struct text fields, struct v8_creation *);

/* From then on, the name of a function is not escaped, though that of its script is. */
#define V8_RAW_FUNCTION_NAMES V8_VERSION(8, 9)

/* Up to V8 6.3, a record that would be longer is cut to this, without its newline. */
constexpr size_t V8_CUT_LENGTH = 2047;
