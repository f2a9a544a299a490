#include "heap/graph.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"

static ALWAYS_INLINE void
add_edge(struct heap_graph *graph, uint32_t from, uint32_t to)
{
	const size_t size = sizeof(*graph->targets);

	if (unlikely(graph->edge_count == graph->edge_capacity)) {
		const size_t capacity = (size_t)min_u64(
			max_u64(2 * graph->edge_capacity, HEAP_PAGE), UINT32_MAX);

		if (capacity == graph->edge_capacity)
			out_of_memory();
		graph->targets = pages_resize(
			graph->targets, graph->edge_capacity * size, capacity * size);
		graph->edge_capacity = capacity;
	}
	graph->targets[graph->edge_count++] = to;
	graph->first[from + 1] = (uint32_t)graph->edge_count;
}

static void
add_edges(void *argument, const struct heap_reference references[], size_t count)
{
	struct heap_graph *const graph = argument;

	for (size_t i = 0; i < count; i++) {
		const struct heap_reference *const reference = &references[i];

		if (reference->from == reference->to || reference->strength == HEAP_IGNORED)
			continue;
		if (unlikely(reference->strength == HEAP_WEAK))
			vec_push(&graph->weak_edges,
				(struct heap_weak_edge){
					(uint32_t)graph->edge_count, reference->to });
		add_edge(graph, (uint32_t)min_u64(reference->from, graph->top), reference->to);
	}
}

/* Start bringing in the edges of the nodes that a queue has next. */
static ALWAYS_INLINE void
prefetch_queue(const struct heap_graph *graph, const uint32_t *queue, size_t next, size_t end)
{
	constexpr size_t AHEAD = 8;

	if (next + 2 * AHEAD < end) {
		__builtin_prefetch(&graph->first[queue[next + 2 * AHEAD]]);
		__builtin_prefetch(&graph->targets[graph->first[queue[next + AHEAD]]]);
	}
}

/* Mark all that can be reached from a node through nodes that are not marked yet. */
static void
flood(const struct heap_graph *graph, uint32_t start, bool *marks, uint32_t *queue)
{
	size_t end = 0;

	marks[start] = true;
	queue[end++] = start;
	for (size_t next = 0; next < end; next++) {
		const uint32_t last = graph->first[queue[next] + 1];

		prefetch_queue(graph, queue, next, end);
		for (uint32_t edge = graph->first[queue[next]]; edge < last; edge++) {
			const uint32_t target = graph->targets[edge];

			queue[end] = target;
			end += !marks[target];
			marks[target] = true;
		}
	}
}

static void *
for_each_node(const struct heap_graph *graph, size_t size)
{
	return allocate_huge((size_t)graph->top + 2, size);
}

static void
warn_of_unsaved_roots(const struct heap_graph *graph)
{
	const struct heap_objects *const objects = graph->objects;
	size_t count = 0;

	for (uint32_t i = 0; objects->unsaved_roots != 0 && i < graph->top; i++)
		count += !graph->is_reached[i];
	if (count > 0 && !graph->is_partial)
		report_add(objects->space->report, STATUS_OK,
			"%s: lacks the memory at %#" PRIx64
			", which may hold the %zu object%s that no known root leads to",
			objects->space->name, objects->unsaved_roots, count, plural(count));
}

struct heap_graph *
heap_graph_open(struct heap_objects *objects)
{
	struct heap_graph *const graph = allocate(1, sizeof(*graph));

	graph->objects = objects;
	graph->top = (uint32_t)objects->count;
	graph->first = for_each_node(graph, sizeof(*graph->first));
	graph->is_reached = for_each_node(graph, sizeof(*graph->is_reached));
	graph->is_partial = !heap_visit_references(objects, 0, graph->top, add_edges, graph) ||
		objects->is_partial;
	heap_visit_roots(objects, add_edges, graph);
	for (uint32_t i = 0; i < graph->top; i++)
		if (objects->items[i].is_root)
			add_edge(graph, graph->top, i);
	/* A node without edges ends where the one before it does. */
	for (uint32_t i = 0; i <= graph->top; i++)
		graph->first[i + 1] = (uint32_t)max_u64(graph->first[i + 1], graph->first[i]);

	if (objects->runtime->is_collected) {
		heap_graph_derive_roots(graph);
	} else {
		uint32_t *const queue = for_each_node(graph, sizeof(*queue));

		flood(graph, graph->top, graph->is_reached, queue);
		free(queue);
		warn_of_unsaved_roots(graph);
	}
	return graph;
}

void
heap_graph_close(struct heap_graph *graph)
{
	if (graph == nullptr)
		return;
	pages_free(graph->targets, graph->edge_capacity * sizeof(*graph->targets));
	free(graph->first);
	free(graph->weak_edges.at);
	free(graph->is_reached);
	free(graph);
}

uint64_t
heap_graph_reachable(const struct heap_graph *graph, uint32_t object)
{
	if (graph->objects->runtime->is_collected || graph->is_reached[object])
		return 1;
	return graph->is_partial || graph->objects->unsaved_roots != 0 ? NUMBER_UNKNOWN : 0;
}

/* An edge from a node to itself changes nothing. */
static void
cut_edges_from_leaks(const struct heap_graph *graph, const bool *is_held)
{
	for (uint32_t node = 0; node < graph->top; node++)
		for (uint32_t edge = graph->first[node];
			!is_held[node] && edge < graph->first[node + 1]; edge++)
			if (is_held[graph->targets[edge]])
				graph->targets[edge] = node;
}

static void
hold_orphans(struct heap_graph *graph, bool *is_held, uint32_t *queue)
{
	AUTO_FREE bool *const has_source = for_each_node(graph, sizeof(*has_source));

	for (uint32_t node = 0; node < graph->top; node++)
		for (uint32_t edge = graph->first[node];
			!is_held[node] && edge < graph->first[node + 1]; edge++)
			has_source[graph->targets[edge]] = true;
	for (uint32_t node = 0; node < graph->top; node++) {
		if (!is_held[node] && !has_source[node]) {
			add_edge(graph, graph->top, node);
			flood(graph, node, is_held, queue);
		}
	}
}

/*
 * Flood from each unmarked node in order of address. That starts once in each wanted component, at
 * its lowest address, and any other start can be reached from a later one. So of those starts,
 * taken backwards, the wanted ones are those that are still unmarked when their turn comes.
 */
void
heap_graph_derive_roots(struct heap_graph *graph)
{
	uint32_t *const queue = for_each_node(graph, sizeof(*queue));
	uint32_t *const starts = for_each_node(graph, sizeof(*starts));
	bool *const marks = for_each_node(graph, sizeof(*marks));
	AUTO_FREE bool *const is_held = for_each_node(graph, sizeof(*is_held));
	size_t count = 0;

	memcpy(is_held, graph->is_reached, graph->top);
	if (graph->objects->runtime->has_root_object)
		hold_orphans(graph, is_held, queue);
	cut_edges_from_leaks(graph, is_held);
	memcpy(marks, is_held, graph->top);
	for (uint32_t node = 0; node < graph->top; node++) {
		if (!marks[node]) {
			starts[count++] = node;
			flood(graph, node, marks, queue);
		}
	}
	memcpy(marks, is_held, graph->top);
	while (count-- > 0) {
		if (!marks[starts[count]]) {
			add_edge(graph, graph->top, starts[count]);
			flood(graph, starts[count], marks, queue);
		}
	}
	free(marks);
	free(starts);
	free(queue);
}

/* For each node, 1 more than the node before it on a shortest path, or 0; for free(). */
static uint32_t *
search_breadth_first(const struct heap_graph *graph, uint32_t goal)
{
	uint32_t *const before = for_each_node(graph, sizeof(*before));
	uint32_t *const queue = for_each_node(graph, sizeof(*queue));
	size_t end = 0;

	queue[end++] = graph->top;
	for (size_t next = 0; next < end && before[goal] == 0; next++) {
		const uint32_t node = queue[next];

		prefetch_queue(graph, queue, next, end);
		for (uint32_t edge = graph->first[node]; edge < graph->first[node + 1]; edge++) {
			const uint32_t target = graph->targets[edge];

			if (before[target] == 0) {
				before[target] = node + 1;
				queue[end++] = target;
			}
		}
	}
	free(queue);
	return before;
}

/* While they are left out, the weak edges lead to a node that has been seen. */
static uint32_t *
search_strong_edges_first(const struct heap_graph *graph, uint32_t goal)
{
	const struct heap_weak_edge *const weak = graph->weak_edges.at;

	for (size_t i = 0; i < graph->weak_edges.count; i++)
		graph->targets[weak[i].edge] = graph->targets[graph->first[graph->top]];

	uint32_t *const before = search_breadth_first(graph, goal);

	for (size_t i = 0; i < graph->weak_edges.count; i++)
		graph->targets[weak[i].edge] = weak[i].target;
	if (before[goal] != 0 || graph->weak_edges.count == 0)
		return before;
	free(before);
	return search_breadth_first(graph, goal);
}

/* Complete a step with the first of the strongest references that lead to its object. */
static void
match_step(void *argument, const struct heap_reference references[], size_t count)
{
	struct heap_reference *const step = argument;

	for (size_t i = 0; i < count; i++)
		if (references[i].to == step->to && references[i].strength < step->strength)
			*step = references[i];
}

struct heap_reference *
heap_graph_path(const struct heap_graph *graph, uint32_t object, size_t *count)
{
	uint32_t *const before = graph->objects->runtime->is_collected ||
			graph->is_reached[object] ?
		search_strong_edges_first(graph, object) :
		for_each_node(graph, sizeof(*before));

	*count = 0;
	for (uint32_t node = object; before[node] != 0; node = before[node] - 1)
		++*count;

	struct heap_reference *const steps = allocate(*count, sizeof(*steps));

	for (size_t i = *count; i-- > 0; object = before[object] - 1) {
		const uint32_t from = before[object] - 1;

		steps[i] = (struct heap_reference){ NUMBER_NONE, NUMBER_NONE, HEAP_NO_OBJECT,
			object, HEAP_IGNORED };
		if (from == graph->top)
			heap_visit_roots(graph->objects, match_step, &steps[i]);
		else
			(void)heap_visit_references(
				graph->objects, from, from + 1, match_step, &steps[i]);
	}
	free(before);
	return steps;
}
