#include "heap/graph.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"

static void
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

	for (size_t i = 0; i < count; i++)
		if (references[i].from != references[i].to)
			add_edge(graph, (uint32_t)min_u64(references[i].from, graph->top),
				references[i].to);
}

/* Mark all that can be reached from a node through nodes that are not marked yet. */
static void
flood(const struct heap_graph *graph, uint32_t start, bool *marks, uint32_t *stack)
{
	size_t depth = 0;

	marks[start] = true;
	stack[depth++] = start;
	while (depth > 0) {
		const uint32_t node = stack[--depth];

		for (uint32_t edge = graph->first[node]; edge < graph->first[node + 1]; edge++) {
			const uint32_t target = graph->targets[edge];

			if (!marks[target]) {
				marks[target] = true;
				stack[depth++] = target;
			}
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
		uint32_t *const stack = for_each_node(graph, sizeof(*stack));

		flood(graph, graph->top, graph->is_reached, stack);
		free(stack);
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
cut_edges_from_leaks(const struct heap_graph *graph)
{
	for (uint32_t node = 0; node < graph->top; node++)
		for (uint32_t edge = graph->first[node];
			!graph->is_reached[node] && edge < graph->first[node + 1]; edge++)
			if (graph->is_reached[graph->targets[edge]])
				graph->targets[edge] = node;
}

/*
 * Flood from each unmarked node in order of address. That starts once in each wanted component, at
 * its lowest address, and any other start can be reached from a later one. So of those starts,
 * taken backwards, the wanted ones are those that are still unmarked when their turn comes.
 */
void
heap_graph_derive_roots(struct heap_graph *graph)
{
	uint32_t *const stack = for_each_node(graph, sizeof(*stack));
	uint32_t *const starts = for_each_node(graph, sizeof(*starts));
	bool *const marks = for_each_node(graph, sizeof(*marks));
	size_t count = 0;

	cut_edges_from_leaks(graph);
	memcpy(marks, graph->is_reached, graph->top);
	for (uint32_t node = 0; node < graph->top; node++) {
		if (!marks[node]) {
			starts[count++] = node;
			flood(graph, node, marks, stack);
		}
	}
	memcpy(marks, graph->is_reached, graph->top);
	while (count-- > 0) {
		if (!marks[starts[count]]) {
			add_edge(graph, graph->top, starts[count]);
			flood(graph, starts[count], marks, stack);
		}
	}
	free(marks);
	free(starts);
	free(stack);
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

/* Complete a step with the first reference that leads to its object. */
static void
match_step(void *argument, const struct heap_reference references[], size_t count)
{
	struct heap_reference *const step = argument;

	for (size_t i = 0; i < count && step->word == NUMBER_NONE; i++)
		if (references[i].to == step->to)
			*step = references[i];
}

struct heap_reference *
heap_graph_path(const struct heap_graph *graph, uint32_t object, size_t *count)
{
	uint32_t *const before = search_breadth_first(graph, object);

	*count = 0;
	for (uint32_t node = object; before[node] != 0; node = before[node] - 1)
		++*count;

	struct heap_reference *const steps = allocate(*count, sizeof(*steps));

	for (size_t i = *count; i-- > 0; object = before[object] - 1) {
		const uint32_t from = before[object] - 1;

		steps[i] = (struct heap_reference){ NUMBER_NONE, NUMBER_NONE, HEAP_NO_OBJECT,
			object };
		if (from == graph->top)
			heap_visit_roots(graph->objects, match_step, &steps[i]);
		else
			(void)heap_visit_references(
				graph->objects, from, from + 1, match_step, &steps[i]);
	}
	free(before);
	return steps;
}
