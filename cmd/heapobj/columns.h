/* The columns of heapobj: those that each kind of row offers, and their values. */
#pragma once

#include "heap/dominators.h"
#include "heap/gcj/blocks.h"
#include "tsv/write/output.h"
#include "tsv/write/stack_formatter.h"

enum {
	NEED_CLASSES = 1 << 0,
	NEED_GRAPH = 1 << 1,
	NEED_DOMINATORS = 1 << 2,
	NEED_OWNERS = 1 << 3,
};

/* clang-format off */
#define OBJECT_COLUMNS \
	{ COL_ADDR, DEFAULT, 0, "the object's address" }, \
	{ COL_SIZE, DEFAULT, 0, "the bytes that it was given" }, \
	{ COL_CLASS, DEFAULT, NEED_CLASSES, "its Java or C++ class" }, \
	{ COL_KIND, EXTRA, 0, "the collector's kind of object; or main, thread or mmap" }, \
	{ COL_LENGTH, EXTRA, NEED_CLASSES, "the length of an array or string" }, \
	{ COL_TEXT, EXTRA, NEED_CLASSES, "the text of a Java string or constant" }, \
	{ COL_REACHABLE, EXTRA, NEED_GRAPH, "1, or 0 if it has leaked" }, \
	{ COL_DOMINATOR, EXTRA, NEED_DOMINATORS, "the nearest object on every path to it" }, \
	{ COL_RETAINED, EXTRA, NEED_DOMINATORS, "its size and that of all that it dominates" }, \
	{ COL_OWNERS, EXTRA, NEED_DOMINATORS | NEED_OWNERS | NEED_CLASSES, \
		"the classes of its dominators and its own, as a stack" }
/* clang-format on */

static const struct column_def object_columns[] = { OBJECT_COLUMNS, {} };

static const struct column_def path_columns[] = {
	OBJECT_COLUMNS,
	{ COL_FROM, EXTRA, 0, "the object before it, or the address of the root" },
	{ COL_OFFSET, EXTRA, 0, "where in that object the pointer is" },
	{},
};

static const struct column_def reference_columns[] = {
	{ COL_FROM, DEFAULT, 0, "the object that holds the pointer" },
	{ COL_OFFSET, DEFAULT, 0, "where in it the pointer is" },
	{ COL_TO, DEFAULT, 0, "the object that it points to, or into" },
	{ COL_WORD, EXTRA, 0, "the pointer itself" },
	{ COL_FROM_CLASS, EXTRA, NEED_CLASSES, "the class of from" },
	{ COL_TO_CLASS, EXTRA, NEED_CLASSES, "the class of to" },
	{},
};

static const struct column_def block_columns[] = {
	{ COL_ADDR, DEFAULT, 0, "the block's address" },
	{ COL_KIND, DEFAULT, 0, "the kind of its objects" },
	{ COL_SIZE, DEFAULT, 0, "the size of each" },
	{ COL_USED, DEFAULT, 0, "its bytes in live objects" },
	{ COL_FREE, DEFAULT, 0, "its bytes that could hold more" },
	{ COL_WASTED, DEFAULT, 0, "its bytes that are too few for one more" },
	{ COL_COUNT, EXTRA, 0, "its live objects" },
	{ COL_TOTAL, EXTRA, 0, "all its bytes" },
	{},
};

/* A row is an object, the target of the reference, with whatever its columns need. */
struct row_source {
	struct tool *tool;
	struct output *output;
	struct heap_objects *objects;
	struct heap_graph *graph;
	struct heap_dominators *dominators; /* NULL if they cannot be told */
	struct stack_formatter *owners;
	struct buffer *text;
	struct heap_reference reference;
};

static struct value
reference_field(const struct row_source *row, enum column column)
{
	const struct heap_reference *const reference = &row->reference;

	if (reference->from == HEAP_NO_OBJECT)
		return column == COL_FROM ? value_address(reference->slot) : value_none();

	const struct heap_object *const from = &row->objects->items[reference->from];

	switch (column) {
	case COL_FROM:
		return value_address(from->address);
	case COL_OFFSET:
		return value_number(reference->slot - from->address);
	case COL_FROM_CLASS:
		return value_text(heap_class_name(row->objects, from->class));
	default:
		return value_address(reference->word);
	}
}

static struct value
dominator_field(const struct row_source *row, enum column column)
{
	const uint32_t id = row->reference.to;

	if (row->dominators == nullptr)
		return value_unknown();
	if (column == COL_RETAINED)
		return value_number(row->dominators->retained[id]);
	if (column == COL_OWNERS)
		return value_stack(row->owners, row->dominators->owners[id]);

	const uint32_t nearest = row->dominators->nearest[id];

	return nearest != row->graph->top ? value_address(row->objects->items[nearest].address) :
					    value_none();
}

static struct value
object_field(const void *record, enum column column)
{
	const struct row_source *const row = record;
	const struct heap_objects *const objects = row->objects;
	const struct heap_runtime *const runtime = objects->runtime;
	const struct heap_object *const object = &objects->items[row->reference.to];

	switch (column) {
	case COL_ADDR:
	case COL_TO:
		return value_address(object->address);
	case COL_SIZE:
		return value_number(object->size);
	case COL_CLASS:
	case COL_TO_CLASS:
		return value_text(heap_class_name(objects, object->class));
	case COL_KIND:
		return runtime->kind_names != nullptr ?
			value_string(runtime->kind_names[object->kind]) :
			value_number(object->kind);
	case COL_LENGTH:
		return value_number(runtime->length(objects, object));
	case COL_TEXT:
		row->text->length = 0;
		if (runtime->text != nullptr && !runtime->text(objects, object, row->text))
			return value_unknown();
		return row->text->length > 0 ? value_text(buffer_text(row->text)) : value_none();
	case COL_REACHABLE:
		return value_number(heap_graph_reachable(row->graph, row->reference.to));
	case COL_DOMINATOR:
	case COL_RETAINED:
	case COL_OWNERS:
		return dominator_field(row, column);
	default:
		return reference_field(row, column);
	}
}

static struct value
block_field(const void *record, enum column column)
{
	const struct gcj_block *const block = record;

	switch (column) {
	case COL_ADDR:
		return value_address(block->address);
	case COL_KIND:
		return value_number(block->kind);
	case COL_SIZE:
		return value_number(block->size);
	case COL_USED:
		return value_number(block->used);
	case COL_FREE:
		return value_number(block->free);
	case COL_WASTED:
		return value_number(block->wasted);
	case COL_COUNT:
		return value_number(block->count);
	default:
		return value_number(block->total);
	}
}
