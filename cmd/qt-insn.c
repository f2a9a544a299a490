#include "cli/arguments.h"
#include "cli/rows.h"
#include "qtrace/arch/disassembly.h"
#include "qtrace/exec/insns.h"

struct insn_rows {
	struct qt_trace *trace;
	struct qt_disassembly *disassembly;
	const struct qt_thread *thread;
	const struct qt_method *method;
	struct qt_insn_span insns;
};

static bool
has_code(const void *record, size_t index)
{
	const struct insn_rows *const rows = record;

	return rows->insns.words[index] != QT_WORD_UNKNOWN;
}

/* The block of a row's instruction, and in *place its index there. */
static const struct qt_code *
code_of(const struct insn_rows *rows, size_t index, size_t *place)
{
	const uint32_t word = rows->insns.words[index];
	const struct qt_code *const code = qt_code(
		rows->trace, qt_block_of_word(rows->trace, word));

	*place = word - code->first;
	return code;
}

static struct value
word_text(const struct insn_rows *rows, size_t index, typeof(qt_disassembly_text) *get)
{
	size_t place;
	const struct qt_code *const code = code_of(rows, index, &place);

	return value_text(get(rows->disassembly, code, place));
}

static struct value
word_hex(const void *record, size_t index)
{
	return word_text(record, index, qt_disassembly_hex);
}

static struct value
word_asm(const void *record, size_t index)
{
	return word_text(record, index, qt_disassembly_text);
}

static struct value
word_isa(const void *record, size_t index)
{
	return value_text(code_of(record, index, &(size_t){})->isa->name);
}

static struct value
word_address(const void *record, size_t index)
{
	const struct insn_rows *const rows = record;

	return value_address(qt_word_address(rows->trace, rows->insns.words[index]));
}

static struct value
word_block(const void *record, size_t index)
{
	const struct insn_rows *const rows = record;

	return value_number(qt_block_of_word(rows->trace, rows->insns.words[index]));
}

static const struct column_def insn_columns[] = {
	{ COL_TIME, DEFAULT, "when the instruction started, in cycles; called first under -s",
		MEMBER(insn_rows, insns.times), .varies = PER_ROW },
	{ COL_PID, DEFAULT, "the thread that ran it", VIA(insn_rows, thread, pid),
		.needs = QT_NEED_THREADS, .varies = PER_SCOPE },
	{ COL_ADDR, DEFAULT, "its address", COMPUTED(word_address), .is_known = has_code,
		.varies = PER_ITEM },
	{ COL_WORD, DEFAULT, "its machine code; in Thumb code, one halfword", COMPUTED(word_hex),
		.is_known = has_code, .varies = PER_ITEM },
	{ COL_CYCLES, DEFAULT, "the time until the next instruction",
		MEMBER(insn_rows, insns.cycles), .varies = PER_ROW },
	COUNT_COLUMN("how many instructions the row stands for; a default under -s"),
	{ COL_ASM, EXTRA, "its disassembly", COMPUTED(word_asm), .is_known = has_code,
		.varies = PER_ITEM },
	{ COL_BB, EXTRA, "the number of its block", COMPUTED(word_block), .is_known = has_code,
		.varies = PER_ITEM },
	{ COL_ISA, EXTRA, "arm, thumb, aarch64 or x86-64", COMPUTED(word_isa), .is_known = has_code,
		.varies = PER_ITEM },
	{ COL_TGID, EXTRA, "the thread's process", VIA(insn_rows, thread, tgid),
		.needs = QT_NEED_THREADS, .varies = PER_SCOPE },
	{ COL_METHOD, EXTRA, "the Dalvik method that the thread was in",
		VIA(insn_rows, method, name), .needs = QT_NEED_METHODS, .varies = PER_SCOPE },
	{},
};

static const struct column_def code_columns[] = {
	{ COL_BB, DEFAULT, "the number of a translated block", COMPUTED(word_block) },
	{ COL_ADDR, DEFAULT, "the address of one of its instructions", COMPUTED(word_address) },
	{ COL_WORD, DEFAULT, "its machine code; in Thumb code, one halfword", COMPUTED(word_hex) },
	{ COL_ASM, DEFAULT, "its disassembly", COMPUTED(word_asm) },
	{ COL_ISA, EXTRA, "arm, thumb, aarch64 or x86-64", COMPUTED(word_isa) },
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
		{ .option = &option_list,
			.columns = code_columns,
			.conflicts = { &option_pids, &option_sum, &option_time, &option_shard } } },
};

static void
print_span(struct output *output, struct insn_rows *rows, const struct qt_span *span,
	struct qt_insns *insns)
{
	rows->thread = span->thread;
	rows->method = span->method;
	qt_insns_enter(insns, span);
	for (const struct qt_insn_span *next; (next = qt_insns_next(insns)) != nullptr;) {
		const struct batch batch = {
			.count = next->count,
			.record = rows,
			.scope = span->state,
			.phase = qt_method_id(span->method),
			.items = next->lacks_cycles ? nullptr : next->words,
			.repeats = next->repeats,
		};

		rows->insns = *next;
		output_batch(output, &batch);
	}
}

static void
print_insns(struct tool *tool, struct insn_rows *rows)
{
	struct qt_trace *const trace = rows->trace;
	const unsigned needs = tool->layout.needs | QT_NEED_WORDS |
		(tool_has(tool, &option_sum) ? QT_NEED_SUMS_ONLY : 0);
	struct qt_insns *const insns = tool_require(
		tool, qt_insns_open_with(trace, needs, &tool->selection));
	struct qt_blocks *const blocks = tool_require(
		tool, qt_blocks_open(trace, needs, &tool->selection));
	struct output *const output = tool_output(tool, qt_target(trace)->address_digits);

	if (layout_has_location(&tool->layout))
		output_keep_scopes_apart(output, qt_blocks_state_is_over, blocks);
	for (const struct qt_span *span; (span = qt_blocks_next(blocks)) != nullptr;)
		print_span(output, rows, span, insns);
	qt_insns_finish(insns, blocks);

	output_close(output);
	qt_methods_warn(qt_blocks_methods(blocks));
	qt_blocks_close(blocks);
	qt_insns_close(insns);
}

static void
print_code(struct tool *tool, struct insn_rows *rows)
{
	struct qt_trace *const trace = rows->trace;

	if (!qt_code_load(trace))
		tool_stop(tool);

	struct output *const output = tool_output(tool, qt_target(trace)->address_digits);

	for (size_t block = 0; block < qt_code_count(trace); block++) {
		const struct qt_code *const code = qt_code(trace, block);

		for (uint32_t word = code->first; word < code->first + code->insns; word++) {

			if (selects_address(&tool->selection,
				    qt_code_word(trace, code, word - code->first).address))
				output_row(output,
					&(struct insn_rows){
						trace, rows->disassembly, .insns.words = &word });
		}
	}
	output_close(output);
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	struct qt_trace *const trace = tool_require(
		tool, qt_open_part(argument_input(tool), &tool->selection, &tool->report));
	struct insn_rows rows = { .trace = trace, .disassembly = qt_disassembly_open(trace) };

	if (tool_has(tool, &option_list))
		print_code(tool, &rows);
	else
		print_insns(tool, &rows);
	qt_disassembly_close(rows.disassembly);
	qt_close(trace);
	return tool_finish(tool);
}
