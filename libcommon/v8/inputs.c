#include "v8/inputs.h"

#include <unistd.h>

#include "base/number.h"
#include "magic/magic.h"

constexpr size_t SNIFF_LIMIT = 1 << 20;
constexpr size_t JSON_SNIFF_LIMIT = 64 << 10;

static const char trace_advice[] = "is a trace of events, not a profile; record with --cpu-prof";
static const char map_advice[] = "is a source map; give it with -S";
static const char cpu_advice[] = "is a CPU profile, which v8cat reads on its own";
static const char heap_advice[] = "is a heap profile, which v8cat reads on its own";

/* What a line of each content starts with. Even a log that has lost its head soon has one. */
static const char *const log_signs[] = { "v8-version,", "shared-library,", "profiler,",
	"code-creation,", "tick,0x", "code-deopt,", "timer-event-start,", "map-create,", "script,",
	"script-source,", "LoadIC,0x", "function,", "heap-capacity,", "new," };
static const char *const report_signs[] = { "threadInsts(", "checkInsts(", "checkEvents(" };

static enum v8_content
content_of_line(struct text line)
{
	for (size_t i = 0; i < countof(log_signs); i++)
		if (text_starts(line, log_signs[i]))
			return V8_CONTENT_LOG;
	for (size_t i = 0; i < countof(report_signs); i++)
		if (text_find(line, report_signs[i]) != nullptr && text_has(line, '='))
			return V8_CONTENT_PIN_REPORT;
	return V8_CONTENT_ANY;
}

static bool
starts_with_code(struct text line)
{
	struct text field;
	uint64_t unused;

	(void)text_split(&line, '\t', &field);
	field = text_trim(field);
	return text_is(field, "-") || text_is(field, "?") ||
		parse_decimal(text_after(field, text_starts(field, "-")), &unused);
}

static bool
names_code_column(struct text line)
{
	struct text field;

	while (text_split(&line, '\t', &field))
		if (text_equal_in_any_case(field, text_of("code")))
			return true;
	return false;
}

static struct text
buffered(const struct cursor *cursor)
{
	return (struct text){ (const char *)cursor->at,
		(size_t)min_u64(cursor_left(cursor), SNIFF_LIMIT) };
}

/* The line at an offset, which moves past it. Returns false at the end, or at the limit. */
static bool
peek_line(struct cursor *cursor, size_t *offset, struct text *line)
{
	(void)cursor_find_line_end(cursor, *offset, SNIFF_LIMIT);
	if (*offset >= buffered(cursor).length)
		return false;

	struct text rest = text_after(buffered(cursor), *offset);

	(void)text_split(&rest, '\n', line);
	*offset += line->length + 1;
	*line = text_trim(text_skip_bom(*line));
	return true;
}

static bool
is_json(struct text start)
{
	start = text_skip_bom(start);
	while (start.length > 0 && (is_blank(start.bytes[0]) || start.bytes[0] == '\n'))
		start = text_after(start, 1);
	return text_starts(start, "{") || text_starts(start, "[{") || text_starts(start, "[\n");
}

/* The first key that tells decides. */
static const struct json_sign {
	const char *key;
	enum v8_content content;
	const char *advice;
} json_signs[] = {
	{ "\"snapshot\":", V8_CONTENT_ANY, "is a heap snapshot, not a profile; heapobj reads it" },
	{ "\"traceEvents\":", V8_CONTENT_ANY, trace_advice },
	{ "\"ph\":", V8_CONTENT_ANY, trace_advice },
	{ "\"mappings\":", V8_CONTENT_ANY, map_advice },
	{ "\"sourcesContent\":", V8_CONTENT_ANY, map_advice },
	{ "speedscope.app/file-format", V8_CONTENT_ANY,
		"is a file of speedscope's; give the profile itself" },
	{ "\"selfSize\":", V8_CONTENT_HEAP_PROFILE, heap_advice },
	{ "\"nodeId\":", V8_CONTENT_HEAP_PROFILE, heap_advice },
	{ "\"functionName\":", V8_CONTENT_CPU_PROFILE, cpu_advice },
	{ "\"timeDeltas\":", V8_CONTENT_CPU_PROFILE, cpu_advice },
	{ "\"startTime\":", V8_CONTENT_CPU_PROFILE, cpu_advice },
	{ "", V8_CONTENT_ANY, "is JSON, but no .cpuprofile or .heapprofile" },
};

static const struct json_sign *
sign_of_json(struct text start)
{
	const struct json_sign *sign = json_signs;

	start.length = (size_t)min_u64(start.length, JSON_SNIFF_LIMIT);
	while (text_find(start, sign->key) == nullptr)
		sign++;
	return sign;
}

/* V8_CONTENT_ANY if nothing tells. */
static enum v8_content
sniff(struct cursor *cursor)
{
	(void)cursor_fill(cursor, 1);
	if (is_json(buffered(cursor))) {
		(void)cursor_fill(cursor, JSON_SNIFF_LIMIT);
		return sign_of_json(buffered(cursor))->content;
	}

	size_t offset = 0;
	size_t line_count = 0;
	struct text line;

	while (peek_line(cursor, &offset, &line) &&
		(line_count > 0 || magic_if_binary(line) == nullptr)) {
		const enum v8_content content = content_of_line(line);

		if (content != V8_CONTENT_ANY)
			return content;
		/* Rows may have a header. */
		if (line.length > 0 && ++line_count <= 2 &&
			(starts_with_code(line) || names_code_column(line)))
			return V8_CONTENT_ROWS;
	}
	return V8_CONTENT_ANY;
}

static const char *
what_else(struct text start, enum v8_content content, enum v8_content wanted)
{
	const char *const foreign = magic_advice(start, FILE_V8, nullptr);
	struct text first_line;

	if (is_json(start))
		return sign_of_json(start)->advice;
	if (start.length == 0 || foreign != nullptr)
		return foreign != nullptr ? foreign : "is empty";
	(void)text_split(&start, '\n', &first_line);

	const char *const advice = magic_look_alike(first_line, FILE_V8);

	if (advice != nullptr)
		return advice;
	if (wanted == V8_CONTENT_LOG)
		return content == V8_CONTENT_PIN_REPORT ?
			"is a Pin report, not a V8 log; v8cat reads it on its own" :
			"is not a V8 log";
	if (wanted == V8_CONTENT_CPU_PROFILE || wanted == V8_CONTENT_HEAP_PROFILE)
		return "is not a profile of the kind of the file before it";
	if (wanted == V8_CONTENT_PIN_REPORT)
		return "is not a Pin report, as the file before it is";
	return "is no V8 log or Pin report; for rows with overhead codes, give their field with -k";
}

static bool
has_content(struct v8_inputs *inputs)
{
	struct cursor *const cursor = &inputs->cursor;
	const enum v8_content content = sniff(cursor);

	if (content != V8_CONTENT_ANY &&
		(inputs->content == V8_CONTENT_ANY || inputs->content == content)) {
		inputs->content = content;
		return true;
	}
	if (cursor->exhausted)
		cursor_check_end(cursor);
	if (cursor_failed(cursor))
		report_add(inputs->report, cursor->status, "%s: %s", input_name(cursor->input),
			cursor->problem);
	else if (cursor_left(cursor) > 0 || inputs->count > 0)
		report_add(inputs->report, STATUS_FAILED, "%s: %s", input_name(cursor->input),
			what_else(buffered(cursor), content, inputs->content));
	return false;
}

static int64_t
written_at(const char *path)
{
	struct stat info;
	const int result = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &info) : stat(path, &info);

	return result == 0 && S_ISREG(info.st_mode) ? v8_written_at(&info) : INT64_MAX;
}

struct text
v8_read_whole(struct cursor *cursor)
{
	while (!cursor->exhausted)
		(void)cursor_fill(cursor, 2 * cursor_left(cursor) + 1);
	return (struct text){ (const char *)cursor->at, cursor_left(cursor) };
}

bool
v8_inputs_next(struct v8_inputs *inputs)
{
	while (inputs->opened < max_u64(inputs->count, 1)) {
		inputs->path = inputs->count > 0 ? inputs->paths[inputs->opened] : "-";
		inputs->opened++;
		if (!cursor_open(&inputs->cursor, inputs->path, inputs->report))
			continue;
		inputs->written_at = written_at(inputs->path);
		if (inputs->content == V8_CONTENT_ROWS || has_content(inputs))
			return true;
		cursor_close(&inputs->cursor);
	}
	return false;
}
