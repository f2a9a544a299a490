#include "qtrace/qtz/graph.h"

#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/qtz/path.h"
#include "qtrace/qtz/turns.h"

/* Longer chunks repeat the graph less often, but take more memory and seek less finely. */
constexpr size_t STEPS_ENOUGH = 4 << 20;
constexpr size_t NODES_ENOUGH = 1 << 18;
constexpr size_t OFFSETS_ENOUGH = 1 << 20;
constexpr int GUESSED_BLOCKS = 1 << 14;
constexpr int GUESSES_PER_BLOCK = 8; /* by its cycles */

static_assert(STEPS_ENOUGH + QT_BATCH_LIMIT + NODES_ENOUGH + QT_BATCH_LIMIT < QTZ_SUCCESSORS_LIMIT,
	"every step and every node may add a successor");

/* A node's key: its block, its cycles, and the offset in time of each of its instructions. */
enum { KEY_BLOCK, KEY_CYCLES, KEY_OFFSETS };

/* A node to try before the hash table. Block 0 never runs, so all zeros matches nothing. */
struct guess {
	uint64_t cycles;
	uint32_t block;
	uint32_t node;
	uint32_t insns;
	uint32_t key; /* its id in the table */
};

struct qtz_graph {
	struct qtz_outline outline;
	struct table nodes; /* their numbers, by key */
	size_t offset_count;
	uint64_t *key;
	size_t key_capacity;

	struct guess guesses[GUESSED_BLOCKS][GUESSES_PER_BLOCK];
	uint32_t walk[1 + STEPS_ENOUGH + QT_BATCH_LIMIT]; /* node 0, and then each block's */
};

/* One execution of a block. Its instructions are the first of those that remain. */
struct step {
	uint32_t block;
	uint64_t time, cycles;
	const uint64_t *insns, *insns_end; /* NULL for one instruction each cycle */
};

struct qtz_graph *
qtz_graph_open(void)
{
	struct qtz_graph *const graph = allocate(1, sizeof(*graph));

	table_init(&graph->nodes, sizeof(uint32_t));
	return graph;
}

void
qtz_graph_close(struct qtz_graph *graph)
{
	table_free(&graph->nodes);
	free(graph->key);
	free(graph);
}

static const uint64_t *
key_of(const struct qtz_graph *graph, uint32_t id)
{
	return (const uint64_t *)(const void *)table_key(&graph->nodes, id).bytes;
}

static ALWAYS_INLINE struct guess *
guesses_for(struct qtz_graph *graph, uint64_t block)
{
	return graph->guesses[block % GUESSED_BLOCKS];
}

static ALWAYS_INLINE bool
has_the_insns(const struct qtz_graph *graph, const struct guess *guess, const struct step *step)
{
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
look_up(struct qtz_graph *graph, struct step step)
{
	size_t count = step.insns == nullptr ? (size_t)step.cycles : 0;

	for (const uint64_t *at = step.insns; at != step.insns_end && *at < step.time + step.cycles;
		at++)
		count++;

	uint64_t *const key = graph->key = grow(
		graph->key, &graph->key_capacity, KEY_OFFSETS + count, sizeof(uint64_t));

	key[KEY_BLOCK] = step.block;
	key[KEY_CYCLES] = step.cycles;
	for (size_t i = 0; i < count; i++)
		key[KEY_OFFSETS + i] = step.insns != nullptr ? step.insns[i] - step.time : i;

	const uint32_t id = table_intern(&graph->nodes,
		(struct text){ (const char *)key, (KEY_OFFSETS + count) * sizeof(uint64_t) });
	uint32_t *const node = table_value(&graph->nodes, id);

	if (*node == 0) {
		*node = (uint32_t)graph->nodes.count;
		graph->offset_count += count;
	}
	return (struct guess){ step.cycles, step.block, *node, (uint32_t)count, id };
}

/* It is inlined so that a recorder, which has no instruction times, does not pay for them. */
static ALWAYS_INLINE void
add_steps(struct qtz_graph *graph, const uint32_t blocks[], const uint64_t times[], size_t count,
	const struct qt_timestamp_batch *insns)
{
	static const uint64_t none[1];
	uint32_t *const walk = graph->walk + 1 + graph->outline.count;
	struct step step = {};
	uint64_t time = times[0];

	if (insns != nullptr) {
		step.insns = insns->count > 0 ? insns->times : none;
		step.insns_end = step.insns + insns->count;
	}
#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++) {
		step.block = blocks[i];
		step.time = time;
		time = times[i + 1];
		step.cycles = time - step.time;

		struct guess *const guess = guesses_for(graph, step.block) +
			(insns != nullptr ? step.cycles % GUESSES_PER_BLOCK : 0);

		if (unlikely(guess->block != step.block || guess->cycles != step.cycles ||
			    (insns != nullptr && !has_the_insns(graph, guess, &step))))
			*guess = look_up(graph, step);
		walk[i] = guess->node;
		if (insns != nullptr)
			step.insns += guess->insns;
	}
	graph->outline.count += count;
}

void
qtz_graph_add(struct qtz_graph *graph, const struct qt_block_batch *batch,
	const struct qt_timestamp_batch *insns)
{
	struct qtz_outline *const outline = &graph->outline;

	if (outline->count == 0)
		*outline = (struct qtz_outline){ .recnum = batch->recnum, .time = batch->times[0] };
	outline->next_block = batch->blocks[batch->count];
	outline->is_broken_off = batch->times[batch->count] == NUMBER_UNKNOWN;

	const size_t count = batch->count - outline->is_broken_off;

	if (insns == nullptr)
		add_steps(graph, batch->blocks, batch->times, count, nullptr);
	else
		add_steps(graph, batch->blocks, batch->times, count, insns);
	if (outline->is_broken_off)
		graph->walk[++outline->count] =
			look_up(graph, (struct step){ .block = batch->blocks[count] }).node;
}

bool
qtz_graph_is_full(const struct qtz_graph *graph)
{
	return graph->outline.count >= STEPS_ENOUGH || graph->nodes.count >= NODES_ENOUGH ||
		graph->offset_count >= OFFSETS_ENOUGH;
}

static void
draft_nodes(const struct qtz_graph *graph, struct buffer columns[])
{
	uint64_t block = 0;

	for (uint32_t id = 0; (id = table_next(&graph->nodes, id)) != 0;) {
		const uint64_t *const key = key_of(graph, id);
		const size_t length = table_key(&graph->nodes, id).length / sizeof(uint64_t);

		qtz_put(&columns[QTZ_BLOCKS], qtz_zigzag(key[KEY_BLOCK] - block));
		qtz_put(&columns[QTZ_CYCLES], key[KEY_CYCLES]);
		qtz_put(&columns[QTZ_GAPS], length - KEY_OFFSETS);
		for (size_t i = KEY_OFFSETS; i < length; i++)
			qtz_put(&columns[QTZ_GAPS], key[i] - (i > KEY_OFFSETS ? key[i - 1] : 0));
		block = key[KEY_BLOCK];
	}
}

static void
forget_nodes(struct qtz_graph *graph)
{
	for (uint32_t id = 0; (id = table_next(&graph->nodes, id)) != 0;)
		memset(guesses_for(graph, key_of(graph, id)[KEY_BLOCK]), 0,
			sizeof(*graph->guesses));
	table_free(&graph->nodes);
	table_init(&graph->nodes, sizeof(uint32_t));
	graph->offset_count = 0;
	graph->outline.count = 0;
}

void
qtz_graph_draft(struct qtz_graph *graph, struct qtz_draft *draft)
{
	struct qtz_outline *const outline = &graph->outline;

	if (outline->count == 0)
		return;
	outline->nodes = graph->nodes.count + 1;
	qtz_put_outline(&draft->columns[QTZ_OUTLINE], outline);
	draft_nodes(graph, draft->columns);
	qtz_draft_turns(graph->walk, (size_t)outline->count, (size_t)outline->nodes, draft);
	forget_nodes(graph);
}
