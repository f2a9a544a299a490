/*
 * Model a chunk's block starts as a walk through a graph, and draft its path section. A node is one
 * way in which a block ran: its number, its cycles and when its instructions started. The section
 * holds the graph, and the steps at which the walk did not go to a node's usual successor.
 */
#pragma once

#include "qtrace/qtz/section.h"
#include "qtrace/records.h"

struct qtz_graph *qtz_graph_open(void);
void qtz_graph_close(struct qtz_graph *);

/* Add a batch that is not empty. The instructions are as for qtz_write_blocks. */
void qtz_graph_add(
	struct qtz_graph *, const struct qt_block_batch *, const struct qt_timestamp_batch *);

/* Whether it must be drafted before another batch is added. */
bool qtz_graph_is_full(const struct qtz_graph *);

/* Write the walk, if there is any, into an empty draft, and start again with no nodes. */
void qtz_graph_draft(struct qtz_graph *, struct qtz_draft *);
