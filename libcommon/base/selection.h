/* Which records a user asked for with -t, -a, -p and --shard. Decoders apply it early. */
#pragma once

#include "base/number.h"

/* Half-open. */
struct range {
	uint64_t from;
	uint64_t to;
};

constexpr struct range RANGE_ALL = { 0, UINT64_MAX };

struct selection {
	struct range time;
	uint64_t last; /* if above 0, the time is yet to be narrowed to so much before the end */
	struct range address;
	uint64_t *pids; /* NULL for every thread */
	size_t pid_count;
	uint32_t shard, shard_count; /* one of so many equal parts of the time, from 1; or 0 of 0 */
};

static inline bool
range_is_all(struct range range)
{
	return range.from == 0 && range.to == UINT64_MAX;
}

static inline bool
range_holds(struct range range, uint64_t value)
{
	return value - range.from < range.to - range.from;
}

/* An address or pid that is NUMBER_UNKNOWN is selected only when all are. */
static inline bool
selects_address(const struct selection *selection, uint64_t address)
{
	return range_holds(selection->address, address) || range_is_all(selection->address);
}

static inline bool
selects_pid(const struct selection *selection, uint64_t pid)
{
	for (size_t i = 0; i < selection->pid_count; i++)
		if (selection->pids[i] == pid)
			return true;
	return selection->pids == nullptr;
}
