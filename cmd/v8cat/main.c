
#include "overhead.h"
#include "ticks.h"
#include "v8/json/profile.h"

static const struct tool_option option_compiler = { 'c', "compiler", nullptr, "--state COMPILER",
	0 };
static const struct tool_option option_gc = { 'g', "gc", nullptr, "--state GC", 0 };
static const struct tool_option option_js = { 'j', "js", nullptr, "--state JS", 0 };
static const struct tool_option option_key = { 'k', "key", "FIELD",
	"the input is rows, with an overhead code in this field", 0 };
static const struct tool_option option_list = { 'l', "list", nullptr,
	"list the overhead codes instead", 0 };
static const struct tool_option option_no_inline = { LONG_ONLY, "no-inline", nullptr,
	"give only the machine's frames, as V8's own tools do", 0 };
static const struct tool_option option_other = { 'o', "other", nullptr, "--state OTHER", 0 };
static const struct tool_option option_short = { LONG_ONLY, "short", nullptr,
	"leave lines and columns out of symbols and stacks", 0 };
static const struct tool_option option_state = { LONG_ONLY, "state", "STATES",
	"keep ticks in these states, joined by commas", OPTION_LIST };
static const struct tool_option option_symbols = { 'S', "symbols", "[PATH=]MAP",
	"read symbols, a source map or a saved /proc/PID/maps", OPTION_LINES };

/* Without -s, the stacks are forgotten when there are this many. */
constexpr int KEPT_STACKS = 1 << 17;

enum row_type_index { TICKS, CPU_PROFILE, HEAP_PROFILE, PIN_REPORT, APPENDED, LIST };

#define TICK_OPTIONS \
	&option_addresses, &option_short, &option_compiler, &option_state, &option_gc, &option_js, \
		&option_mangled, &option_other, &option_root, &option_sum, &option_symbols, \
		&option_real_time, &option_no_inline, &option_no_source_maps

static const struct command command = {
	.name = "v8cat",
	.summary = "Print the ticks of V8's logs and profiles, or name overhead codes.",
	.operands = "[LOG...]",
	.most_operands = SIZE_MAX,
	.example = "v8cat -H v8.log | tally -k category -P",
	.options = { &option_addresses, &option_compiler, &option_columns, &option_gc,
		&option_header, &option_js, &option_key, &option_list, &option_mangled,
		&option_no_inline, &option_no_source_maps, &option_other, &option_root, &option_symbols, &option_sum, &option_short,
		&option_state, &option_real_time, &option_compress },
	.row_types = {
		[TICKS] = { .name = "ticks", .columns = tick_columns },
		[CPU_PROFILE] = { .name = "a CPU profile", .columns = cpu_profile_columns,
			.conflicts = { &option_addresses, &option_no_inline } },
		[HEAP_PROFILE] = { .name = "a heap profile", .columns = heap_profile_columns,
			.weight = &size_column,
			.conflicts = { &option_addresses, &option_no_inline, &option_real_time } },
		[PIN_REPORT] = { .name = "a Pin report", .columns = report_columns,
			.conflicts = { TICK_OPTIONS } },
		[APPENDED] = { .name = "rows with codes", .columns = appended_columns,
			.conflicts = { TICK_OPTIONS } },
		[LIST] = { .name = "the list of codes", .columns = list_columns,
			.conflicts = { &option_key, TICK_OPTIONS } },
	},
};

static unsigned
chosen_states(struct tool *tool)
{
	struct text rest = tool_has(tool, &option_state) ?
		text_of(tool_option(tool, &option_state)) :
		(struct text){};
	struct text name;
	unsigned states = (unsigned)tool_has(tool, &option_js) << V8_STATE_JS |
		(unsigned)tool_has(tool, &option_gc) << V8_STATE_GC |
		(unsigned)tool_has(tool, &option_compiler) << V8_STATE_COMPILER |
		(unsigned)tool_has(tool, &option_other) << V8_STATE_OTHER;

	while (text_split(&rest, ',', &name)) {
		const enum v8_state state = v8_state_named(text_trim(name));

		if (state == V8_STATE_UNKNOWN)
			tool_fail(tool, "--state: no state \"%.*s\"; v8cat(1) lists them",
				TEXT_FORMAT(name));
		states |= 1U << state;
	}
	return states != 0 ? states : ~0U;
}

static struct text
frame_name(const void *locations, uint32_t frame)
{
	return v8_frame_name(locations, frame);
}

static void
print_profile(struct v8_profile *profile, struct output *output, struct tick_row *row)
{
	while (v8_profile_next(profile, &row->tick))
		print_tick(output, row);
	v8_profile_close(profile);
}

static void
print_ticks(struct tool *tool, struct v8_inputs *inputs)
{
	const bool is_summing = tool_has(tool, &option_sum);
	const bool has_names = tool->layout.needs & V8_NEED_LOCATION;
	const struct v8_options options = { .root = tool_option(tool, &option_root),
		.wants_symbols = tool->layout.needs & V8_NEED_SYMBOLS,
		.wants_source_maps = has_names && !tool_has(tool, &option_no_source_maps),
		.wants_inlining = has_names && !tool_has(tool, &option_no_inline),
		.wants_lines = tool->layout.needs & V8_NEED_AT,
		.keeps_mangled = tool_has(tool, &option_mangled) };
	const struct v8_tick_choice choice = { .selection = &tool->selection,
		.states = chosen_states(tool),
		.needs = tool->layout.needs,
		.has_short_frames = tool_has(tool, &option_short),
		.has_machine_frames = tool_has(tool, &option_no_inline),
		.tells_addresses_apart = is_summing && layout_has(&tool->layout, COL_ADDR) };
	struct v8_log *const log = v8_log_open(&options, &tool->report);

	if (tool_has(tool, &option_symbols) &&
		!v8_binaries_add_maps(&log->binaries, tool_option(tool, &option_symbols)))
		tool_stop(tool);

	struct v8_ticks *const ticks = v8_ticks_open(log, &choice);
	struct stack_tree *const tree = v8_ticks_tree(ticks);
	struct output *const output = tool_output(tool, V8_ADDRESS_DIGITS);
	struct tick_row row = { .formatter = stack_formatter_open(
					tree, frame_name, &log->locations),
		.needs = tool->layout.needs,
		.is_short = tool_has(tool, &option_short) };

	do {
		sink_flush_before_waiting(&tool->sink, inputs->cursor.input);
		row.log_name = inputs->path;
		row.log_number++;
		if (inputs->content != V8_CONTENT_LOG) {
			print_profile(v8_profile_open(log, inputs, &choice, tree), output, &row);
			continue;
		}
		v8_log_begin(log, inputs);
		while (v8_ticks_next(ticks, &row.tick)) {
			print_tick(output, &row);
			if (tree->count > KEPT_STACKS && !is_summing) {
				v8_ticks_forget_stacks(ticks);
				stack_formatter_restart(row.formatter);
			}
		}
		v8_log_end(log);
	} while (v8_inputs_next(inputs));

	output_close(output);
	stack_formatter_close(row.formatter);
	v8_ticks_close(ticks);
	v8_log_close(log);
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	struct v8_inputs inputs = { .paths = tool->operands,
		.count = tool->operand_count,
		.report = &tool->report,
		.content = tool_has(tool, &option_key) ? V8_CONTENT_ROWS : V8_CONTENT_ANY };

	if (tool_has(tool, &option_list)) {
		if (tool->operand_count > 0)
			tool_fail(tool, "%s: --list takes no operand", tool->operands[0]);
		tool_choose_row_type(tool, LIST);
		list_codes(tool);
		return tool_finish(tool);
	}
	if (tool->operand_count == 0)
		tool_refuse_terminal(tool);
	if (!v8_inputs_next(&inputs))
		return tool_finish(tool);
	if (inputs.content == V8_CONTENT_ROWS) {
		tool_choose_row_type(tool, APPENDED);
		name_codes(tool, &inputs, tool_option(tool, &option_key));
	} else if (inputs.content == V8_CONTENT_PIN_REPORT) {
		tool_choose_row_type(tool, PIN_REPORT);
		print_reports(tool, &inputs);
	} else {
		static const enum row_type_index row_types[] = { [V8_CONTENT_LOG] = TICKS,
			[V8_CONTENT_CPU_PROFILE] = CPU_PROFILE,
			[V8_CONTENT_HEAP_PROFILE] = HEAP_PROFILE };

		tool_choose_row_type(tool, row_types[inputs.content]);
		print_ticks(tool, &inputs);
	}
	return tool_finish(tool);
}
