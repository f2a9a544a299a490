#include <stdlib.h>

#include "heap/dominators.h"
#include "heap/gcj/blocks.h"
#include "heap/index.h"
#include "rows/output.h"
#include "rows/stack_speller.h"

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

static const struct column_offer object_columns[] = { OBJECT_COLUMNS, { 0 } };

static const struct column_offer path_columns[] = {
	OBJECT_COLUMNS,
	{ COL_FROM, EXTRA, 0, "the object before it, or the address of the root" },
	{ COL_OFFSET, EXTRA, 0, "where in that object the pointer is" },
	{ 0 },
};

static const struct column_offer reference_columns[] = {
	{ COL_FROM, DEFAULT, 0, "the object that holds the pointer" },
	{ COL_OFFSET, DEFAULT, 0, "where in it the pointer is" },
	{ COL_TO, DEFAULT, 0, "the object that it points to, or into" },
	{ COL_WORD, EXTRA, 0, "the pointer itself" },
	{ COL_FROM_CLASS, EXTRA, NEED_CLASSES, "the class of from" },
	{ COL_TO_CLASS, EXTRA, NEED_CLASSES, "the class of to" },
	{ 0 },
};

static const struct column_offer block_columns[] = {
	{ COL_ADDR, DEFAULT, 0, "the block's address" },
	{ COL_KIND, DEFAULT, 0, "the kind of its objects" },
	{ COL_SIZE, DEFAULT, 0, "the size of each" },
	{ COL_USED, DEFAULT, 0, "its bytes in live objects" },
	{ COL_FREE, DEFAULT, 0, "its bytes that could hold more" },
	{ COL_WASTED, DEFAULT, 0, "its bytes that are too few for one more" },
	{ COL_COUNT, EXTRA, 0, "its live objects" },
	{ COL_TOTAL, EXTRA, 0, "all its bytes" },
	{ 0 },
};

static const struct tool_option option_blocks = { 'B', "blocks", NULL,
	"print the blocks of libgcj's collector instead", OPTION_LONG_ONLY };
static const struct tool_option option_path = { 'P', "path", "ADDR",
	"print the shortest path from a root to this object instead", OPTION_LONG_ONLY };
static const struct tool_option option_references = { 'R', "refs", NULL,
	"print the references between objects instead", OPTION_LONG_ONLY };

static const struct command command = {
	.name = "heapobj",
	.summary = "Print the objects in a core, a stopped process or a libgcj dump.",
	.operands = "[SOURCE]",
	.most_operands = 1,
	.example = "heapobj -H -r sysroot dump001 | tally -k class -w size -n 10 -P",
	.options = { &option_addresses, &option_blocks, &option_columns, &option_header,
		&option_path, &option_root, &option_references, &option_compress },
	.shapes = { { .offers = object_columns }, { .letter = 'R', .offers = reference_columns },
		{ .letter = 'P', .offers = path_columns, .refused_options = "aR" },
		{ .letter = 'B', .offers = block_columns, .refused_options = "PR" } },
};

/* A row is an object, the target of the reference, with whatever its columns need. */
struct row_source {
	struct tool *tool;
	struct output *output;
	struct heap_objects *objects;
	struct heap_graph *graph;
	struct heap_dominators *dominators; /* NULL if they cannot be told */
	struct stack_speller *owners;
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

	if (row->dominators == NULL)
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
		return runtime->kind_names != NULL ?
			value_string(runtime->kind_names[object->kind]) :
			value_number(object->kind);
	case COL_LENGTH:
		return value_number(runtime->length(objects, object));
	case COL_TEXT:
		row->text->length = 0;
		if (runtime->text != NULL && !runtime->text(objects, object, row->text))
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

static void
print_blocks(struct tool *tool, struct heap_space *space)
{
	size_t count;
	struct gcj_block *const blocks = tool_require(tool, gcj_read_blocks(space, &count));
	struct output *const output = output_open(tool, space->address_digits);

	for (size_t i = 0; i < count; i++)
		if (selects_address(&tool->selection, blocks[i].address))
			output_row(output, block_field, &blocks[i]);
	output_close(output);
	free(blocks);
}

static void
print_targets(void *argument, const struct heap_reference references[], size_t count)
{
	struct row_source *const row = argument;

	for (size_t i = 0; i < count; i++) {
		row->reference = references[i];
		if (selects_address(
			    &row->tool->selection, row->objects->items[references[i].to].address))
			output_row(row->output, object_field, row);
	}
}

static struct heap_reference *
find_path(const struct row_source *row, size_t *count)
{
	struct tool *const tool = row->tool;
	const char *const argument = tool_option(tool, 'P');
	uint64_t address;

	if (!parse_address(text_of(argument), &address))
		tool_fail(tool, "--path %s: not an address in hex", argument);

	const uint32_t object = heap_index_find(heap_index_of(row->objects), address);

	if (object == HEAP_NO_OBJECT)
		tool_fail(tool, "--path %s: no object is there", argument);

	struct heap_reference *const steps = heap_graph_path(row->graph, object, count);

	if (*count == 0)
		report_add(&tool->report, STATUS_OK, "--path %s: %s", argument,
			row->graph->is_partial ? "no path is known" :
						 "no root leads there; it has leaked");
	return steps;
}

static void
print_objects(struct tool *tool, struct heap_objects *objects)
{
	const unsigned needs = tool->layout.needs;
	const uint32_t count = (uint32_t)objects->count;
	struct buffer text = { 0 };
	struct row_source row = { .tool = tool, .objects = objects, .text = &text };
	struct heap_reference *path = NULL;
	size_t path_length = 0;

	if ((needs & (NEED_GRAPH | NEED_DOMINATORS)) || tool_has(tool, 'P'))
		row.graph = heap_graph_open(objects);
	if (tool_has(tool, 'P'))
		path = find_path(&row, &path_length);
	if (needs & NEED_DOMINATORS)
		row.dominators = heap_dominators_open(row.graph, needs & NEED_OWNERS);
	if (row.dominators != NULL)
		row.owners = stack_speller_open(&row.dominators->stacks, heap_owner_name, objects);

	row.output = output_open(tool, objects->space->address_digits);
	if (tool_has(tool, 'P'))
		print_targets(&row, path, path_length);
	else if (tool_has(tool, 'R'))
		(void)heap_visit_references(objects, 0, count, print_targets, &row);
	else
		for (uint32_t i = 0; i < count; i++)
			print_targets(&row, &(struct heap_reference){ .to = i }, 1);
	output_close(row.output);

	stack_speller_close(row.owners);
	heap_dominators_close(row.dominators);
	heap_graph_close(row.graph);
	buffer_free(&text);
	free(path);
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	const char *const source = tool->operand_count > 0 ? tool->operands[0] : "-";
	const unsigned needs = tool->layout.needs;
	const bool needs_roots = (needs & (NEED_GRAPH | NEED_DOMINATORS)) || tool_has(tool, 'P');

	if (strcmp(source, "-") == 0)
		tool_refuse_terminal(tool);

	struct heap_space *const space = tool_require(tool,
		heap_space_open(source,
			HEAP_NEED_SNAPSHOT | (needs_roots ? HEAP_NEED_REGISTERS : 0),
			&tool->report));

	if (tool_has(tool, 'B')) {
		print_blocks(tool, space);
	} else {
		struct heap_objects *const objects = tool_require(tool,
			heap_objects_open(space, tool_option(tool, 'r'), needs & NEED_CLASSES));

		print_objects(tool, objects);
		heap_objects_close(objects);
	}
	heap_space_close(space);
	return tool_finish(tool);
}
