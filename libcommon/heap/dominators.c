/*
 * The simple form of Lengauer and Tarjan's algorithm, with explicit stacks. Inside it, nodes go by
 * their places in a depth-first order, and the top is 0.
 */
#include "heap/dominators.h"

#include <stdlib.h>

#include "base/memory.h"
#include "heap/malloc/owners.h"

/* On a dominator: the place's dominator is the same as that of this one. */
constexpr uint32_t SAME_AS = UINT32_C(1) << 31;
static_assert(HEAP_OBJECTS_LIMIT < SAME_AS);

/* How far ahead of their use places are brought into the cache. */
constexpr uint32_t AHEAD = 16;

/* The members of each union are in the order of the steps that use them. */
struct place {
	uint32_t ancestor; /* its parent, until the path to it is compressed */
	union {
		uint32_t end_edge;
		uint32_t last_below; /* its last descendant, or itself */
		uint32_t best; /* on the compressed path, the place with the lowest semidominator */
	};
	uint32_t semi; /* its own, and then that of the best place */
	union {
		uint32_t source_count;
		uint32_t lowest_below; /* among its descendants' semidominators */
		uint32_t dominator;    /* until it is known, the next place in the same bucket */
	};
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

static ALWAYS_INLINE void
prefetch_target(const struct solver *solver, const uint32_t *place_of, uint32_t edge)
{
	const struct heap_graph *const graph = solver->graph;

	__builtin_prefetch(&place_of[graph->targets[edge]]);
	__builtin_prefetch(&graph->targets[graph->first[graph->targets[edge]]]);
}

/* Returns the place of each node, for free(). The targets of the graph's edges become places. */
static uint32_t *
number_depth_first(const struct solver *solver)
{
	const uint32_t *const first = solver->graph->first;
	uint32_t *const targets = solver->graph->targets;
	uint32_t *const place_of = allocate_huge(solver->count, sizeof(*place_of));
	uint32_t at = 0;
	uint32_t count = 1;
	uint32_t edge = first[solver->graph->top];
	uint32_t end = first[solver->graph->top + 1];

	/* While a place waits for its children, it keeps what is left of its edges. */
	solver->nodes[0] = solver->graph->top;
	while (edge < end || at != 0) {
		if (edge == end) {
			at = solver->places[at].ancestor;
			edge = solver->scratch[at];
			end = solver->places[at].end_edge;
			continue;
		}

		if (end - edge > 2 * AHEAD) {
			__builtin_prefetch(&first[targets[edge + 2 * AHEAD]]);
			prefetch_target(solver, place_of, edge + AHEAD);
		}

		const uint32_t node = targets[edge];
		const uint32_t known = place_of[node];

		targets[edge++] = known != 0 ? known : count;
		if (known != 0)
			continue;
		solver->scratch[at] = edge;
		solver->places[at].end_edge = end;
		solver->places[count] = (struct place){ .ancestor = at, .semi = at };
		solver->nodes[count] = node;
		at = place_of[node] = count++;
		edge = first[node];
		end = first[node + 1];
		for (uint32_t i = edge; i < end && i - edge < AHEAD; i++)
			prefetch_target(solver, place_of, i);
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
	const uint32_t *const targets = graph->targets;
	const size_t last_edge = graph->edge_count - 1;
	struct place *const places = solver->places;
	uint32_t *const first = allocate_huge((size_t)solver->count + 1, sizeof(*first));
	uint32_t total = 0;

	for (uint32_t node = 0; node < solver->count; node++) {
		const uint32_t from = place_of[node];

		for (size_t edge = graph->first[node]; edge < graph->first[node + 1]; edge++) {
			struct place *const to = &places[targets[edge]];

			__builtin_prefetch(
				&places[targets[min_u64(edge + 2UL * AHEAD, last_edge)]]);
			to->source_count += from > targets[edge];
			to->semi = (uint32_t)min_u64(to->semi, from);
		}
	}
	for (uint32_t at = 0; at < solver->count; at++) {
		first[at] = total += places[at].source_count;
		places[at].last_below = at;
		places[at].lowest_below = UINT32_MAX;
	}
	first[solver->count] = total;
	solver->first_source = first;
	solver->sources = allocate_huge((size_t)total + 1, sizeof(*solver->sources));

	/* The other edges are written to a spare place at the end, which saves a branch. */
	for (uint32_t node = 0; node < solver->count; node++) {
		const uint32_t from = place_of[node];

		for (size_t edge = graph->first[node]; edge < graph->first[node + 1]; edge++) {
			const bool is_kept = from > targets[edge];
			uint32_t *const start = &first[is_kept ? targets[edge] : solver->count];

			__builtin_prefetch(&first[targets[min_u64(edge + 2UL * AHEAD, last_edge)]]);
			solver->sources[ *start -= is_kept] = from;
		}
	}
}

/* Compress the path from a place to its ancestors that come after a limit. */
static ALWAYS_INLINE const struct place *
evaluate(const struct solver *solver, uint32_t start, uint32_t limit)
{
	struct place *const places = solver->places;
	size_t depth = 0;

	for (uint32_t at = start; places[at].ancestor > limit; at = places[at].ancestor)
		solver->scratch[depth++] = at;
	while (depth > 0) {
		struct place *const place = &places[solver->scratch[--depth]];
		const struct place above = places[place->ancestor];

		place->best = above.semi < place->semi ? above.best : place->best;
		place->semi = (uint32_t)min_u64(place->semi, above.semi);
		place->ancestor = above.ancestor;
	}
	return &places[start];
}

/*
 * No descendant offers less than the lowest semidominator among them. In a mesh most show that one
 * at first sight, and then no path needs to be followed.
 */
static ALWAYS_INLINE uint32_t
find_semidominator(const struct solver *solver, uint32_t at)
{
	const struct place *const places = solver->places;
	const uint32_t *const sources = solver->sources;
	const struct place place = places[at];
	const uint32_t first = solver->first_source[at];
	const uint32_t end = solver->first_source[at + 1];
	uint32_t semi = place.semi;

	for (uint32_t i = end; i-- > first;) {
		if (i >= 2 * AHEAD) {
			__builtin_prefetch(&places[sources[i - 2 * AHEAD]]);
			__builtin_prefetch(&places[places[sources[i - AHEAD]].ancestor]);
		}
		semi = (uint32_t)min_u64(semi, places[sources[i]].semi);
	}
	for (uint32_t i = first; i < end && semi > 0; i++)
		if (semi > place.lowest_below || sources[i] > place.last_below)
			semi = (uint32_t)min_u64(semi, evaluate(solver, sources[i], at)->semi);
	return semi;
}

/* The buckets start as zeros. Each is a list of the places that have one semidominator. */
static void
find_dominators(const struct solver *solver, uint32_t *buckets)
{
	struct place *const places = solver->places;

	for (uint32_t at = solver->count; at-- > 0;) {
		struct place *const place = &places[at];
		struct place *const parent = &places[place->ancestor];

		for (uint32_t waiting = buckets[at], next; waiting != 0; waiting = next) {
			const struct place *const found = evaluate(solver, waiting, at);

			next = found->dominator;
			places[waiting].dominator = found->semi < at ? found->best | SAME_AS : at;
		}
		place->semi = find_semidominator(solver, at);
		parent->last_below = (uint32_t)max_u64(parent->last_below, place->last_below);
		parent->lowest_below = (uint32_t)min_u64(
			parent->lowest_below, min_u64(place->lowest_below, place->semi));
		place->best = at;
		if (place->semi == place->ancestor) {
			place->dominator = place->semi;
		} else {
			place->dominator = buckets[place->semi];
			buckets[place->semi] = at;
		}
	}
	for (uint32_t at = 1; at < solver->count; at++)
		if (places[at].dominator & SAME_AS)
			places[at].dominator = places[places[at].dominator ^ SAME_AS].dominator;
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
sum_up(struct heap_dominators *result, const struct solver *solver, bool with_owners,
	const uint32_t *roots)
{
	struct heap_objects *const objects = solver->graph->objects;
	const struct heap_object *const items = objects->items;

	result->retained = allocate_huge(solver->count, sizeof(*result->retained));
	for (uint32_t node = 0; node < solver->graph->top; node++)
		result->retained[node] = items[node].size;
	for (uint32_t at = solver->count; at-- > 1;) {
		const uint32_t node = solver->nodes[at];

		result->retained[result->nearest[node]] += result->retained[node];
	}
	if (!with_owners)
		return;

	/* By stack. Each object adds two at most. */
	uint32_t *const depths = allocate(2 * (size_t)solver->count, sizeof(*depths));

	/* Until an object has its stack, this holds its frame. */
	result->owners = allocate_huge(solver->count, sizeof(*result->owners));
	for (uint32_t node = 0; node < solver->graph->top; node++)
		result->owners[node] = items[node].class;
	if (objects->runtime->name_owners != nullptr)
		objects->runtime->name_owners(objects, result->owners);
	for (uint32_t at = 1; at < solver->count; at++) {
		const uint32_t node = solver->nodes[at];
		uint32_t above = result->owners[result->nearest[node]];

		if (above == STACK_EMPTY && roots != nullptr)
			above = push_owner(&result->stacks, depths, above, roots[node]);
		result->owners[node] = push_owner(
			&result->stacks, depths, above, result->owners[node]);
	}
	free(depths);
}

struct heap_dominators *
heap_dominators_open(struct heap_graph *graph, bool with_owners)
{
	if (graph->is_partial)
		return nullptr;
	if (graph->objects->runtime->release_references != nullptr)
		graph->objects->runtime->release_references(graph->objects);
	if (!graph->objects->runtime->is_collected)
		heap_graph_derive_roots(graph);

	struct heap_dominators *const result = allocate(1, sizeof(*result));
	AUTO_FREE uint32_t *const roots = with_owners &&
			graph->objects->runtime == &heap_runtime_malloc ?
		malloc_name_roots(graph) :
		nullptr;
	struct solver solver = { .graph = graph, .count = graph->top + 1 };

	solver.nodes = allocate_huge(solver.count, sizeof(*solver.nodes));
	solver.places = allocate_huge(solver.count, sizeof(*solver.places));
	solver.scratch = allocate_huge(solver.count, sizeof(*solver.scratch));

	uint32_t *const place_of = number_depth_first(&solver);

	reverse_edges(&solver, place_of);
	find_dominators(&solver, memset(place_of, 0, solver.count * sizeof(*place_of)));
	free(place_of);
	free(solver.first_source);
	free(solver.sources);

	result->nearest = solver.scratch;
	for (uint32_t at = 0; at < solver.count; at++)
		result->nearest[solver.nodes[at]] = solver.nodes[solver.places[at].dominator];
	free(solver.places);
	for (uint32_t node = 1; graph->objects->runtime->has_root_object && node < graph->top;
		node++)
		if (result->nearest[node] == graph->top)
			result->nearest[node] = 0;
	stack_tree_init(&result->stacks);
	sum_up(result, &solver, with_owners, roots);
	free(solver.nodes);
	return result;
}

/* A walk of the tree of dominators, which notes for each class the outermost object that has it. */
void
heap_dominators_find_outermost(struct heap_dominators *dominators, const struct heap_graph *graph)
{
	const struct heap_object *const items = graph->objects->items;
	const uint32_t top = graph->top;
	/* Both hold 1 more than a node, or 0. */
	AUTO_FREE uint32_t *const children = allocate_huge((size_t)top + 1, sizeof(*children));
	AUTO_FREE uint32_t *const siblings = allocate_huge(top, sizeof(*siblings));
	AUTO_FREE bool *const is_inside = allocate(
		graph->objects->classes.words_used + 1, sizeof(*is_inside));
	bool *const is_outermost = allocate(top, sizeof(*is_outermost));

	for (uint32_t node = top; node-- > 0;) {
		siblings[node] = children[dominators->nearest[node]];
		children[dominators->nearest[node]] = node + 1;
	}
	for (uint32_t node = top; node != top || children[top] != 0;) {
		if (children[node] != 0) {
			const uint32_t child = children[node] - 1;

			children[node] = siblings[child];
			node = child;
			is_outermost[node] = items[node].size > 0 && !is_inside[items[node].class];
			is_inside[items[node].class] |= is_outermost[node];
		} else {
			is_inside[items[node].class] &= !is_outermost[node];
			node = dominators->nearest[node];
		}
	}
	dominators->is_outermost = is_outermost;
}

void
heap_dominators_close(struct heap_dominators *dominators)
{
	if (dominators == nullptr)
		return;
	stack_tree_free(&dominators->stacks);
	free(dominators->nearest);
	free(dominators->retained);
	free(dominators->is_outermost);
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
