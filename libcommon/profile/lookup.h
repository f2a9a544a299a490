/* Which frame a user means. */
#pragma once

#include "base/report.h"
#include "profile/profile.h"

/*
 * The frame with a name, as it is or as rows spell it, or else the only one that has a location,
 * arguments or a mark after that name. Returns false after reporting why there is none.
 */
[[nodiscard]] bool lookup_frame(
	const struct profile *, const char *name, uint32_t *frame, struct report *);
