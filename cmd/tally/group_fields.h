/* Which fields of an input are the keys and the weights; see group_by.h. */
#pragma once

#include "group_by.h"

/* Look at the first line of the input, and resolve the names. Returns false if it has no lines. */
[[nodiscard]] bool group_by_read_header(struct group_by *);

bool group_by_is_weight(const struct group_by *, size_t index, size_t field_count);
