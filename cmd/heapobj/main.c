#include <stdlib.h>

#include "columns.h"
#include "heap/malloc/rest.h"

static const struct tool_option option_all = { LONG_ONLY, "all", nullptr,
	"print the rest of a process's private writable memory too", 0 };
static const struct tool_option option_blocks = { LONG_ONLY, "blocks", nullptr,
	"print the blocks of libgcj's collector instead", 0 };
static const struct tool_option option_path = { LONG_ONLY, "path", "ADDR",
	"print the shortest path from a root to this object instead", 0 };
static const struct tool_option option_references = { LONG_ONLY, "refs", nullptr,
	"print the references between objects instead", 0 };

static const struct command command = {
	.name = "heapobj",
	.summary = "Print the objects in a heap dump, a core or a stopped process.",
	.operands = "[SOURCE]",
	.most_operands = 1,
	.example = "heapobj -H -r sysroot dump001 | tally -k class -w size -n 10 -P",
	.options = { &option_addresses, &option_all, &option_blocks, &option_columns,
		&option_header, &option_path, &option_root, &option_references, &option_sum,
		&option_compress },
	.row_types = { { .columns = object_columns },
		{ .option = &option_references,
			.columns = reference_columns,
			.conflicts = { &option_all, &option_sum } },
		{ .option = &option_path,
			.columns = path_columns,
			.conflicts = { &option_all, &option_addresses, &option_references,
				&option_sum } },
		{ .option = &option_blocks,
			.columns = block_columns,
			.conflicts = { &option_all, &option_path, &option_references,
				&option_sum } },
		{ .option = &option_sum, .columns = sum_columns } },
};

static void
print_blocks(struct tool *tool, struct heap_space *space)
{
	size_t count;
	struct gcj_block *const blocks = tool_require(tool, gcj_read_blocks(space, &count));
	struct output *const output = tool_output(tool, space->address_digits);

	for (size_t i = 0; i < count; i++)
		if (selects_address(&tool->selection, blocks[i].address))
			output_row(output, &blocks[i]);
	output_close(output);
	free(blocks);
}

static void
print_targets(void *argument, const struct heap_reference references[], size_t count)
{
	struct object_row *const row = argument;

	for (size_t i = 0; i < count; i++) {
		row->reference = references[i];
		row->object = &row->objects->items[references[i].to];
		if (selects_address(&row->tool->selection, row->object->address))
			output_batch(row->output, &(struct batch){ .count = 1, .record = row });
	}
}

static void
print_memory(void *argument, const struct heap_object *object, uint32_t number)
{
	struct object_row *const row = argument;

	row->reference.to = number;
	row->object = object;
	if (selects_address(&row->tool->selection, object->address))
		output_batch(row->output, &(struct batch){ .count = 1, .record = row });
}

static void
print_each(struct object_row *row)
{
	for (uint32_t i = 0; i < row->objects->count; i++)
		print_targets(row, &(struct heap_reference){ .to = i }, 1);
	if (row->objects->runtime == &heap_runtime_malloc)
		malloc_note_rest(row->objects);
}

/* An id of a V8 snapshot may be written as DevTools has it, with an @. */
static bool
parse_id(struct text text, uint64_t *id)
{
	text = text_trim(text);
	return parse_decimal(text_after(text, text_starts(text, "@")), id);
}

static void
select_ids(struct tool *tool)
{
	const char *const argument = tool_option(tool, &option_addresses);
	struct text to = text_of(argument);
	struct text from;

	(void)text_split(&to, ':', &from);
	if ((from.length > 0 && !parse_id(from, &tool->selection.address.from)) ||
		(to.length > 0 && !parse_id(to, &tool->selection.address.to)))
		tool_fail(tool, "-a %s: the ids of a heap snapshot are in decimal", argument);
}

static struct heap_reference *
find_path(const struct object_row *row, size_t *count)
{
	struct tool *const tool = row->tool;
	const struct heap_runtime *const runtime = row->objects->runtime;
	const char *const argument = tool_option(tool, &option_path);
	uint64_t address;

	if (!(runtime->has_ids ? parse_id : parse_address)(text_of(argument), &address))
		tool_fail(tool, "--path %s: not %s", argument,
			runtime->has_ids ? "an id in decimal" : "an address in hex");

	const uint32_t object = heap_objects_find(row->objects, address);

	if (object == HEAP_NO_OBJECT)
		tool_fail(tool, "--path %s: no object is there", argument);

	struct heap_reference *const steps = heap_graph_path(row->graph, object, count);

	if (*count == 0)
		report_add(&tool->report, STATUS_OK, "--path %s: %s%s", argument,
			heap_graph_reachable(row->graph, object) != 0 ? "no path is known" :
									"no root leads there",
			heap_graph_reachable(row->graph, object) == 0 &&
					runtime->references == nullptr ?
				"; it has leaked" :
				"");
	return steps;
}

static void
print_objects(struct tool *tool, struct heap_objects *objects)
{
	const unsigned needs = tool->layout.needs;
	const uint32_t count = (uint32_t)objects->count;
	AUTO_BUFFER struct buffer text = {};
	struct object_row row = { .tool = tool, .objects = objects, .text = &text };
	struct heap_reference *path = nullptr;
	size_t path_length = 0;

	if (objects->runtime->has_ids && tool_has(tool, &option_addresses))
		select_ids(tool);
	if ((needs & (NEED_GRAPH | NEED_DOMINATORS)) || tool_has(tool, &option_path))
		row.graph = heap_graph_open(objects);
	if (tool_has(tool, &option_path))
		path = find_path(&row, &path_length);
	if (needs & NEED_DOMINATORS)
		row.dominators = heap_dominators_open(row.graph, needs & NEED_OWNERS);
	if (row.dominators != nullptr && (needs & NEED_OUTERMOST))
		heap_dominators_find_outermost(row.dominators, row.graph);
	if (row.dominators != nullptr)
		row.owners = stack_formatter_open(
			&row.dominators->stacks, heap_owner_name, objects);

	row.output = tool_output(tool, objects->space->address_digits);
	if (tool_has(tool, &option_path))
		print_targets(&row, path, path_length);
	else if (tool_has(tool, &option_references))
		(void)heap_visit_references(objects, 0, count, print_targets, &row);
	else if (tool_has(tool, &option_all) && objects->runtime == &heap_runtime_malloc)
		malloc_visit_all(objects, print_memory, &row);
	else
		print_each(&row);
	output_close(row.output);

	stack_formatter_close(row.owners);
	heap_dominators_close(row.dominators);
	heap_graph_close(row.graph);
	free(path);
}

static unsigned
space_needs(const struct tool *tool)
{
	const unsigned needs = tool->layout.needs;
	unsigned flags = HEAP_NEED_SNAPSHOT | HEAP_NEED_OBJECTS;

	if ((needs & (NEED_GRAPH | NEED_DOMINATORS | NEED_STRENGTHS)) ||
		tool_has(tool, &option_path))
		flags |= HEAP_NEED_REGISTERS;
	if (needs & NEED_TEXT)
		flags |= HEAP_NEED_TEXT;
	if (tool_has(tool, &option_sum) && !tool_has(tool, &option_addresses) &&
		(needs | NEED_CLASSES) == NEED_CLASSES)
		flags |= HEAP_NEED_ONLY_TOTALS;
	return flags;
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	const char *const source = tool->operand_count > 0 ? tool->operands[0] : "-";
	const unsigned needs = tool->layout.needs;

	if (strcmp(source, "-") == 0)
		tool_refuse_terminal(tool);

	struct heap_space *const space = tool_require(
		tool, heap_space_open(source, space_needs(tool), &tool->report));

	if (tool_has(tool, &option_blocks)) {
		print_blocks(tool, space);
	} else {
		struct heap_objects *const objects = tool_require(tool,
			heap_objects_open(
				space, tool_option(tool, &option_root), needs & NEED_CLASSES));

		print_objects(tool, objects);
		heap_objects_close(objects);
	}
	heap_space_close(space);
	return tool_finish(tool);
}
