#include "cli/arguments.h"
#include "qtrace/arch/disassembly.h"
#include "qtrace/exec/insns.h"
#include "tsv/write/output.h"

static const struct column_def insn_columns[] = {
	{ COL_TIME, DEFAULT, 0, "when the instruction started, in cycles; called first under -s" },
	{ COL_PID, DEFAULT, QT_NEED_THREADS, "the thread that ran it" },
	{ COL_ADDR, DEFAULT, 0, "its address" },
	{ COL_WORD, DEFAULT, 0, "its machine code; in Thumb code, one halfword" },
	{ COL_CYCLES, DEFAULT, 0, "the time until the next instruction" },
	{ COL_COUNT, EXTRA, 0, "how many instructions the row stands for; a default under -s" },
	{ COL_ASM, EXTRA, 0, "its disassembly" },
	{ COL_BB, EXTRA, 0, "the number of its block" },
	{ COL_ISA, EXTRA, 0, "arm, thumb, aarch64 or x86-64" },
	{ COL_TGID, EXTRA, QT_NEED_THREADS, "the thread's process" },
	{ COL_METHOD, EXTRA, QT_NEED_METHODS, "the Dalvik method that the thread was in" },
	{},
};

static const struct column_def code_columns[] = {
	{ COL_BB, DEFAULT, 0, "the number of a translated block" },
	{ COL_ADDR, DEFAULT, 0, "the address of one of its instructions" },
	{ COL_WORD, DEFAULT, 0, "its machine code; in Thumb code, one halfword" },
	{ COL_ASM, DEFAULT, 0, "its disassembly" },
	{ COL_ISA, EXTRA, 0, "arm, thumb, aarch64 or x86-64" },
	{},
};

static const struct tool_option option_list = { 'l', "list", nullptr,
	"list the code of the translated blocks instead", 0 };

static const struct command command = {
	.name = "qt-insn",
	.summary = "Print the instructions that ran in a trace.",
	.operands = "TRACE",
	.most_operands = 1,
	.example = "qt-insn -sH -f addr,asm,cycles trace | tally -k addr,asm -w cycles -n 10 -P",
	.options = { &option_addresses, &option_columns, &option_header, &option_list, &option_pids,
		&option_shard, &option_sum, &option_time, &option_compress },
	.row_types = { { .columns = insn_columns },
		{ .letter = 'l', .columns = code_columns, .refused_options = "pstS" } },
};

struct source {
	struct qt_trace *trace;
	struct qt_disassembly *disassembly;
	const struct qt_span *span;
	const struct qt_insn_span *interval;
};

/* Its record is a struct batch_row whose index is a word's number. */
static struct value
word_field(const void *record, enum column column)
{
	const struct batch_row *const row = record;
	const struct source *const source = row->source;

	if (row->index == QT_WORD_UNKNOWN)
		return value_unknown();

	const uint64_t block = qt_block_of_word(source->trace, (uint32_t)row->index);
	const struct qt_code *const code = qt_code(source->trace, block);
	const size_t index = row->index - code->first;

	switch (column) {
	case COL_ADDR:
		return value_address(qt_code_word(source->trace, code, index).address);
	case COL_WORD:
		return value_text(qt_disassembly_hex(source->disassembly, code, index));
	case COL_ASM:
		return value_text(qt_disassembly_text(source->disassembly, code, index));
	case COL_BB:
		return value_number(block);
	case COL_ISA:
		return value_text(code->isa->name);
	default:
		return value_none();
	}
}

static struct value
insn_field(const void *record, enum column column)
{
	const struct batch_row *const row = record;
	const struct source *const source = row->source;
	const struct qt_insn_span *const interval = source->interval;

	switch (column) {
	case COL_TIME:
		return value_number(interval->times[row->index]);
	case COL_PID:
		return value_number(qt_span_pid(source->span));
	case COL_TGID:
		return value_number(qt_span_tgid(source->span));
	case COL_METHOD:
		return value_text(qt_method_name(source->span->method));
	case COL_CYCLES:
		return value_number(interval->cycles[row->index]);
	case COL_COUNT:
		return value_number(1);
	default:
		return word_field(
			&(struct batch_row){ source, interval->words[row->index] }, column);
	}
}

static void
print_interval(struct output *output, const struct source *source)
{
	const struct qt_insn_span *const interval = source->interval;
	const struct batch batch = {
		.count = interval->count,
		.series = { { COL_TIME, interval->times }, { COL_CYCLES, interval->cycles } },
		.shared = { COL_PID, COL_TGID, COL_METHOD },
		.scope = source->span->state,
		.phase = qt_method_id(source->span->method),
		.items = interval->lacks_cycles ? nullptr : interval->words,
		.field = insn_field,
		.source = source,
	};

	output_batch(output, &batch);
}

static void
print_insns(struct tool *tool, struct source *source)
{
	struct qt_trace *const trace = source->trace;
	struct qt_insns *const insns = tool_require(tool, qt_insns_open(trace, &tool->selection));
	struct qt_blocks *const blocks = tool_require(
		tool, qt_blocks_open(trace, tool->layout.needs | QT_NEED_WORDS, &tool->selection));
	struct output *const output = output_open(tool, qt_target(trace)->address_digits);

	if (layout_has_place(&tool->layout))
		output_keep_scopes_apart(output, qt_blocks_state_is_over, blocks);
	while ((source->span = qt_blocks_next(blocks)) != nullptr) {
		qt_insns_enter(insns, source->span);
		while ((source->interval = qt_insns_next(insns)) != nullptr)
			print_interval(output, source);
	}
	qt_insns_finish(insns, blocks);

	output_close(output);
	qt_methods_warn(qt_blocks_methods(blocks));
	qt_blocks_close(blocks);
	qt_insns_close(insns);
}

static void
print_code(struct tool *tool, const struct source *source)
{
	struct qt_trace *const trace = source->trace;

	if (!qt_code_load(trace))
		tool_stop(tool);

	struct output *const output = output_open(tool, qt_target(trace)->address_digits);

	for (size_t block = 0; block < qt_code_count(trace); block++) {
		const struct qt_code *const code = qt_code(trace, block);

		for (size_t i = 0; i < code->insns; i++)
			if (selects_address(&tool->selection, qt_code_word(trace, code, i).address))
				output_row(output, word_field,
					&(struct batch_row){ source, code->first + i });
	}
	output_close(output);
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	struct qt_trace *const trace = tool_require(
		tool, qt_open_part(argument_input(tool), &tool->selection, &tool->report));
	struct source source = { .trace = trace, .disassembly = qt_disassembly_open(trace) };

	if (tool_has(tool, 'l'))
		print_code(tool, &source);
	else
		print_insns(tool, &source);
	qt_disassembly_close(source.disassembly);
	qt_close(trace);
	return tool_finish(tool);
}
