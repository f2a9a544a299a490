#include "cli/arguments.h"
#include "cli/rows.h"
#include "qtrace/model/thread_list.h"

static struct value
event_name(const void *record, size_t)
{
	const struct qt_event *const event = record;

	return value_string(qt_event_name(event->kind));
}

static struct value
event_text(const void *record, size_t)
{
	const struct qt_event *const event = record;

	if (event->kind != QT_EXEC && event->text_count > 0)
		return value_text(event->texts[0]);
	return value_words(event->texts, event->text_count);
}

static struct value
mapping_size(const void *record, size_t)
{
	const struct qt_thread_list_entry *const entry = record;

	return value_number(entry->mapping->end - entry->mapping->start);
}

static struct value
mapping_path(const void *record, size_t)
{
	const struct qt_thread_list_entry *const entry = record;

	return entry->mapping->name.length > 0 ? value_text(entry->mapping->name) : value_unknown();
}

static const struct column_def event_columns[] = {
	{ COL_TIME, DEFAULT, "when it happened, in cycles", MEMBER(qt_event, time) },
	{ COL_PID, DEFAULT, "the thread that was running", MEMBER(qt_event, pid) },
	{ COL_EVENT, DEFAULT, "fork, clone, switch, exec, mmap, munmap, exit, name and so on",
		COMPUTED(event_name) },
	{ COL_ARG, DEFAULT, "the new, next or renamed thread, or the wait status",
		MEMBER(qt_event, arg) },
	{ COL_TGID, DEFAULT, "the process of a new thread", MEMBER(qt_event, tgid) },
	{ COL_START, DEFAULT, "the start of a mapping, or the address of a symbol",
		ADDRESS_OR_MARK(qt_event, start) },
	{ COL_END, DEFAULT, "the end of a mapping", ADDRESS_OR_MARK(qt_event, end) },
	{ COL_FILE_OFFSET, DEFAULT, "where in its file a mapping starts",
		MEMBER(qt_event, file_offset) },
	{ COL_TEXT, DEFAULT, "a path, a name or the arguments of exec", COMPUTED(event_text) },
	{},
};

static const struct column_def thread_columns[] = {
	{ COL_PID, DEFAULT, "the thread; a pid that is used again has another row",
		MEMBER(qt_thread_list_entry, thread.pid) },
	{ COL_TGID, DEFAULT, "its process", MEMBER(qt_thread_list_entry, thread.tgid) },
	{ COL_PARENT, DEFAULT, "the thread that made it",
		MEMBER(qt_thread_list_entry, thread.parent) },
	{ COL_BORN, DEFAULT, "when it was made, or first seen",
		MEMBER(qt_thread_list_entry, thread.born) },
	{ COL_DIED, DEFAULT, "when it exited", MEMBER(qt_thread_list_entry, thread.died) },
	{ COL_STATUS, DEFAULT, "its wait status", MEMBER(qt_thread_list_entry, thread.status) },
	{ COL_CYCLES, DEFAULT, "the cycles of its blocks", MEMBER(qt_thread_list_entry, cycles),
		.needs = QT_NEED_CYCLES },
	{ COL_NAME, DEFAULT, "its last name", MEMBER(qt_thread_list_entry, thread.name) },
	{},
};

static const struct column_def mapping_columns[] = {
	{ COL_PID, DEFAULT, "the thread", MEMBER(qt_thread_list_entry, thread.pid) },
	{ COL_START, DEFAULT, "the first address of the mapping",
		ADDRESS_VIA(qt_thread_list_entry, mapping, start) },
	{ COL_END, DEFAULT, "the address after its last",
		ADDRESS_VIA(qt_thread_list_entry, mapping, end) },
	{ COL_FILE_OFFSET, DEFAULT, "where in the file it starts",
		VIA(qt_thread_list_entry, mapping, file_offset) },
	{ COL_OBJECT, DEFAULT, "the file's path", COMPUTED(mapping_path) },
	{ COL_TGID, EXTRA, "the thread's process", MEMBER(qt_thread_list_entry, thread.tgid) },
	{ COL_SIZE, EXTRA, "its size in bytes", COMPUTED(mapping_size) },
	{},
};

static const struct tool_option option_list = { 'l', "list", nullptr, "list the threads instead",
	0 };
static const struct tool_option option_maps = { LONG_ONLY, "maps", "TIME",
	"list the mappings instead, at TIME or as last seen", OPTION_ARGUMENT_OPTIONAL };

static const struct command command = {
	.name = "qt-pid",
	.summary = "Print the process events, threads or mappings of a trace.",
	.operands = "TRACE",
	.most_operands = 1,
	.example = "qt-pid -lH trace | tally -k name -w cycles -P",
	.options = { &option_columns, &option_header, &option_list, &option_maps, &option_pids,
		&option_shard, &option_time, &option_compress },
	.row_types = { { .columns = event_columns },
		{ .option = &option_list, .columns = thread_columns },
		{ .option = &option_maps,
			.columns = mapping_columns,
			.conflicts = { &option_list, &option_time, &option_shard } } },
};

static void
print_events(struct tool *tool, struct qt_trace *trace)
{
	struct qt_threads *const threads = tool_require(
		tool, qt_threads_open(trace, QT_FORGET_THE_DEAD));
	struct output *const output = tool_output(tool, qt_target(trace)->address_digits);
	const struct range time = tool->selection.time;
	const struct qt_event *event;

	while ((event = qt_threads_step(threads, time.to, nullptr)) != nullptr)
		if (range_holds(time, event->time) && selects_pid(&tool->selection, event->pid))
			output_row(output, event);
	output_close(output);
	qt_threads_close(threads);
}

static struct qt_thread_list *
open_thread_list(struct tool *tool, struct qt_trace *trace)
{
	const char *const maps = tool_option(tool, &option_maps);
	uint64_t time = UINT64_MAX;

	if (maps == nullptr)
		return qt_thread_list_open(trace, tool->layout.needs, &tool->selection);
	if (*maps != '\0' && !parse_decimal(text_of(maps), &time))
		tool_fail(tool, "--maps=%s: give the time in cycles", maps);
	return qt_thread_list_open_mappings(trace, time, &tool->selection);
}

static void
print_thread_list(struct tool *tool, struct qt_trace *trace)
{
	struct qt_thread_list *const thread_list = tool_require(
		tool, open_thread_list(tool, trace));
	struct output *const output = tool_output(tool, qt_target(trace)->address_digits);
	const struct qt_thread_list_entry *entry;

	while ((entry = qt_thread_list_next(thread_list)) != nullptr)
		output_row(output, entry);
	output_close(output);
	qt_thread_list_close(thread_list);
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	struct qt_trace *const trace = tool_require(
		tool, qt_open_part(argument_input(tool), &tool->selection, &tool->report));

	if (tool_has(tool, &option_list) || tool_has(tool, &option_maps))
		print_thread_list(tool, trace);
	else
		print_events(tool, trace);
	qt_close(trace);
	return tool_finish(tool);
}
