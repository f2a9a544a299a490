/*
 * The simple form of Lengauer and Tarjan's algorithm, with explicit stacks. Inside it, nodes go by
 * their places in a depth-first order, and the top is 0.
 */
#include "heap/dominators.h"

#include <stdlib.h>

#include "base/memory.h"
#include "heap/malloc/owners.h"

struct place {
	uint32_t ancestor; /* its parent, until the path to it is compressed */
	uint32_t best;     /* on the compressed path, the place with the lowest semidominator */
	uint32_t semi;
	uint32_t dominator; /* until it is known, the next place in the same bucket */
};

struct solver {
	const struct heap_graph *graph;
	uint32_t count;
	uint32_t *nodes; /* by place */
	struct place *places;
	uint32_t *first_source; /* as in the graph, but for the edges that lead to each place */
	uint32_t *sources;
	uint32_t *scratch;
};

/* Returns the place of each node, for free(). */
static uint32_t *
number_depth_first(const struct solver *solver)
{
	const struct heap_graph *const graph = solver->graph;
	uint32_t *const place_of = allocate_huge(solver->count, sizeof(*place_of));
	uint32_t *const next_edges = solver->scratch; /* by place */
	uint32_t count = 1;

	solver->nodes[0] = graph->top;
	next_edges[0] = graph->first[graph->top];
	for (uint32_t at = 0; count < solver->count;) {
		if (next_edges[at] == graph->first[solver->nodes[at] + 1]) {
			at = solver->places[at].ancestor;
			continue;
		}

		const uint32_t node = graph->targets[next_edges[at]++];

		if (place_of[node] != 0)
			continue;
		solver->places[count] = (struct place){ at, count, at, 0 };
		solver->nodes[count] = node;
		next_edges[count] = graph->first[node];
		at = place_of[node] = count++;
	}
	return place_of;
}

/*
 * An edge from an earlier place offers that place as a semidominator, which is done with here. In
 * a heap that is most of them, so only the others are turned round and kept.
 */
static void
reverse_edges(struct solver *solver, const uint32_t *place_of)
{
	const struct heap_graph *const graph = solver->graph;
	uint32_t *const first = allocate_huge((size_t)solver->count + 1, sizeof(*first));

	for (uint32_t node = 0; node < solver->count; node++) {
		for (uint32_t edge = graph->first[node]; edge < graph->first[node + 1]; edge++) {
			const uint32_t from = place_of[node];
			const uint32_t to = place_of[graph->targets[edge]];

			if (from > to)
				first[to]++;
			else if (from < solver->places[to].semi)
				solver->places[to].semi = from;
		}
	}
	for (uint32_t i = 0; i < solver->count; i++)
		first[i + 1] += first[i];
	solver->first_source = first;
	solver->sources = allocate_huge(first[solver->count], sizeof(*solver->sources));
	for (uint32_t node = 0; node < solver->count; node++) {
		for (uint32_t edge = graph->first[node]; edge < graph->first[node + 1]; edge++) {
			const uint32_t to = place_of[graph->targets[edge]];

			if (place_of[node] > to)
				solver->sources[--first[to]] = place_of[node];
		}
	}
}

/* Of a place and its ancestors that come after a limit, the one with the lowest semidominator. */
static ALWAYS_INLINE uint32_t
evaluate(const struct solver *solver, uint32_t start, uint32_t limit)
{
	struct place *const places = solver->places;
	size_t depth = 0;

	for (uint32_t at = start; places[at].ancestor > limit; at = places[at].ancestor)
		solver->scratch[depth++] = at;
	while (depth > 0) {
		struct place *const place = &places[solver->scratch[--depth]];
		const struct place *const above = &places[place->ancestor];

		if (places[above->best].semi < places[place->best].semi)
			place->best = above->best;
		place->ancestor = above->ancestor;
	}
	return places[start].best;
}

static void
find_dominators(const struct solver *solver)
{
	struct place *const places = solver->places;
	/* For each place, a list of those whose semidominator it is. */
	uint32_t *const buckets = allocate_huge(solver->count, sizeof(*buckets));

	for (uint32_t at = solver->count; at-- > 0;) {
		struct place *const place = &places[at];

		for (uint32_t waiting = buckets[at], next; waiting != 0; waiting = next) {
			const uint32_t best = evaluate(solver, waiting, at);

			next = places[waiting].dominator;
			places[waiting].dominator = places[best].semi < at ? best : at;
		}
		for (uint32_t i = solver->first_source[at]; i < solver->first_source[at + 1]; i++)
			place->semi = (uint32_t)min_u64(
				place->semi, places[evaluate(solver, solver->sources[i], at)].semi);
		if (place->semi == place->ancestor) {
			place->dominator = place->semi;
		} else {
			place->dominator = buckets[place->semi];
			buckets[place->semi] = at;
		}
	}
	for (uint32_t at = 1; at < solver->count; at++)
		if (places[at].dominator != places[at].semi)
			places[at].dominator = places[places[at].dominator].dominator;
	free(buckets);
}

static uint32_t
push_owner(struct stack_tree *stacks, uint32_t depths[], uint32_t stack, uint32_t class)
{
	if (stack != STACK_EMPTY && stack_top(stacks, stack) == class)
		return stack;

	uint32_t depth = depths[stack];

	/* A list in which two classes take turns would otherwise give output of quadratic size. */
	if (depth == HEAP_OWNERS_LIMIT) {
		stack = stack_parent(stacks, stack_parent(stacks, stack));
		stack = stack_push(stacks, stack, HEAP_MORE_OWNERS);
		depth--;
	}
	stack = stack_push(stacks, stack, class);
	depths[stack] = depth + 1;
	return stack;
}

/* In the depth-first order, a dominator comes before all that it dominates. */
static void
sum_up(struct heap_dominators *result, const struct solver *solver, bool with_owners)
{
	const struct heap_object *const items = solver->graph->objects->items;

	result->retained = allocate_huge(solver->count, sizeof(*result->retained));
	for (uint32_t at = solver->count; at-- > 1;) {
		const uint32_t node = solver->nodes[at];

		result->retained[node] += items[node].size;
		result->retained[result->nearest[node]] += result->retained[node];
	}
	if (!with_owners)
		return;

	/* By stack. Each object adds two at most. */
	uint32_t *const depths = allocate(2 * (size_t)solver->count, sizeof(*depths));
	AUTO_FREE uint32_t *const roots = solver->graph->objects->runtime == &heap_runtime_malloc ?
		malloc_name_roots(solver->graph) :
		nullptr;

	result->owners = allocate_huge(solver->count, sizeof(*result->owners));
	for (uint32_t at = 1; at < solver->count; at++) {
		const uint32_t node = solver->nodes[at];
		uint32_t above = result->owners[result->nearest[node]];

		if (above == STACK_EMPTY && roots != nullptr)
			above = push_owner(&result->stacks, depths, above, roots[node]);
		result->owners[node] = push_owner(
			&result->stacks, depths, above, items[node].class);
	}
	free(depths);
}

struct heap_dominators *
heap_dominators_open(struct heap_graph *graph, bool with_owners)
{
	if (graph->is_partial)
		return nullptr;
	if (!graph->objects->runtime->is_collected)
		heap_graph_derive_roots(graph);

	struct heap_dominators *const result = allocate(1, sizeof(*result));
	struct solver solver = { .graph = graph, .count = graph->top + 1 };

	solver.nodes = allocate_huge(solver.count, sizeof(*solver.nodes));
	solver.places = allocate_huge(solver.count, sizeof(*solver.places));
	solver.scratch = allocate_huge(solver.count, sizeof(*solver.scratch));

	uint32_t *const place_of = number_depth_first(&solver);

	reverse_edges(&solver, place_of);
	free(place_of);
	find_dominators(&solver);
	free(solver.first_source);
	free(solver.sources);

	result->nearest = solver.scratch;
	for (uint32_t at = 0; at < solver.count; at++)
		result->nearest[solver.nodes[at]] = solver.nodes[solver.places[at].dominator];
	free(solver.places);
	stack_tree_init(&result->stacks);
	sum_up(result, &solver, with_owners);
	free(solver.nodes);
	return result;
}

void
heap_dominators_close(struct heap_dominators *dominators)
{
	if (dominators == nullptr)
		return;
	stack_tree_free(&dominators->stacks);
	free(dominators->nearest);
	free(dominators->retained);
	free(dominators->owners);
	free(dominators);
}

struct text
heap_owner_name(const void *objects, uint32_t frame)
{
	if (frame == HEAP_MORE_OWNERS)
		return text_of("...");

	const struct text name = heap_class_name(objects, frame);

	return name.bytes != nullptr && name.length == 0 ? text_of("(raw)") : name;
}
