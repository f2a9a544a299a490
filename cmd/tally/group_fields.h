/* Which fields of an input are the keys and the weights of a grouping; see group_by.h. */
#pragma once

#include "group_by.h"

/* Look at the first line of an input, and resolve the names. Returns false if it has no lines. */
[[nodiscard]] bool grouping_read_header(struct grouping *, struct reader *);

bool grouping_is_weight(const struct grouping *, size_t index, size_t field_count);
