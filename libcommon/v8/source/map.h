/* A source map (ECMA-426), plain or an index map. */
#pragma once

#include "base/arena.h"
#include "io/cursor.h"
#include "v8/source/text.h"

constexpr uint32_t V8_UNMAPPED = UINT32_MAX;

/* Lines and columns count from 0. */
struct v8_segment {
	uint64_t generated; /* its line above its column */
	uint32_t source;    /* or V8_UNMAPPED, as the name may be */
	uint32_t line, column;
	uint32_t name;
};

typedef VEC(struct text) v8_strings;

/* All zeros is an empty map. */
struct v8_source_map {
	VEC(struct v8_segment) segments;
	v8_strings sources, names;
	struct arena arena;
};

/* Whether these first bytes could be of one. */
bool v8_source_map_recognises(struct text start);

/* Its sources are relative to a path. A failure is left in the cursor. */
void v8_source_map_read(struct v8_source_map *, struct cursor *, struct text path);
void v8_source_map_free(struct v8_source_map *);

/* Whether its segments start where the tokens of a text do. */
bool v8_source_map_fits(const struct v8_source_map *, const struct v8_text *);

/* The last segment at or before a place on its line, or NULL if that is not mapped. */
const struct v8_segment *v8_source_map_find(
	const struct v8_source_map *, uint32_t line, uint32_t column);

/* A segment of a line, if all of it is from one line of a source. Else NULL. */
const struct v8_segment *v8_source_map_find_line(const struct v8_source_map *, uint32_t line);

/* The segment that names the function which V8 knows by this word and place, or NULL. */
const struct v8_segment *v8_source_map_find_name(const struct v8_source_map *,
	const struct v8_text *, struct text word, uint32_t line, uint32_t column);

static inline uint64_t
v8_generated(uint32_t line, uint32_t column)
{
	return (uint64_t)line << 32 | column;
}
