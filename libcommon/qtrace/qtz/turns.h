/* Write a walk as each node's successors, and the steps that do not go to the usual one. */
#pragma once

#include "qtrace/qtz/section.h"

/* Fill those two columns of a path. The walk is node 0, and then a node for each step. */
void qtz_draft_turns(const uint32_t walk[], size_t steps, size_t node_count, struct qtz_draft *);
