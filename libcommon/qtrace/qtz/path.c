#include "qtrace/qtz/path.h"

#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/records.h"

constexpr size_t BLOCKS_LIMIT = 1 << 24;
constexpr size_t NODES_LIMIT = 1 << 20;
constexpr size_t OFFSETS_LIMIT = 1 << 24;

struct qtz_junction {
	/*
	 * Where the usual successors lead, so that a run is copied and not followed link by link.
	 */
	uint32_t ahead[QTZ_GROUP];
	uint32_t first_successor;
	uint32_t successor_count;
};

void
qtz_put_outline(struct buffer *column, const struct qtz_outline *outline)
{
	qtz_put(column, outline->recnum);
	qtz_put(column, outline->time);
	qtz_put(column, outline->count);
	qtz_put(column, outline->nodes);
	qtz_put(column, outline->next_block);
	qtz_put(column, outline->is_broken_off);
}

static bool
take_outline(struct qtz_column *column, struct qtz_outline *outline)
{
	outline->recnum = qtz_take_up_to(column, QT_TIME_LIMIT);
	outline->time = qtz_take_up_to(column, QT_TIME_LIMIT);
	outline->count = qtz_take_up_to(column, BLOCKS_LIMIT);
	outline->nodes = qtz_take_up_to(column, NODES_LIMIT);
	outline->next_block = qtz_take_up_to(column, UINT32_MAX);
	outline->is_broken_off = qtz_take_up_to(column, 1);
	return outline->recnum > 0 && outline->count > 0 && outline->nodes > 1;
}

static bool
take_offsets(struct qtz_path *path, const struct qtz_node *node, struct qtz_column *gaps)
{
	uint64_t offset = 0;

	path->offsets = grow(path->offsets, &path->offset_capacity,
		node->first_offset + node->insns + QTZ_GROUP, sizeof(uint64_t));

	uint64_t *const offsets = path->offsets + node->first_offset;

	for (size_t i = 0; i < node->insns; i++)
		offsets[i] = offset += qtz_take_up_to(gaps, node->cycles - offset);
	memset(offsets + node->insns, 0, QTZ_GROUP * sizeof(uint64_t));
	return node->insns == 0 || offset < node->cycles;
}

static bool
take_nodes(struct qtz_path *path, struct qtz_column columns[])
{
	uint64_t block = 0;
	size_t offset_count = 0;

	path->nodes = grow(path->nodes, &path->node_capacity, (size_t)path->outline.nodes,
		sizeof(struct qtz_node));
	for (size_t i = 1; i < path->outline.nodes; i++) {
		struct qtz_node *const node = &path->nodes[i];

		block += qtz_unzigzag(qtz_take(&columns[QTZ_BLOCKS]));
		node->block = (uint32_t)block;
		node->cycles = qtz_take_up_to(&columns[QTZ_CYCLES], QT_TIME_LIMIT);
		node->insns = (uint32_t)qtz_take_up_to(
			&columns[QTZ_GAPS], OFFSETS_LIMIT - offset_count);
		node->first_offset = offset_count;
		offset_count += node->insns;
		if (block == 0 || block > UINT32_MAX ||
			!take_offsets(path, node, &columns[QTZ_GAPS]))
			return false;
	}
	return true;
}

static bool
take_successors(struct qtz_path *path, struct qtz_column *column)
{
	const size_t node_count = (size_t)path->outline.nodes;
	uint32_t count = 0;

	path->junctions = grow(
		path->junctions, &path->junction_capacity, node_count, sizeof(struct qtz_junction));
	path->successors = grow(path->successors, &path->successor_capacity,
		(size_t)min_u64(qtz_left(column), QTZ_SUCCESSORS_LIMIT), sizeof(uint32_t));
	for (size_t from = 0; from < node_count; from++) {
		struct qtz_junction *const junction = &path->junctions[from];
		uint64_t number;

		junction->first_successor = count;
		do {
			number = qtz_take(column);

			const uint64_t to = from + qtz_unzigzag(number >> 1);

			if (column->has_failed || to == 0 || to >= node_count ||
				count == QTZ_SUCCESSORS_LIMIT)
				return false;
			path->successors[count++] = (uint32_t)to;
		} while (number & 1);
		junction->successor_count = count - junction->first_successor;
		junction->ahead[0] = path->successors[junction->first_successor];
	}
	return true;
}

static void
look_ahead(struct qtz_junction junctions[], size_t count)
{
	for (size_t i = 0; i < count; i++)
		for (size_t step = 1; step < QTZ_GROUP; step++)
			junctions[i].ahead[step] = junctions[junctions[i].ahead[step - 1]].ahead[0];
}

/* After the last turn, the walk goes straight on. */
static ALWAYS_INLINE struct qtz_turn
take_turn(struct qtz_column *column)
{
	if (unlikely(column->at == column->end))
		return (struct qtz_turn){ UINT64_MAX, 0 };

	const uint64_t byte = *column->at++;
	struct qtz_turn turn = { byte >> QTZ_RANK_BITS, (byte & QTZ_LONG_RANK) + 1 };

	if (unlikely(turn.run == QTZ_LONG_RUN))
		turn.run += qtz_take_up_to(column, BLOCKS_LIMIT);
	if (unlikely(turn.rank > QTZ_LONG_RANK))
		turn.rank += qtz_take_up_to(column, QTZ_SUCCESSORS_LIMIT);
	return turn;
}

bool
qtz_path_load(struct qtz_path *path, struct qtz_section *section)
{
	struct qtz_column *const columns = section->columns;

	path->blocks_left = 0;
	path->turns = columns[QTZ_TURNS];
	columns[QTZ_TURNS].at = columns[QTZ_TURNS].end;
	if (!take_outline(&columns[QTZ_OUTLINE], &path->outline) || !take_nodes(path, columns) ||
		!take_successors(path, &columns[QTZ_SUCCESSORS]) ||
		!qtz_section_is_used_up(section))
		return false;
	look_ahead(path->junctions, (size_t)path->outline.nodes);
	path->blocks_left = path->outline.count;
	path->turn = take_turn(&path->turns);
	path->current = 0;
	return true;
}

void
qtz_path_free(struct qtz_path *path)
{
	free(path->nodes);
	free(path->offsets);
	free(path->junctions);
	free(path->successors);
}

/* List the nodes of so many usual steps. Returns the last, or for no steps the one given. */
static ALWAYS_INLINE uint32_t
go_straight(const struct qtz_junction junctions[], uint32_t node, size_t steps, uint32_t nodes[])
{
	for (; steps > QTZ_GROUP; steps -= QTZ_GROUP, nodes += QTZ_GROUP) {
		memcpy(nodes, junctions[node].ahead, sizeof(junctions->ahead));
		node = junctions[node].ahead[QTZ_GROUP - 1];
	}
	memcpy(nodes, junctions[node].ahead, sizeof(junctions->ahead));

	const uint32_t last = junctions[node].ahead[(steps - 1) % QTZ_GROUP];

	return steps > 0 ? last : node;
}

size_t
qtz_path_walk(struct qtz_path *path, uint32_t nodes[], size_t limit)
{
	const struct qtz_junction *const junctions = path->junctions;
	const size_t count = (size_t)min_u64(limit, path->blocks_left);
	struct qtz_column turns = path->turns;
	struct qtz_turn turn = path->turn;
	uint32_t node = path->current;
	size_t done = 0;

	for (; turn.run < count - done; turn = take_turn(&turns)) {
		node = go_straight(junctions, node, (size_t)turn.run, nodes + done);
		if (unlikely(turn.rank >= junctions[node].successor_count))
			return 0;
		done += (size_t)turn.run;
		nodes[done++] = node =
			path->successors[junctions[node].first_successor + turn.rank];
	}
	path->current = go_straight(junctions, node, count - done, nodes + done);
	path->turn = (struct qtz_turn){ turn.run - (count - done), turn.rank };
	path->turns = turns;
	path->blocks_left -= count;
	return turns.has_failed || (path->blocks_left == 0 && turn.rank != 0) ? 0 : count;
}
