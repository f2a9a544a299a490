#include "qtrace/archive/graph.h"

#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/archive/path.h"

enum {
	/* Longer chunks repeat the graph less often, but take more memory and seek less finely. */
	STEPS_ENOUGH = 4 << 20,
	EDGES_ENOUGH = 1 << 18,
	OFFSETS_ENOUGH = 1 << 20,
};

/* A node's key: its block, its cycles, and the offset in time of each of its instructions. */
enum { KEY_BLOCK, KEY_CYCLES, KEY_OFFSETS };

/* A successor to try before the hash tables. Block 0 never runs, so all zeros matches nothing. */
struct guess {
	uint64_t cycles;
	uint32_t block;
	uint32_t node;
	uint32_t edge;
	uint32_t insns;
	uint32_t key; /* its id in the table of nodes */
};

struct node {
	struct guess guesses[2]; /* the latest successor first */
};

struct edge {
	uint32_t from, to;
	uint32_t uses;
	uint32_t serial;
};

struct qtz_graph {
	struct table node_numbers; /* by key */
	struct table edge_numbers; /* by the two nodes */
	struct node *nodes;        /* node 0 stands before the first block */
	size_t node_count, node_capacity;
	struct edge *edges;
	size_t edge_count, edge_capacity;
	size_t offset_count;
	uint64_t *key;
	size_t key_capacity;

	struct qtz_outline outline;
	uint32_t current;
	uint32_t steps[STEPS_ENOUGH + QT_BATCH_LIMIT]; /* edges */
};

static uint32_t
add_node(struct qtz_graph *graph)
{
	graph->nodes = grow(
		graph->nodes, &graph->node_capacity, graph->node_count + 1, sizeof(struct node));
	graph->nodes[graph->node_count] = (struct node){ 0 };
	return (uint32_t)graph->node_count++;
}

static void
start_afresh(struct qtz_graph *graph)
{
	table_free(&graph->node_numbers);
	table_free(&graph->edge_numbers);
	table_init(&graph->node_numbers, sizeof(uint32_t));
	table_init(&graph->edge_numbers, sizeof(uint32_t));
	graph->node_count = graph->edge_count = graph->offset_count = 0;
	graph->outline.count = 0;
	graph->current = add_node(graph);
}

struct qtz_graph *
qtz_graph_open(void)
{
	struct qtz_graph *const graph = allocate(1, sizeof(*graph));

	start_afresh(graph);
	return graph;
}

void
qtz_graph_close(struct qtz_graph *graph)
{
	table_free(&graph->node_numbers);
	table_free(&graph->edge_numbers);
	free(graph->nodes);
	free(graph->edges);
	free(graph->key);
	free(graph);
}

static const uint64_t *
key_of(const struct qtz_graph *graph, uint32_t id)
{
	return (const uint64_t *)(const void *)table_key(&graph->node_numbers, id).bytes;
}

static uint32_t
find_edge(struct qtz_graph *graph, uint32_t from, uint32_t to)
{
	const uint64_t ends = (uint64_t)from << 32 | to;
	uint32_t *const count_with_it = table_value(
		&graph->edge_numbers, table_intern(&graph->edge_numbers, table_number_key(&ends)));

	if (*count_with_it == 0) {
		graph->edges = grow(graph->edges, &graph->edge_capacity, graph->edge_count + 1,
			sizeof(struct edge));
		graph->edges[graph->edge_count] = (struct edge){ from, to, 0,
			(uint32_t)graph->edge_count };
		*count_with_it = (uint32_t)++graph->edge_count;
	}
	return *count_with_it - 1;
}

/* One execution of a block. Its instructions are the first of those that remain. */
struct step {
	uint32_t block;
	uint64_t time, cycles;
	const uint64_t *insns, *insns_end; /* NULL for one instruction each cycle */
};

static ALWAYS_INLINE bool
is_right(const struct qtz_graph *graph, const struct guess *guess, const struct step *step)
{
	if (guess->block != step->block || guess->cycles != step->cycles)
		return false;
	if (step->insns == NULL)
		return true;

	const uint64_t *const offsets = key_of(graph, guess->key) + KEY_OFFSETS;
	const size_t left = (size_t)(step->insns_end - step->insns);
	uint64_t differences = 0;

	if (left < guess->insns ||
		(left > guess->insns && step->insns[guess->insns] < step->time + step->cycles))
		return false;
	for (size_t i = 0; i < guess->insns; i++)
		differences |= step->insns[i] - step->time - offsets[i];
	return differences == 0;
}

static struct guess
look_up(struct qtz_graph *graph, uint32_t from, struct step step)
{
	size_t count = step.insns == NULL ? (size_t)step.cycles : 0;

	for (const uint64_t *at = step.insns; at != step.insns_end && *at < step.time + step.cycles;
		at++)
		count++;

	uint64_t *const key = graph->key = grow(
		graph->key, &graph->key_capacity, KEY_OFFSETS + count, sizeof(uint64_t));

	key[KEY_BLOCK] = step.block;
	key[KEY_CYCLES] = step.cycles;
	for (size_t i = 0; i < count; i++)
		key[KEY_OFFSETS + i] = step.insns != NULL ? step.insns[i] - step.time : i;

	const uint32_t id = table_intern(&graph->node_numbers,
		(struct text){ (const char *)key, (KEY_OFFSETS + count) * sizeof(uint64_t) });
	uint32_t *const node = table_value(&graph->node_numbers, id);

	if (*node == 0) {
		*node = add_node(graph);
		graph->offset_count += count;
	}
	return (struct guess){ step.cycles, step.block, *node, find_edge(graph, from, *node),
		(uint32_t)count, id };
}

/* Where a step leads from a node. */
static ALWAYS_INLINE const struct guess *
follow(struct qtz_graph *graph, uint32_t from, const struct step *step)
{
	struct guess *guesses = graph->nodes[from].guesses;

	if (likely(is_right(graph, &guesses[0], step)))
		return &guesses[0];

	const struct guess right = is_right(graph, &guesses[1], step) ? guesses[1] :
									look_up(graph, from, *step);

	guesses = graph->nodes[from].guesses;
	guesses[1] = guesses[0];
	guesses[0] = right;
	return &guesses[0];
}

void
qtz_graph_add(struct qtz_graph *graph, const struct qt_start_batch *batch,
	const struct qt_stamp_batch *insns)
{
	static const uint64_t none[1];
	struct qtz_outline *const outline = &graph->outline;
	uint32_t *const steps = graph->steps + outline->count;
	uint32_t current = graph->current;
	struct step step = { 0 };

	if (insns != NULL) {
		step.insns = insns->count > 0 ? insns->times : none;
		step.insns_end = step.insns + insns->count;
	}
	for (size_t i = 0; i < batch->count; i++) {
		step.block = batch->blocks[i];
		step.time = batch->times[i];
		step.cycles = batch->times[i + 1] != NUMBER_UNKNOWN ?
			batch->times[i + 1] - step.time :
			0;

		const struct guess *const next = follow(graph, current, &step);

		current = next->node;
		steps[i] = next->edge;
		graph->edges[next->edge].uses++;
		if (insns != NULL)
			step.insns += next->insns;
	}
	graph->current = current;
	if (outline->count == 0)
		*outline = (struct qtz_outline){ .recnum = batch->recnum, .time = batch->times[0] };
	outline->count += batch->count;
	outline->next_block = batch->blocks[batch->count];
	outline->is_broken_off = batch->times[batch->count] == NUMBER_UNKNOWN;
}

bool
qtz_graph_is_full(const struct qtz_graph *graph)
{
	return graph->outline.count >= STEPS_ENOUGH || graph->edge_count >= EDGES_ENOUGH ||
		graph->offset_count >= OFFSETS_ENOUGH;
}

static void
draft_nodes(const struct qtz_graph *graph, struct buffer columns[])
{
	uint64_t block = 0;

	for (uint32_t id = 0; (id = table_next(&graph->node_numbers, id)) != 0;) {
		const uint64_t *const key = key_of(graph, id);
		const size_t length = table_key(&graph->node_numbers, id).length / sizeof(uint64_t);

		qtz_put(&columns[QTZ_BLOCKS], qtz_zigzag(key[KEY_BLOCK] - block));
		qtz_put(&columns[QTZ_CYCLES], key[KEY_CYCLES]);
		qtz_put(&columns[QTZ_GAPS], length - KEY_OFFSETS);
		for (size_t i = KEY_OFFSETS; i < length; i++)
			qtz_put(&columns[QTZ_GAPS], key[i] - (i > KEY_OFFSETS ? key[i - 1] : 0));
		block = key[KEY_BLOCK];
	}
}

/* By the node that they leave, and then the most used first. */
static int
compare_edges(const void *first, const void *second)
{
	const struct edge *const a = first;
	const struct edge *const b = second;

	if (a->from != b->from)
		return a->from < b->from ? -1 : 1;
	if (a->uses != b->uses)
		return a->uses > b->uses ? -1 : 1;
	return a->serial < b->serial ? -1 : 1;
}

/* Returns each edge's place among the successors of its node, by serial, for free(). */
static uint32_t *
draft_successors(struct qtz_graph *graph, struct buffer *column)
{
	/* Every node must have a successor, which the last one may lack so far. */
	(void)find_edge(graph, graph->current, graph->current);

	const struct edge *const edges = graph->edges;
	uint32_t *const ranks = allocate(graph->edge_count, sizeof(*ranks));

	qsort(graph->edges, graph->edge_count, sizeof(struct edge), compare_edges);
	for (size_t i = 0, first = 0; i < graph->edge_count; i++) {
		const bool is_last = i + 1 == graph->edge_count ||
			edges[i + 1].from != edges[i].from;

		qtz_put(column, qtz_zigzag((uint64_t)edges[i].to - edges[i].from) << 1 | !is_last);
		ranks[edges[i].serial] = (uint32_t)(i - first);
		if (is_last)
			first = i + 1;
	}
	return ranks;
}

static void
draft_turns(const struct qtz_graph *graph, const uint32_t ranks[], struct buffer *column)
{
	uint64_t run = 0;

	for (size_t i = 0; i < graph->outline.count; i++) {
		const uint32_t rank = ranks[graph->steps[i]];

		if (rank == 0) {
			run++;
			continue;
		}
		qtz_put_turn(column, (struct qtz_turn){ run, rank });
		run = 0;
	}
}

void
qtz_graph_draft(struct qtz_graph *graph, struct qtz_draft *draft)
{
	if (graph->outline.count == 0)
		return;

	uint32_t *const ranks = draft_successors(graph, &draft->columns[QTZ_SUCCESSORS]);

	graph->outline.nodes = graph->node_count;
	qtz_put_outline(&draft->columns[QTZ_OUTLINE], &graph->outline);
	draft_nodes(graph, draft->columns);
	draft_turns(graph, ranks, &draft->columns[QTZ_TURNS]);
	free(ranks);
	start_afresh(graph);
}
