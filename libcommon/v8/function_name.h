/* A function is logged as "NAME SCRIPT:LINE:COLUMN", where both names may hold spaces. */
#pragma once

#include "base/table.h"
#include "v8/creation.h"

/* The parts of a decoded name. */
struct v8_function_name {
	size_t function_length;
	bool has_script;
	size_t script_offset;
	size_t script_length;
	uint64_t line, column; /* NUMBER_UNKNOWN if the log has none */
};

/* If this is a script's own code, which has no function's name, add the script to a set. */
void v8_note_script(struct table *scripts, const struct v8_dialect *, const struct v8_creation *);

/* Whether V8's tools take it to have no name. */
bool v8_is_nameless(const struct v8_dialect *, const struct v8_creation *);

/* Add the decoded name to a buffer. */
struct v8_function_name v8_add_function_name(struct buffer *, const struct table *scripts,
	const struct v8_dialect *, const struct v8_creation *);
