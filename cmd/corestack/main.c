#include <stdlib.h>

#include "cli/rows.h"
#include "columns.h"
#include "heap/link_map.h"
#include "heap/sources/registers.h"

static const struct tool_option option_inline = { LONG_ONLY, "inline", nullptr,
	"put inlined functions in the column stack too", 0 };
static const struct tool_option option_list = { 'l', "list", nullptr,
	"print a row for each thread instead", 0 };
static const struct tool_option option_registers = { LONG_ONLY, "registers", nullptr,
	"print the general registers instead", 0 };

static const struct command command = {
	.name = "corestack",
	.summary = "Print the stacks of the threads in cores and stopped processes.",
	.operands = "SOURCE...",
	.most_operands = SIZE_MAX,
	.example = "corestack -f +file,line core",
	.options = { &option_columns, &option_header, &option_inline, &option_list, &option_mangled,
		&option_registers, &option_root, &option_sum, &option_compress },
	.row_types = { { .columns = frame_columns },
		{ .option = &option_list, .columns = thread_columns },
		{ .option = &option_registers,
			.columns = register_columns,
			.conflicts = { &option_inline, &option_list, &option_sum } } },
};

struct printer {
	struct tool *tool;
	struct output *output; /* once a source has told the width of addresses */
	struct thread_row row;
	struct heap_stack stack;
};

static void
print_registers(struct printer *printer, const struct heap_space *space)
{
	struct thread_row *const row = &printer->row;
	struct text names = text_of(register_set_of(space->machine)->names);

	for (size_t i = 0;
		i < row->thread->register_count && text_split(&names, ' ', &row->register_name);
		i++) {
		row->register_value = row->thread->registers[i];
		output_row(printer->output, row);
	}
}

static void
list_names(struct thread_row *row, const struct heap_stack *stack, bool with_inlined)
{
	struct sym_list *const list = row->symbols.list;

	row->names.count = 0;
	for (size_t i = stack->locations.count; i-- > 0;) {
		const struct sym_location *const location = &stack->locations.at[i];

		vec_push(&row->names, sym_location_name(location));
		if (!with_inlined || location->inlined == SYM_NONE)
			continue;
		sym_list_inlined(list, location->table, location->inlined);
		for (size_t j = 0; j < list->items.count; j++)
			vec_push(&row->names, list->items.at[j]);
	}
}

/* Returns how many frames were to be named. */
static size_t
print_frames(struct printer *printer, struct heap_unwinder *unwinder)
{
	const struct tool *const tool = printer->tool;
	struct thread_row *const row = &printer->row;
	struct heap_stack *const stack = &printer->stack;
	const bool has_stack = tool->layout.needs & NEED_STACK;

	heap_unwind(unwinder, row->thread, stack);

	const size_t rows = has_stack || tool_has(tool, &option_list) ? 1 : stack->frames.count;

	heap_stack_locate(unwinder, stack, has_stack ? stack->frames.count : rows);
	if (has_stack)
		list_names(row, stack, tool_has(tool, &option_inline));
	for (row->depth = 0; row->depth < rows; row->depth++) {
		row->frame = &stack->frames.at[row->depth];
		row->symbols.locations = &stack->locations.at[row->depth];
		output_batch(printer->output, &(struct batch){ .count = 1, .record = row });
	}
	return stack->locations.count;
}

static void
print_source(struct printer *printer, const char *source)
{
	struct tool *const tool = printer->tool;
	const struct sym_options options = {
		.flags = (tool->layout.needs & ~NEED_STACK) |
			(tool_has(tool, &option_mangled) ? SYM_MANGLED : 0) |
			(tool_has(tool, &option_inline) ? SYM_INLINES : 0),
		.root = tool_option(tool, &option_root),
	};
	struct heap_space *const space = heap_space_open(
		source, HEAP_NEED_REGISTERS | HEAP_NEED_LINK_MAP, &tool->report);
	uint64_t frames = 0;

	if (space == nullptr)
		return;
	if (space->lacks_file_list && space->thread_count > 0)
		heap_name_by_link_map(space, options.root);

	struct heap_files *const files = heap_files_open(space, &options);
	struct heap_unwinder *const unwinder = heap_unwinder_open(space, files);

	if (unwinder != nullptr && printer->output == nullptr)
		printer->output = tool_output(
			tool, tool->operand_count > 1 ? 16 : space->address_digits);
	printer->row.source = source;
	for (size_t i = 0; unwinder != nullptr && i < space->thread_count; i++) {
		printer->row.thread = &space->threads[i];
		if (tool_has(tool, &option_registers))
			print_registers(printer, space);
		else
			frames += print_frames(printer, unwinder);
	}
	heap_unwinder_close(unwinder);
	heap_files_close(files, frames, "frame", HEAP_FRAMES);
	heap_space_close(space);
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	struct sym_list list = {};
	struct printer printer = { .tool = tool, .row.symbols.list = &list };

	if (tool->operand_count == 0) {
		tool_refuse_terminal(tool);
		print_source(&printer, "-");
	}
	for (size_t i = 0; i < tool->operand_count; i++)
		print_source(&printer, tool->operands[i]);
	if (printer.output != nullptr)
		output_close(printer.output);
	heap_stack_free(&printer.stack);
	free(printer.row.names.at);
	sym_list_free(&list);
	return tool_finish(tool);
}
