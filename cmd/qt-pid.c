#include "cli/arguments.h"
#include "qtrace/model/thread_list.h"
#include "tsv/write/output.h"

static const struct column_def event_columns[] = {
	{ COL_TIME, DEFAULT, 0, "when it happened, in cycles" },
	{ COL_PID, DEFAULT, 0, "the thread that was running" },
	{ COL_EVENT, DEFAULT, 0, "fork, clone, switch, exec, mmap, munmap, exit, name and so on" },
	{ COL_ARG, DEFAULT, 0, "the new, next or renamed thread, or the wait status" },
	{ COL_TGID, DEFAULT, 0, "the process of a new thread" },
	{ COL_START, DEFAULT, 0, "the start of a mapping, or the address of a symbol" },
	{ COL_END, DEFAULT, 0, "the end of a mapping" },
	{ COL_FILE_OFFSET, DEFAULT, 0, "where in its file a mapping starts" },
	{ COL_TEXT, DEFAULT, 0, "a path, a name or the arguments of exec" },
	{},
};

static const struct column_def thread_columns[] = {
	{ COL_PID, DEFAULT, 0, "the thread; a pid that is used again has another row" },
	{ COL_TGID, DEFAULT, 0, "its process" },
	{ COL_PARENT, DEFAULT, 0, "the thread that made it" },
	{ COL_BORN, DEFAULT, 0, "when it was made, or first seen" },
	{ COL_DIED, DEFAULT, 0, "when it exited" },
	{ COL_STATUS, DEFAULT, 0, "its wait status" },
	{ COL_CYCLES, DEFAULT, QT_NEED_CYCLES, "the cycles of its blocks" },
	{ COL_NAME, DEFAULT, 0, "its last name" },
	{},
};

static const struct column_def mapping_columns[] = {
	{ COL_PID, DEFAULT, 0, "the thread" },
	{ COL_START, DEFAULT, 0, "the first address of the mapping" },
	{ COL_END, DEFAULT, 0, "the address after its last" },
	{ COL_FILE_OFFSET, DEFAULT, 0, "where in the file it starts" },
	{ COL_OBJECT, DEFAULT, 0, "the file's path" },
	{ COL_TGID, EXTRA, 0, "the thread's process" },
	{ COL_SIZE, EXTRA, 0, "its size in bytes" },
	{},
};

static const struct tool_option option_list = { 'l', "list", nullptr, "list the threads instead",
	0 };
static const struct tool_option option_maps = { 'M', "maps", "TIME",
	"list the mappings instead, at TIME or as last seen",
	OPTION_LONG_ONLY | OPTION_ARGUMENT_OPTIONAL };

static const struct command command = {
	.name = "qt-pid",
	.summary = "Print the process events, threads or mappings of a trace.",
	.operands = "TRACE",
	.most_operands = 1,
	.example = "qt-pid -lH trace | tally -k name -w cycles -P",
	.options = { &option_columns, &option_header, &option_list, &option_maps, &option_pids,
		&option_shard, &option_time, &option_compress },
	.row_types = { { .columns = event_columns }, { .letter = 'l', .columns = thread_columns },
		{ .letter = 'M', .columns = mapping_columns, .refused_options = "ltS" } },
};

static struct value
event_field(const void *record, enum column column)
{
	const struct qt_event *const event = record;

	switch (column) {
	case COL_TIME:
		return value_number(event->time);
	case COL_PID:
		return value_number(event->pid);
	case COL_EVENT:
		return value_string(qt_event_name(event->kind));
	case COL_ARG:
		return value_number(event->arg);
	case COL_TGID:
		return value_number(event->tgid);
	case COL_START:
		return value_address(event->start);
	case COL_END:
		return value_address(event->end);
	case COL_FILE_OFFSET:
		return value_number(event->file_offset);
	case COL_TEXT:
		if (event->kind != QT_EXEC && event->text_count > 0)
			return value_text(event->texts[0]);
		return value_words(event->texts, event->text_count);
	default:
		return value_none();
	}
}

/* A row of -l is a thread, and one of --maps a thread with a mapping. */
static struct value
thread_field(const void *record, enum column column)
{
	const struct qt_thread_list_entry *const entry = record;

	switch (column) {
	case COL_PID:
		return value_number(entry->thread.pid);
	case COL_TGID:
		return value_number(entry->thread.tgid);
	case COL_PARENT:
		return value_number(entry->thread.parent);
	case COL_BORN:
		return value_number(entry->thread.born);
	case COL_DIED:
		return value_number(entry->thread.died);
	case COL_STATUS:
		return value_number(entry->thread.status);
	case COL_CYCLES:
		return value_number(entry->cycles);
	case COL_NAME:
		return value_text(entry->thread.name);
	case COL_START:
		return value_address(entry->mapping->start);
	case COL_END:
		return value_address(entry->mapping->end);
	case COL_SIZE:
		return value_number(entry->mapping->end - entry->mapping->start);
	case COL_FILE_OFFSET:
		return value_number(entry->mapping->file_offset);
	case COL_OBJECT:
		return entry->mapping->name.length > 0 ? value_text(entry->mapping->name) :
							 value_unknown();
	default:
		return value_none();
	}
}

static void
print_events(struct tool *tool, struct qt_trace *trace)
{
	struct qt_threads *const threads = tool_require(
		tool, qt_threads_open(trace, QT_FORGET_THE_DEAD));
	struct output *const output = output_open(tool, qt_target(trace)->address_digits);
	const struct range time = tool->selection.time;
	const struct qt_event *event;

	while ((event = qt_threads_step(threads, time.to, nullptr)) != nullptr)
		if (range_holds(time, event->time) && selects_pid(&tool->selection, event->pid))
			output_row(output, event_field, event);
	output_close(output);
	qt_threads_close(threads);
}

static struct qt_thread_list *
open_thread_list(struct tool *tool, struct qt_trace *trace)
{
	const char *const maps = tool_option(tool, 'M');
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
	struct output *const output = output_open(tool, qt_target(trace)->address_digits);
	const struct qt_thread_list_entry *entry;

	while ((entry = qt_thread_list_next(thread_list)) != nullptr)
		output_row(output, thread_field, entry);
	output_close(output);
	qt_thread_list_close(thread_list);
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	struct qt_trace *const trace = tool_require(
		tool, qt_open_part(argument_input(tool), &tool->selection, &tool->report));

	if (tool_has(tool, 'l') || tool_has(tool, 'M'))
		print_thread_list(tool, trace);
	else
		print_events(tool, trace);
	qt_close(trace);
	return tool_finish(tool);
}
