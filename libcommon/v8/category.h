/* The kind of work that a tick stands for. v8cat(1) lists the rules. */
#pragma once

#include "v8/dialect.h"

enum v8_category {
	V8_UNDECIDED,
	V8_OPTIMIZED,
	V8_BASELINE,
	V8_INTERPRETED,
	V8_JS, /* of any tier */
	V8_IC,
	V8_BUILTIN,
	V8_RUNTIME,
	V8_COMPILER,
	V8_GC,
	V8_REGEXP,
	V8_WASM,
	V8_NATIVE,
	V8_IDLE,
	V8_LOGGING,
	V8_UNKNOWN,
	V8_CATEGORY_COUNT
};

/* What the name of a native function says about it. All zeros is no name. */
struct v8_native_hints {
	enum v8_category topic;
	enum v8_category home; /* V8_RUNTIME or V8_NATIVE */
	bool is_entry;         /* generated code calls it */
};

const char *v8_category_name(enum v8_category);

/* V8_UNDECIDED where the code decides. */
enum v8_category v8_category_of_state(enum v8_state);

/* Of logged code that is no function. */
enum v8_category v8_category_of_stub(struct text type, struct text name);

struct v8_native_hints v8_native_hints(struct text demangled_name);

/* Of a tick in a library, from its function and that of its first frame. */
enum v8_category v8_category_of_native(enum v8_state, struct v8_native_hints function,
	struct v8_native_hints frame, bool is_in_v8);
