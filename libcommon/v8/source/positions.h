/* The code-source-info record: which source, of which function, each part of some code is from. */
#pragma once

#include "v8/source/scripts.h"

/* What all the tiers of a function share. */
struct v8_function {
	struct text name;                   /* as logged */
	const struct v8_location *location; /* for the caller to make, when it is first hit */
	const struct v8_script *script;     /* or NULL */
	uint32_t start;                     /* its offset in that */
};

constexpr uint32_t V8_NO_OFFSET = UINT32_MAX;
constexpr uint32_t V8_NOT_INLINED = UINT32_MAX;
constexpr uint32_t V8_INLINING_LIMIT = 256; /* of depth */

/* An offset in the script of the code's own function, or of one that was inlined. */
struct v8_position {
	uint32_t offset;
	uint32_t inlining;
};

struct v8_inlining {
	struct v8_function *function; /* NULL if it was never logged */
	struct v8_position call;
	uint32_t depth;
};

/* For free(). */
struct v8_positions {
	struct v8_function *function;
	struct v8_inlining *inlinings;
	size_t count;
	struct v8_code_position {
		uint32_t code_offset;
		struct v8_position position;
	} runs[];
};

/* Functions that have been logged, by their addresses. */
struct v8_functions {
	struct table by_address;
	struct arena arena;
};

void v8_functions_init(struct v8_functions *);
void v8_functions_free(struct v8_functions *);
void v8_functions_add(struct v8_functions *, uint64_t address, struct text name);
void v8_functions_move(struct v8_functions *, uint64_t from, uint64_t to);

/* NULL if there is none. */
struct v8_function *v8_functions_find(const struct v8_functions *, uint64_t address);

/*
 * From the last three fields of the record. Unless the offsets are wanted, only the changes of
 * function are kept, and code that has none gets NULL. Returns false if the fields are damaged.
 */
[[nodiscard]] bool v8_positions_parse(struct v8_positions **, struct text fields,
	struct v8_function *, const struct v8_functions *, bool wants_offsets);

/* That of the last run that starts at or before an offset into the code. */
static inline struct v8_position
v8_position_at(const struct v8_positions *positions, uint64_t code_offset)
{
	const struct v8_code_position *run = positions->runs;

	if (positions->count == 0 || run->code_offset > code_offset)
		return (struct v8_position){ positions->count > 0 ? positions->function->start :
								    V8_NO_OFFSET,
			V8_NOT_INLINED };
	for (size_t count = positions->count; count > 1; count -= count / 2)
		run += run[count / 2].code_offset <= code_offset ? count / 2 : 0;
	return run->position;
}
