#include "qtrace/qtz/turns.h"

#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/qtz/path.h"

constexpr int SLICE = 1024; /* steps */
/* The usual successors are chosen from so many steps of each slice. */
constexpr int SAMPLE = 32;

/* A node's successors but the usual one, in the order in which they were first taken. */
struct others {
	uint32_t count;
	uint32_t first, last;              /* in the table of edges */
	uint32_t latest_node, latest_rank; /* the one taken last */
};

struct edge {
	uint32_t to;
	uint32_t rank;
	uint32_t next; /* from the same node, or 0 */
};

struct turner {
	const uint32_t *walk;
	size_t steps, node_count;
	uint32_t *usual; /* 0 until it is chosen */
	struct others *others;
	struct table edges; /* by their two nodes */
};

/* A majority vote for each node that the samples have. */
static void
choose_usual_successors(const struct turner *turner)
{
	const uint32_t *const walk = turner->walk;
	uint32_t *const usual = turner->usual;
	uint32_t *const leads = allocate(turner->node_count, sizeof(*leads));

	for (size_t start = 0; start < turner->steps; start += SLICE) {
		for (size_t i = start; i < min_u64(start + SAMPLE, turner->steps); i++) {
			const uint32_t from = walk[i];

			usual[from] = leads[from] == 0 ? walk[i + 1] : usual[from];
			leads[from] += usual[from] == walk[i + 1] ? 1 : UINT32_MAX;
		}
	}
	free(leads);
}

static struct edge *
edge_at(const struct turner *turner, uint32_t id)
{
	return table_value(&turner->edges, id);
}

/* A node that the samples missed takes its first successor for the usual one, of rank 0. */
static uint32_t
look_up_rank(struct turner *turner, uint32_t from, uint32_t to)
{
	if (turner->usual[from] == 0)
		turner->usual[from] = to;
	if (turner->usual[from] == to)
		return 0;

	const uint64_t ends = (uint64_t)from << 32 | to;
	const uint32_t id = table_intern(&turner->edges, table_number_key(&ends));
	struct others *const others = &turner->others[from];

	if (edge_at(turner, id)->rank == 0) {
		*(others->count == 0 ? &others->first : &edge_at(turner, others->last)->next) = id;
		others->last = id;
		*edge_at(turner, id) = (struct edge){ to, ++others->count, 0 };
	}
	return edge_at(turner, id)->rank;
}

static ALWAYS_INLINE uint32_t
rank_of(struct turner *turner, uint32_t from, uint32_t to)
{
	struct others *const others = &turner->others[from];

	if (unlikely(others->latest_node != to)) {
		others->latest_node = to;
		others->latest_rank = look_up_rank(turner, from, to);
	}
	return others->latest_rank;
}

static void
put_turns(struct turner *turner, struct buffer *column)
{
	const uint32_t *const walk = turner->walk;
	const uint32_t *const usual = turner->usual;
	uint32_t turns[SLICE] = {};
	size_t run_start = 0;

	for (size_t start = 0; start < turner->steps; start += SLICE) {
		const size_t end = (size_t)min_u64(start + SLICE, turner->steps);
		size_t count = 0;

		/* The turns are what a processor cannot predict either, so they take no branch. */
#pragma GCC unroll 8
		for (size_t i = start; i < end; i++) {
			turns[count] = (uint32_t)i;
			count += usual[walk[i]] != walk[i + 1];
		}

		char *at = buffer_reserve(column, count * QTZ_TURN_LIMIT);

		for (size_t i = 0; i < count; i++) {
			const uint32_t rank = rank_of(turner, walk[turns[i]], walk[turns[i] + 1]);

			if (unlikely(rank == 0))
				continue;
			at = qtz_store_turn(at, (struct qtz_turn){ turns[i] - run_start, rank });
			run_start = turns[i] + 1;
		}
		buffer_commit(column, at);
	}
}

static void
put_successor(struct buffer *column, uint64_t from, uint64_t to, bool is_followed)
{
	qtz_put(column, qtz_zigzag(to - from) << 1 | is_followed);
}

static void
put_successors(const struct turner *turner, struct buffer *column)
{
	for (size_t node = 0; node < turner->node_count; node++) {
		uint32_t id = turner->others[node].first;

		/* The last node may have none, but must be given one. */
		put_successor(column, node, turner->usual[node] != 0 ? turner->usual[node] : node,
			id != 0);
		while (id != 0) {
			const struct edge *const edge = edge_at(turner, id);

			id = edge->next;
			put_successor(column, node, edge->to, id != 0);
		}
	}
}

void
qtz_draft_turns(const uint32_t walk[], size_t steps, size_t node_count, struct qtz_draft *draft)
{
	struct turner turner = {
		.walk = walk,
		.steps = steps,
		.node_count = node_count,
		.usual = allocate(node_count, sizeof(uint32_t)),
		.others = allocate(node_count, sizeof(struct others)),
	};

	table_init(&turner.edges, sizeof(struct edge));
	choose_usual_successors(&turner);
	put_turns(&turner, &draft->columns[QTZ_TURNS]);
	put_successors(&turner, &draft->columns[QTZ_SUCCESSORS]);
	table_free(&turner.edges);
	free(turner.usual);
	free(turner.others);
}
