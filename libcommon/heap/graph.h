/* Who points to whom. The nodes are the objects, and after them one that points to the roots. */
#pragma once

#include "heap/references.h"

struct heap_weak_edge {
	uint32_t edge, target;
};

struct heap_graph {
	struct heap_objects *objects;
	uint32_t top;    /* that last node */
	uint32_t *first; /* a node's edges are from its entry here up to the next node's */
	uint32_t *targets;
	size_t edge_count, edge_capacity;
	VEC(struct heap_weak_edge) weak_edges;
	bool *is_reached; /* from a root that the source shows; a libgcj dump does not show them */
	bool is_partial;  /* objects, references or roots are missing, as has been reported */
};

struct heap_graph *heap_graph_open(struct heap_objects *);
void heap_graph_close(struct heap_graph *); /* accepts NULL */

/* 1, 0 or NUMBER_UNKNOWN. */
uint64_t heap_graph_reachable(const struct heap_graph *, uint32_t object);

/*
 * Bring every object under the top: of each strongly connected component that nothing else points
 * to, the lowest address becomes a root. Leaks lose their edges to what is reachable. The graph of
 * a collected heap has these roots from the start. Under a root object, as in DevTools, whatever no
 * edge leads to is a root first, and keeps its edges.
 */
void heap_graph_derive_roots(struct heap_graph *);

/*
 * The references that lead from a root to an object in the fewest steps, for free(). A root that
 * no word is known to hold has a first one with no slot. *count is 0 if there is no path. It has
 * weak references only if every path does.
 */
struct heap_reference *heap_graph_path(const struct heap_graph *, uint32_t object, size_t *count);
