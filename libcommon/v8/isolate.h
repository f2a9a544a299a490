/* What one isolate has at each address, as its log has told so far. */
#pragma once

#include "v8/codemap.h"
#include "v8/libraries.h"
#include "v8/source/positions.h"
#include "v8/wasm.h"

struct v8_isolate {
	struct v8_dialect dialect;
	struct v8_libraries libraries;
	struct v8_wasm *wasm;
	struct v8_scripts *sources;
	bool wants_positions;
	uint64_t changes; /* while this stays the same, so does what every address means */

	struct table scripts;       /* the names of recent ones, for function_name.h */
	struct table functions;     /* the place of each function object, in logs of 2010 */
	struct v8_functions shared; /* if positions are wanted */
	uint64_t wasm_kind;         /* or NUMBER_UNKNOWN */
	struct range builtins;      /* as they lie in V8's library */
	uint64_t code_range;        /* its start, or 0 */
	struct v8_codemap code;
};

/* The libraries' settings and the three members after them must have been filled in. After freeing,
 * it can be started again. */
void v8_isolate_init(struct v8_isolate *);
void v8_isolate_free(struct v8_isolate *);

struct v8_code *v8_isolate_add_code(struct v8_isolate *, const struct v8_creation *);

/* Apply the fields of a code-source-info record. Returns false if they are damaged. */
[[nodiscard]] bool v8_isolate_add_positions(struct v8_isolate *, struct text fields);

/* Tie a function object to the code at an address, or with NUMBER_NONE to nothing. */
void v8_isolate_set_function(struct v8_isolate *, uint64_t object, uint64_t code_address);
void v8_isolate_move_function(struct v8_isolate *, uint64_t from, uint64_t to);

/* The place of some code among the given places; or among the lasting ones, and kept with it. */
const struct v8_location *v8_isolate_describe_in(
	const struct v8_isolate *, const struct v8_creation *, struct v8_locations *);
const struct v8_location *v8_isolate_describe(struct v8_isolate *, struct v8_code *);

enum v8_address_role { V8_AS_TICK, V8_AS_FRAME };

/* The slow half of v8_isolate_location. */
const struct v8_location *v8_isolate_search(
	struct v8_isolate *, uint64_t address, enum v8_address_role);

/* &v8_unknown_location if there is nothing. */
static ALWAYS_INLINE const struct v8_location *
v8_isolate_location(struct v8_isolate *isolate, uint64_t address, enum v8_address_role role)
{
	struct v8_code *const code = v8_codemap_find(&isolate->code, address);

	if (code == nullptr)
		return v8_isolate_search(isolate, address, role);
	return likely(code->location != nullptr) ? code->location :
						   v8_isolate_describe(isolate, code);
}
