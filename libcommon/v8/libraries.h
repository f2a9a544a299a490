/* The shared libraries of one log, and the places in them. */
#pragma once

#include "base/vec.h"
#include "sym/space.h"
#include "v8/binaries.h"
#include "v8/locations.h"

constexpr size_t V8_RANGES_LIMIT = 4096;

struct v8_libraries {
	struct v8_locations *locations;
	struct v8_binaries *binaries;
	bool wants_symbols;
	bool keeps_mangled;

	struct sym_space *space;
	struct table by_path; /* pointers to struct v8_library */
	VEC(const struct v8_logged_library *) all_logged;
	size_t range_count;
	struct table known_locations; /* by library and symbol */
	struct text v8_path;          /* of the library that holds V8 */
	bool is_v8_certain;
	bool has_short_ranges; /* they may lack their upper 32 bits */
	bool has_tried_regions;
	struct v8_builtin_samples builtins;
	uint64_t changes; /* of which files are used */
};

/* Set locations, binaries, wants_symbols and keeps_mangled first. Freeing leaves them. */
void v8_libraries_init(struct v8_libraries *);
void v8_libraries_free(struct v8_libraries *);

/* Returns false past V8_RANGES_LIMIT. */
[[nodiscard]] bool v8_libraries_add(struct v8_libraries *, struct text path, struct range,
	uint64_t slide, bool starts_at_file_start);

/* Take the library that holds a builtin for V8's. Returns false if none does. */
bool v8_libraries_see_builtin(struct v8_libraries *, uint64_t address);

enum v8_entry_kind {
	V8_SURE_ENTRY,   /* a callback */
	V8_LIKELY_ENTRY, /* a first frame, which a sample at a bad moment can get wrong */
};

/* Hold a library's file against an address where the log says that a function starts. */
void v8_libraries_see_entry(struct v8_libraries *, uint64_t address, enum v8_entry_kind);

bool v8_libraries_is_v8(const struct v8_libraries *, const struct v8_location *);

/* NULL outside every library. A tick's own address counts towards the warning of missing names. */
const struct v8_location *v8_libraries_find(struct v8_libraries *, uint64_t address, bool is_tick);
