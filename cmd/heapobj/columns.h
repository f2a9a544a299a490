/* The columns of heapobj. */
#pragma once

#include "cli/rows.h"
#include "heap/dominators.h"
#include "heap/gcj/blocks.h"
#include "tsv/write/stack_formatter.h"

enum {
	NEED_CLASSES = 1 << 0,
	NEED_GRAPH = 1 << 1,
	NEED_DOMINATORS = 1 << 2,
	NEED_OWNERS = 1 << 3,
	NEED_OUTERMOST = 1 << 4,
	NEED_TEXT = 1 << 5,
	NEED_STRENGTHS = 1 << 6,
	NEED_EACH = 1 << 7, /* the totals of each class will not do */
};

/* A row is an object, the target of the reference, with whatever its columns need. */
struct object_row {
	struct tool *tool;
	struct output *output;
	struct heap_objects *objects;
	struct heap_graph *graph;
	struct heap_dominators *dominators; /* NULL if they cannot be told */
	struct stack_formatter *owners;
	struct buffer *text;
	struct heap_reference reference;  /* to HEAP_NO_OBJECT in the rows that --all adds */
	const struct heap_object *object; /* its target */
};

extern const struct column_def object_columns[], sum_columns[], path_columns[], reference_columns[],
	block_columns[];
