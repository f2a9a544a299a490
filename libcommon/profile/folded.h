/*
 * Folded stacks: frames joined by semicolons, and a weight. folded_fields.c finds them in wider
 * rows, and stack_parser.c merges them.
 */
#pragma once

#include "io/cursor.h"
#include "profile/profile.h"

/* For an input that has two weights on each line. */
constexpr size_t BOTH_SIDES = 2;

/* The arguments of -k and -w, or NULL. */
struct folded_options {
	const char *keys;
	const char *weight;
};

/*
 * Take over a cursor, and add its stacks to a side of a profile. Returns false after reporting that
 * it is of no use.
 */
[[nodiscard]] bool folded_read(struct profile *, size_t side, const struct cursor *,
	const struct folded_options *, struct report *);
