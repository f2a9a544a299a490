#include "rows.h"

#include <inttypes.h>

#include "deltas.h"
#include "render/json.h"
#include "stacks.h"
#include "tsv/read/saved_table.h"

constexpr int ROWS_AT_ONCE = 128;
constexpr size_t DETAILS_LIMIT = 32;

const struct tool_option option_timeline_name = { 'k', "key", "FIELD",
	"field that names a call or a counter", 0 };
const struct tool_option option_timeline_value = { 'w', "weight", "FIELD",
	"field that a counter's track shows (default value)", 0 };

/* One input, with the index of each of its fields. */
struct feed {
	struct timeline *timeline;
	struct table *logs;
	struct input_table table;
	size_t time, pid, tgid, event, depth, address, name, value, unit, source, part, stack,
		duration, log;
	bool plots_deltas;
	struct deltas deltas;
	struct sampled_stacks stacks;
	struct buffer scratch;
};

static const char in_order[] = "in order: the thread has had a later event";

typedef void row_adder(struct feed *, const struct row *);

static ALWAYS_INLINE struct text
field_at(const struct row *row, size_t index)
{
	return index != FIELD_ABSENT ? row_field(row, index) : text_of("");
}

static ALWAYS_INLINE bool
is_mark(struct text field)
{
	return field.length == 0 || text_is(field, "-") || text_is(field, "?");
}

/* An absent field leaves the number alone. So does a mark, unless the number is required. */
static ALWAYS_INLINE bool
take_number(
	struct feed *feed, const struct row *row, size_t index, bool is_required, uint64_t *number)
{
	uint64_t parsed;

	if (index == FIELD_ABSENT)
		return true;

	const struct text field = row_field(row, index);

	if (likely(parse_decimal(field, &parsed)) || parse_decimal(text_trim(field), &parsed)) {
		*number = parsed;
	} else if (is_required || !is_mark(field)) {
		reader_complain(feed->table.reader, row, index, "a whole number");
		return false;
	}
	return true;
}

/* V8 writes a log for each thread, and does not tell its pid. */
static uint64_t
track_of_log(struct feed *feed, struct text name)
{
	const size_t known = feed->logs->count;
	uint64_t *const track = table_get(feed->logs, name);

	if (feed->logs->count > known) {
		*track = known;
		timeline_name_thread(
			feed->timeline, (struct timeline_thread){ *track, NUMBER_UNKNOWN }, name);
	}
	return *track;
}

static ALWAYS_INLINE bool
take_thread(struct feed *feed, const struct row *row, struct timeline_thread *thread)
{
	*thread = (struct timeline_thread){ .tgid = NUMBER_UNKNOWN };
	if (feed->log != FIELD_ABSENT)
		thread->pid = track_of_log(feed, row_field(row, feed->log));
	return take_number(feed, row, feed->pid, true, &thread->pid) &&
		take_number(feed, row, feed->tgid, false, &thread->tgid);
}

static void
add_thread(struct feed *feed, const struct row *row)
{
	struct timeline_thread thread;

	if (take_thread(feed, row, &thread) && !is_mark(row_field(row, feed->name)))
		timeline_name_thread(feed->timeline, thread, row_field(row, feed->name));
}

/* A method with no name is told from the others by its address. */
static struct text
call_name(struct feed *feed, const struct row *row, bool is_native)
{
	const struct text name = row_field(row, feed->name);

	if (likely(!is_mark(name)) || feed->address == FIELD_ABSENT)
		return name;
	feed->scratch.length = 0;
	buffer_add(&feed->scratch, text_of(is_native ? "native " : "? "));
	buffer_add(&feed->scratch, row_field(row, feed->address));
	return buffer_text(&feed->scratch);
}

static void
add_call(struct feed *feed, const struct row *row)
{
	const struct text given = text_trim(row_field(row, feed->event));
	const bool is_native = text_starts(given, "native-");
	const struct text event = text_after(given, is_native ? strlen("native-") : 0);
	struct timeline_call call = {
		.is_entry = text_is(event, "enter"),
		.depth = text_is(field_at(row, feed->depth), "-") ? NUMBER_NONE : NUMBER_UNKNOWN,
		.name = call_name(feed, row, is_native),
	};

	if (!call.is_entry && !text_is(event, "exit") && !text_is(event, "unwind"))
		reader_complain(feed->table.reader, row, feed->event, "enter, exit or unwind");
	else if (take_number(feed, row, feed->time, true, &call.time) &&
		take_thread(feed, row, &call.thread) &&
		take_number(feed, row, feed->depth, false, &call.depth) &&
		!timeline_add_call(feed->timeline, &call))
		reader_complain(feed->table.reader, row, feed->time, in_order);
}

static void
add_sample(struct feed *feed, const struct row *row)
{
	const struct text unit = field_at(row, feed->unit);
	struct timeline_sample sample = {
		.source = field_at(row, feed->source),
		.name = row_field(row, feed->name),
		.part = field_at(row, feed->part),
		.value = text_trim(row_field(row, feed->value)),
		.unit = is_mark(unit) ? feed->table.header.names[feed->value] : unit,
		.is_number = !text_is(unit, "string"),
	};

	if (!take_number(feed, row, feed->time, true, &sample.time))
		return;
	if (feed->plots_deltas)
		deltas_see(&feed->deltas, &sample);
	if (is_mark(sample.value))
		return;
	if (sample.is_number && !json_is_number(sample.value)) {
		if (feed->unit != FIELD_ABSENT) {
			reader_complain(feed->table.reader, row, feed->value, "a number");
			return;
		}
		sample.is_number = false;
	}
	timeline_add_sample(feed->timeline, &sample);
}

static void
add_stack(struct feed *feed, const struct row *row)
{
	struct sampled_stack sample = { .duration = NUMBER_UNKNOWN,
		.stack = row_field(row, feed->stack) };

	if (take_number(feed, row, feed->time, true, &sample.time) &&
		take_thread(feed, row, &sample.thread) &&
		take_number(feed, row, feed->duration, false, &sample.duration) &&
		!sampled_stacks_add(&feed->stacks, &sample))
		reader_complain(feed->table.reader, row, feed->time, in_order);
}

static void
add_instant(struct feed *feed, const struct row *row)
{
	const struct header *const header = &feed->table.header;
	struct timeline_detail details[DETAILS_LIMIT];
	struct timeline_thread thread;
	uint64_t time = 0;
	size_t count = 0;

	for (size_t i = 0; i < header->count && count < DETAILS_LIMIT; i++)
		if (i != feed->time && i != feed->name && i != feed->pid)
			details[count++] = (struct timeline_detail){ header->names[i],
				row_field(row, i) };
	if (take_number(feed, row, feed->time, true, &time) && take_thread(feed, row, &thread))
		timeline_add_instant(
			feed->timeline, thread, time, row_field(row, feed->name), details, count);
}

/* The first of some columns, which end with COL_NONE, that the header has. */
static size_t
find_any(const struct header *header, const enum column columns[])
{
	for (; *columns != COL_NONE; columns++) {
		const size_t index = header_find_column(header, *columns);

		if (index != FIELD_ABSENT)
			return index;
	}
	return FIELD_ABSENT;
}

#define FIND(header, ...) find_any(header, (const enum column[]){ __VA_ARGS__, COL_NONE })

static size_t
find_chosen(
	const struct feed *feed, struct tool *tool, const struct tool_option *option, size_t usual)
{
	const char *const argument = tool_option(tool, option);

	if (argument == nullptr)
		return usual;

	struct field_choice choice;

	if (!field_choose(&choice, text_of(argument), &tool->report))
		tool_stop(tool);

	if (choice.name.length > 0)
		choice.number = header_find(&feed->table.header, choice.name);
	else if (!input_table_resolve(&feed->table, &choice))
		tool_stop(tool);

	const size_t index = field_index(&choice, feed->table.header.count);

	return index < feed->table.header.count ? index : FIELD_ABSENT;
}

/* Returns NULL if the columns are of no use. */
static row_adder *
find_fields(struct feed *feed, struct tool *tool)
{
	const struct header *const header = &feed->table.header;

	feed->time = FIND(header, COL_TIME);
	feed->pid = FIND(header, COL_PID);
	feed->tgid = FIND(header, COL_TGID);
	feed->log = feed->pid == FIELD_ABSENT ? FIND(header, COL_LOG) : FIELD_ABSENT;
	feed->name = FIND(header, COL_SYMBOL, COL_METHOD, COL_FUNCTION, COL_NAME);
	if (feed->time == FIELD_ABSENT)
		return feed->pid != FIELD_ABSENT && feed->name != FIELD_ABSENT &&
				FIND(header, COL_EVENT, COL_VALUE) == FIELD_ABSENT ?
			add_thread :
			nullptr;

	feed->name = find_chosen(feed, tool, &option_timeline_name, feed->name);
	feed->event = FIND(header, COL_EVENT);
	feed->depth = FIND(header, COL_DEPTH);
	feed->address = FIND(header, COL_ADDR);
	feed->value = find_chosen(feed, tool, &option_timeline_value, FIND(header, COL_VALUE));
	feed->unit = feed->value == FIND(header, COL_VALUE) ? FIND(header, COL_UNIT) : FIELD_ABSENT;
	feed->source = FIND(header, COL_SOURCE);
	feed->part = FIND(header, COL_SLOT, COL_LOW, COL_PID);
	feed->plots_deltas = feed->value == FIND(header, COL_DELTA);
	feed->stack = FIND(header, COL_STACK);
	feed->duration = FIND(header, COL_DURATION, COL_CYCLES);
	if (tool_has(tool, &option_timeline_value) && feed->value == FIELD_ABSENT)
		return nullptr;
	if (feed->name != FIELD_ABSENT && feed->name != feed->stack && feed->event != FIELD_ABSENT)
		return add_call;
	if (feed->name != FIELD_ABSENT && feed->value != FIELD_ABSENT)
		return add_sample;
	if (feed->stack != FIELD_ABSENT &&
		(feed->name == feed->stack || !tool_has(tool, &option_timeline_name)))
		return add_stack;
	return feed->name != FIELD_ABSENT ? add_instant : nullptr;
}

static void
add_rows(struct feed *feed, row_adder *add)
{
	struct row rows[ROWS_AT_ONCE];
	size_t count;

	deltas_init(&feed->deltas, feed->timeline);
	sampled_stacks_init(&feed->stacks, feed->timeline);
	while ((count = reader_read(feed->table.reader, rows, ROWS_AT_ONCE)) > 0)
		for (const struct row *row = rows; row < rows + count; row++)
			if (likely(row->field_count >= feed->table.header.count))
				add(feed, row);
			else
				reader_complain(feed->table.reader, row, row->field_count, nullptr);
	sampled_stacks_finish(&feed->stacks);
	deltas_finish(&feed->deltas);
	if (feed->deltas.interval > 0)
		report_add(feed->table.report, STATUS_OK,
			"%s: has only changes, so each falls to 0 after the shortest usual gap, %" PRIu64,
			reader_name(feed->table.reader), feed->deltas.interval);
}

/* The columns say what the rows are, so there is always a header. */
static bool
is_header(const void *, const struct row *)
{
	return true;
}

void
timeline_read(struct timeline *timeline, struct table *logs, struct tool *tool, const char *path)
{
	struct feed feed = { .timeline = timeline,
		.logs = logs,
		.table = { .reader = reader_open(path, &tool->sink, &tool->report),
			.report = &tool->report } };

	if (feed.table.reader == nullptr)
		return;
	while (tool->report.status != STATUS_FAILED && input_table_begin(&feed.table) &&
		saved_table_check(&feed.table)) {
		input_table_take_header(&feed.table, nullptr, 0, is_header, nullptr);

		row_adder *const add = find_fields(&feed, tool);

		if (add != nullptr)
			add_rows(&feed, add);
		else
			report_add(&tool->report, STATUS_FAILED,
				"%s: the first line must name the columns time and one of stack, symbol and name, with tabs between them, and those of -k and -w; give -H to the first tool",
				reader_name(feed.table.reader));
	}
	reader_close(feed.table.reader, "skipped");
	input_table_free(&feed.table);
	buffer_free(&feed.scratch);
}
