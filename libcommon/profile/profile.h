/* What calltree and flame work on: a tree of calls, the names of its frames, and a unit. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/decimal.h"
#include "base/table.h"
#include "profile/tree.h"

/* The frame that rows call "?". Its name has NULL bytes. */
constexpr int FRAME_UNKNOWN = 0;

constexpr unsigned PROFILE_PLACES_LIMIT = 9;

struct profile {
	struct call_tree tree;

	struct text *names; /* by frame, without escapes */
	size_t frame_count, frame_capacity;
	struct table frames_by_name;
	struct text *libraries; /* by frame; see profile_set_library */
	size_t library_capacity;
	struct arena arena;

	/* Weights are exact: whole numbers of 10^-places. The whole is their sum over all sides. */
	unsigned places;
	uint64_t whole;
	struct text unit; /* such as cycles, or empty */
};

void profile_init(struct profile *, size_t sides);
void profile_free(struct profile *);

/* The frame with a name, which is added if it is new. */
uint32_t profile_frame(struct profile *, struct text name);

/* A frame's name, with "?" for the unknown one and "-" for an empty one. */
struct text profile_name(const struct profile *, uint32_t frame);

/* Note the file that a row gives for a frame. A frame that is in two is in none. */
void profile_set_library(struct profile *, uint32_t frame, struct text path);

/* The base name of that file, or empty text. */
struct text profile_library(const struct profile *, uint32_t frame);

/* A weight that is not negative, rounded to PROFILE_PLACES_LIMIT and to 18 digits. */
[[nodiscard]] bool profile_parse_weight(struct text, struct decimal *);

/* Add to a call's own weight. Returns false if the whole no longer fits in 64 bits. */
[[nodiscard]] bool profile_add(struct profile *, uint32_t call, size_t side, struct decimal);

/* Bring the first side of a finished tree to the total of the second. Returns false if one is 0. */
[[nodiscard]] bool profile_equalize(struct profile *);

/* In decimal, with the profile's number of places. */
void profile_print_weight(const struct profile *, uint64_t weight, struct buffer *);
