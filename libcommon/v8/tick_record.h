/* The tick record, in all its layouts. */
#pragma once

#include "v8/dialect.h"

struct v8_tick_record {
	uint64_t address;
	uint64_t callback; /* the native one that is running, or 0 */
	uint64_t time;
	enum v8_state state;
	bool is_cut;        /* its outer frames may be missing */
	struct text frames; /* ",0xHEX" for each, from the innermost */
};

/* The fields must be followed by SLACK. Returns false if they are damaged. */
[[nodiscard]] bool v8_parse_tick(
	const struct v8_dialect *, struct text fields, struct v8_tick_record *);

/* Of a tick that has been parsed. */
size_t v8_count_frames(struct text frames);
