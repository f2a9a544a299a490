/* What can be at an address: logged code, a native function or a library, each described once. */
#pragma once

#include "base/names.h"
#include "base/table.h"
#include "v8/category.h"
#include "v8/creation.h"
#include "v8/source/scripts.h"

/* A text with NULL bytes is unknown, and an empty one does not apply. */
struct v8_location {
	struct text symbol;
	struct text function;     /* the symbol without its location */
	struct text short_symbol; /* the symbol without its line and column */
	struct text file;
	uint64_t line;
	struct text type;
	struct text tier;
	struct text raw;    /* as V8's own tools label it, or as the binary spells it */
	struct text object; /* the path of its library */

	bool is_function;
	struct v8_place in_script; /* where it starts, before any source map */
	enum v8_category category; /* V8_UNDECIDED in a library */
	struct v8_native_hints hints;
	uint32_t frames[2]; /* the ids of its symbol and its short one among the frame names */
};

struct v8_locations {
	struct arena arena;
	struct table by_key;
	struct table frame_names;
	struct names lines;
	struct buffer key;
	struct buffer name;
};

extern const struct v8_location v8_unknown_location;

static inline bool
v8_location_is_native(const struct v8_location *location)
{
	return location->category == V8_UNDECIDED;
}

void v8_locations_init(struct v8_locations *);
void v8_locations_free(struct v8_locations *);

/* A place lasts as long as the places. */
const struct v8_location *v8_location_of_code(struct v8_locations *, const struct table *scripts,
	struct v8_scripts *, const struct v8_dialect *, const struct v8_creation *);

/* That of a JSON profile's call frame. Its line is NUMBER_NONE if it has none. */
const struct v8_location *v8_location_of_call_frame(
	struct v8_locations *, struct v8_scripts *, struct text name, struct v8_place);

/* "FILE:LINE", with one address for equal texts. NULL bytes if the place is not known. */
struct text v8_line_name(struct v8_locations *, struct v8_place);

/*
 * The texts must outlive the places. The names have NULL bytes where no symbol covers the address.
 */
const struct v8_location *v8_location_in_library(struct v8_locations *, struct text path,
	struct text raw_name, struct text readable_name, bool keeps_mangled);

/* The name with an id from v8_location.frames. */
struct text v8_frame_name(const struct v8_locations *, uint32_t id);

/* What follows the last slash or backslash. */
struct text v8_path_base(struct text path);
