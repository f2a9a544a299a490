/* The path section, which graph.h describes: the shape of its columns, and walking it again. */
#pragma once

#include "qtrace/qtz/section.h"

struct qtz_outline {
	uint64_t recnum; /* of the first block */
	uint64_t time;   /* when it started */
	uint64_t count;  /* of blocks */
	uint64_t nodes;
	uint64_t next_block; /* after the last; 0 if there is none */
	bool is_broken_off;  /* when the last block ended is unknown */
};

/* So many steps to the usual successor, and then one to the successor of this rank, from 1. */
struct qtz_turn {
	uint64_t run;
	uint64_t rank;
};

/* A turn is mostly one byte. A part that has its highest value goes on in a number after that. */
constexpr int QTZ_RANK_BITS = 2;
constexpr int QTZ_LONG_RANK = (1 << QTZ_RANK_BITS) - 1;
constexpr int QTZ_LONG_RUN = 0xff >> QTZ_RANK_BITS;

constexpr size_t QTZ_TURN_LIMIT = 1 + 2 * QTZ_NUMBER_LIMIT;
constexpr size_t QTZ_SUCCESSORS_LIMIT = 1 << 23;

/* Returns the end of what it wrote. */
static inline char *
qtz_store_turn(char *at, struct qtz_turn turn)
{
	const uint64_t run = min_u64(turn.run, QTZ_LONG_RUN);
	const uint64_t rank = min_u64(turn.rank - 1, QTZ_LONG_RANK);

	*at++ = (char)(run << QTZ_RANK_BITS | rank);
	if (unlikely(run == QTZ_LONG_RUN))
		at = qtz_store(at, turn.run - QTZ_LONG_RUN);
	if (unlikely(rank == QTZ_LONG_RANK))
		at = qtz_store(at, turn.rank - 1 - QTZ_LONG_RANK);
	return at;
}

void qtz_put_outline(struct buffer *column, const struct qtz_outline *);

struct qtz_node {
	uint64_t cycles;
	uint32_t block;
	uint32_t insns;
	size_t first_offset; /* of its instructions, among the path's offsets */
};

/* The nodes of a walk are written, and its offsets may be read, in groups of this many. */
constexpr int QTZ_GROUP = 8;

/* All zeros is a path without blocks. */
struct qtz_path {
	struct qtz_outline outline;
	struct qtz_node *nodes;
	uint64_t *offsets; /* from a block's start to each of its instructions' */
	uint64_t blocks_left;

	struct qtz_junction *junctions; /* by node */
	uint32_t *successors;
	size_t node_capacity, offset_capacity, junction_capacity, successor_capacity;
	struct qtz_column turns;
	struct qtz_turn turn; /* what is left of the last one read */
	uint32_t current;
};

/* Start on a section, which must last as long as the walk. Returns false if it is malformed. */
[[nodiscard]] bool qtz_path_load(struct qtz_path *, struct qtz_section *);
void qtz_path_free(struct qtz_path *);

/*
 * List the nodes of the next blocks, at most limit, in an array that has QTZ_GROUP more elements.
 * Call it only while blocks are left. Returns how many there are, or 0 if the path is malformed.
 */
[[nodiscard]] size_t qtz_path_walk(struct qtz_path *, uint32_t nodes[], size_t limit);
