/* The code that is live at one moment of a log, by address. */
#pragma once

#include <bsd/sys/tree.h>

#include "base/arena.h"
#include "v8/creation.h"

struct v8_code {
	uint64_t start;
	uint64_t size;                      /* 0 once it is gone */
	const struct v8_location *location; /* for the caller to make, when it is first hit */
	struct v8_creation *creation;       /* with its own copies of the texts */
	struct v8_positions *positions;     /* for the caller to give, and the map to free() */
	RB_ENTRY(v8_code) links;
	struct v8_code *next_spare;
};

constexpr int V8_RECENT_BITS = 13;

/* All zeros is an empty map. */
struct v8_codemap {
	RB_HEAD(v8_code_tree, v8_code) tree;
	struct arena arena;
	struct v8_code *spares;
	struct v8_code *recent[1 << V8_RECENT_BITS]; /* by a hash of the address that found it */
};

void v8_codemap_clear(struct v8_codemap *);

/* New and moved code removes all that it overlaps. An unknown address changes nothing. */
struct v8_code *v8_codemap_add(struct v8_codemap *, const struct v8_creation *);
void v8_codemap_move(struct v8_codemap *, uint64_t from, uint64_t to);
void v8_codemap_delete(struct v8_codemap *, uint64_t start);

/* The last code that starts at or below an address, or NULL. */
struct v8_code *v8_codemap_below(const struct v8_codemap *, uint64_t address);

/* The code that covers an address, or NULL. */
static ALWAYS_INLINE struct v8_code *
v8_codemap_find(struct v8_codemap *map, uint64_t address)
{
	/* Entries are reused but never freed, so any that covers the address is the right one. */
	struct v8_code **const recent =
		&map->recent[address * 0x9e3779b97f4a7c15 >> (64 - V8_RECENT_BITS)];
	struct v8_code *code = *recent;

	if (likely(code != nullptr && address - code->start < code->size))
		return code;
	code = v8_codemap_below(map, address);
	return code != nullptr && address - code->start < code->size ? (*recent = code) : nullptr;
}
