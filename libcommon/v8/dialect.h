/* What differs between versions of V8 in how a log is written. v8log(5) has the facts. */
#pragma once

#include "base/buffer.h"
#include "base/number.h"

#define V8_VERSION(major, minor) (100U * (major) + (minor))

enum v8_quoting { V8_QUOTING_UNKNOWN, V8_QUOTED, V8_ESCAPED };

/* All zeros is a log that has told nothing yet. */
struct v8_dialect {
	unsigned version; /* V8_VERSION, or 0 */
	enum v8_quoting quoting;
	bool is_node;
	bool has_node8_states;
	bool is_from_2008;
};

enum v8_state {
	V8_STATE_UNKNOWN,
	V8_STATE_JS,
	V8_STATE_GC,
	V8_STATE_PARSER,
	V8_STATE_BYTECODE_COMPILER,
	V8_STATE_COMPILER,
	V8_STATE_PARALLEL_COMPILER,
	V8_STATE_OTHER,
	V8_STATE_EXTERNAL,
	V8_STATE_ATOMICS_WAIT,
	V8_STATE_IDLE,
	V8_STATE_LOGGING,
	V8_STATE_IDLE_EXTERNAL,
	V8_STATE_COUNT
};

/* Learn from the fields of a v8-version record. Returns false if they are damaged. */
[[nodiscard]] bool v8_dialect_set_version(struct v8_dialect *, struct text fields);

/* Learn from a field that is known to be text. */
void v8_dialect_see_text(struct v8_dialect *, struct text field);

/* Whether V8 is at least a version. A log that does not say is taken for the oldest that fits. */
bool v8_is_since(const struct v8_dialect *, unsigned version);

/* The layout is a letter from 'A' to 'E'. */
enum v8_state v8_state_of(const struct v8_dialect *, char tick_layout, uint64_t number);

/* NULL for V8_STATE_UNKNOWN. */
const char *v8_state_name(enum v8_state);

/* In any case. */
enum v8_state v8_state_named(struct text);
