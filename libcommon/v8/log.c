#include "v8/log.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/memory.h"
#include "v8/expand.h"
#include "v8/fields.h"

constexpr size_t NAME_LINES_LIMIT = 64;
constexpr size_t VERSION_RECORD_LIMIT = 64;

/* Apply a record. Returns false if it is damaged. */
typedef bool record_handler(struct v8_log *, struct v8_record *);

struct v8_log *
v8_log_open(const struct v8_options *options, struct report *report)
{
	struct v8_log *const log = allocate(1, sizeof(*log));

	log->lines.report = report;
	log->wants_sources = options->wants_sources;
	v8_locations_init(&log->locations);
	v8_binaries_init(&log->binaries, options->root, report);
	log->isolate.libraries = (struct v8_libraries){ .locations = &log->locations,
		.binaries = &log->binaries,
		.wants_symbols = options->wants_symbols,
		.keeps_mangled = options->keeps_mangled };
	v8_wasm_init(&log->wasm);
	log->sources = (struct v8_scripts){ .root = options->root,
		.wants_maps = options->wants_source_maps,
		.wants_lines = options->wants_lines,
		.report = report };
	v8_scripts_init(&log->sources);
	log->binaries.sources = log->isolate.sources = &log->sources;
	log->isolate.wasm = &log->wasm;
	log->isolate.wants_positions = options->wants_inlining || options->wants_lines;
	v8_isolate_init(&log->isolate);
	return log;
}

void
v8_log_close(struct v8_log *log)
{
	v8_isolate_free(&log->isolate);
	v8_expander_close(log->expander);
	v8_expander_close(log->old_expander);
	v8_scripts_free(&log->sources);
	v8_binaries_free(&log->binaries, log->tick_count);
	v8_locations_free(&log->locations);
	v8_wasm_free(&log->wasm);
	buffer_free(&log->path);
	free(log);
}

/* Addresses of one isolate mean nothing in another. */
static void
start_isolate(struct v8_log *log)
{
	v8_isolate_free(&log->isolate);
	v8_isolate_init(&log->isolate);
	v8_expander_close(log->old_expander);
	log->old_expander = log->expander;
	log->expander = nullptr;
	log->has_begun = log->may_continue = false;
	log->generation++;
}

void
v8_log_begin(struct v8_log *log, const struct v8_inputs *inputs)
{
	start_isolate(log);
	log->binaries.log_time = inputs->written_at;
	lines_open(&log->lines, &inputs->cursor, log->lines.report);
	log->lines.long_prefix = log->wants_sources || log->sources.wants_maps ||
			log->sources.wants_lines ?
		"" :
		"code-";
}

void
v8_log_end(struct v8_log *log)
{
	lines_close(&log->lines);
}

void
v8_log_reject(struct v8_log *log)
{
	lines_reject(&log->lines, "a damaged record");
}

/* Logs may have been joined with cat. */
static bool
read_version(struct v8_log *log, struct v8_record *record)
{
	struct v8_dialect dialect = {};

	if (!v8_dialect_set_version(&dialect, record->fields))
		return false;
	if (log->lines.number > 1)
		start_isolate(log);
	log->isolate.dialect = dialect;
	return true;
}

static bool
read_library(struct v8_log *log, struct v8_record *record)
{
	struct v8_dialect *const dialect = &log->isolate.dialect;
	struct text rest = record->fields;
	struct text path;
	struct range range;
	uint64_t slide = 0;

	/* Libraries are logged before the profiler begins, so this is another log. */
	if (log->has_begun)
		start_isolate(log);
	v8_dialect_see_text(dialect, rest);
	if (!v8_take_text(dialect, &rest, &path) || !v8_take_address(&rest, &range.from) ||
		!v8_take_address(&rest, &range.to) ||
		(rest.bytes != nullptr && !v8_take_number_or_none(&rest, &slide)))
		return false;
	log->path.length = 0;
	v8_add_text(&log->path, dialect, path, V8_TEXT_UTF8);
	/* Old builds for 64-bit Windows log only the low 32 bits of a range. */
	if (dialect->quoting == V8_QUOTED && text_has(path, '\\') && range.from <= UINT32_MAX &&
		range.to <= UINT32_MAX) {
		log->isolate.libraries.has_short_ranges = true;
		range.to += range.to < range.from ? UINT64_C(1) << 32 : 0;
	}
	if (range.from > range.to)
		return false;
	log->library = (struct sym_mapping){
		.start = range.from, .end = range.to, .name = buffer_text(&log->path)
	};
	record->library = &log->library;
	/*
	 * Code that Node has moved to large pages has no path, and lies in the program's range too.
	 */
	return range.from == range.to || log->path.length == 0 ||
		v8_libraries_add(&log->isolate.libraries, log->library.name, range,
			slide != NUMBER_NONE ? slide : 0, dialect->quoting != V8_QUOTED);
}

static bool
read_profiler(struct v8_log *log, struct v8_record *record)
{
	v8_dialect_see_text(&log->isolate.dialect, record->fields);
	log->isolate.dialect.is_from_2008 |= text_is(record->fields, "\"begin\"");
	log->has_begun |= text_find(record->fields, "begin") != nullptr;
	return true;
}

static bool
read_alias(struct v8_log *log, struct v8_record *record)
{
	if (log->expander == nullptr)
		log->expander = v8_expander_open();
	return v8_expander_alias(log->expander, record->fields);
}

/*
 * The lines of a name can look like anything. But if its last is a whole record of a later time,
 * the first was cut short, and all between are records too.
 */
static bool
ends_in_later_record(struct v8_dialect *dialect, struct text lines, uint64_t time)
{
	static const char kind[] = "\ncode-creation,";
	const char *const newline = memrchr(lines.bytes, '\n', lines.length);
	const struct text last = text_after(lines, (size_t)(newline - lines.bytes));
	struct v8_creation other;

	return text_starts(last, kind) &&
		v8_parse_creation(dialect, text_after(last, strlen(kind)), &other) ==
		V8_CREATION_WHOLE &&
		other.time >= time;
}

static bool
read_rest_of_name(struct v8_log *log, struct v8_record *record, struct v8_creation *creation)
{
	struct v8_dialect *const dialect = &log->isolate.dialect;
	struct text lines;

	for (size_t i = 0; i < NAME_LINES_LIMIT && lines_extend(&log->lines, &lines); i++) {
		record->fields = lines;
		if (!text_split(&record->fields, ',', &record->kind) ||
			v8_parse_creation(dialect, record->fields, creation) != V8_CREATION_WHOLE)
			continue;
		if (!ends_in_later_record(dialect, lines, creation->time))
			return true;
		break;
	}
	lines_retract(&log->lines);
	return false;
}

static bool
read_creation(struct v8_log *log, struct v8_record *record)
{
	struct v8_creation creation;
	const enum v8_creation_result result = v8_parse_creation(
		&log->isolate.dialect, record->fields, &creation);

	if (result == V8_CREATION_DAMAGED || log->lines.is_shortened ||
		(result == V8_CREATION_OPEN &&
			(log->expander != nullptr || !read_rest_of_name(log, record, &creation))))
		return false;
	record->code = v8_isolate_add_code(&log->isolate, &creation);
	return true;
}

/* Records of one or two addresses, for code and for the function objects of 2010. */
static bool
read_change(struct v8_log *log, struct v8_record *record)
{
	struct v8_isolate *const isolate = &log->isolate;
	const bool is_code = text_starts(record->kind, "code-");
	const bool is_move = text_ends(record->kind, "-move");
	struct text rest = record->fields;
	uint64_t first;
	uint64_t second = NUMBER_NONE;

	if (!v8_take_address(&rest, &first) ||
		(!text_ends(record->kind, "-delete") && !v8_take_address(&rest, &second)) ||
		rest.bytes != nullptr)
		return false;
	if (is_code && is_move)
		v8_codemap_move(&isolate->code, first, second);
	else if (is_code)
		v8_codemap_delete(&isolate->code, first);
	else if (is_move)
		v8_isolate_move_function(isolate, first, second);
	else
		v8_isolate_set_function(isolate, first, second);
	return true;
}

static bool
read_allocation(struct v8_log *log, struct v8_record *record)
{
	static const char code_range[] = "CodeRange,";
	struct text rest = record->fields;

	if (!text_starts(rest, code_range))
		return true;
	rest = text_after(rest, strlen(code_range));
	return v8_take_address(&rest, &log->isolate.code_range);
}

static bool
read_positions(struct v8_log *log, struct v8_record *record)
{
	return !log->isolate.wants_positions ||
		v8_isolate_add_positions(&log->isolate, record->fields);
}

static bool
read_shared_move(struct v8_log *log, struct v8_record *record)
{
	struct text rest = record->fields;
	uint64_t from;
	uint64_t to;

	if (!v8_take_address(&rest, &from) || !v8_take_address(&rest, &to))
		return false;
	v8_functions_move(&log->isolate.shared, from, to);
	return true;
}

static bool
read_source(struct v8_log *log, struct v8_record *record)
{
	struct v8_isolate *const isolate = &log->isolate;
	struct text rest = record->fields;
	struct text url;
	uint64_t id;

	if (!v8_take_number(&rest, &id) || !v8_take_text(&isolate->dialect, &rest, &url) ||
		rest.bytes == nullptr)
		return false;
	if (url.length > 0)
		(void)table_intern(&isolate->scripts, url);
	if (!log->lines.is_shortened)
		v8_scripts_add(&log->sources, &isolate->dialect, id, url, rest);
	return true;
}

static const struct {
	struct text kind;
	record_handler *read;
	bool moves_code;
} handlers[] = {
	{ TEXT_LITERAL("code-creation"), read_creation, true },
	{ TEXT_LITERAL("code-source-info"), read_positions, true },
	{ TEXT_LITERAL("sfi-move"), read_shared_move, false },
	{ TEXT_LITERAL("script-source"), read_source, false },
	{ TEXT_LITERAL("code-move"), read_change, true },
	{ TEXT_LITERAL("code-delete"), read_change, true },
	{ TEXT_LITERAL("function-creation"), read_change, true },
	{ TEXT_LITERAL("function-move"), read_change, true },
	{ TEXT_LITERAL("function-delete"), read_change, true },
	{ TEXT_LITERAL("shared-library"), read_library, true },
	{ TEXT_LITERAL("new"), read_allocation, false },
	{ TEXT_LITERAL("v8-version"), read_version, false },
	{ TEXT_LITERAL("profiler"), read_profiler, false },
	{ TEXT_LITERAL("alias"), read_alias, false },
};

/* Any word will do for a kind, since a newer V8 may have more of them. */
static bool
is_kind(struct text kind)
{
	for (size_t i = 0; i < kind.length; i++)
		if (!isalnum((uint8_t)kind.bytes[i]) && kind.bytes[i] != '-' &&
			kind.bytes[i] != '_')
			return false;
	return kind.length > 0 && isalpha((uint8_t)kind.bytes[0]);
}

static bool
apply(struct v8_log *log, struct v8_record *record)
{
	for (size_t i = 0; i < countof(handlers); i++) {
		if (text_equal(record->kind, handlers[i].kind)) {
			log->isolate.changes += handlers[i].moves_code;
			return handlers[i].read(log, record);
		}
	}
	return is_kind(record->kind);
}

static bool
next_plain_line(struct v8_log *log, struct text *line)
{
	while (log->expander == nullptr || !v8_expander_next(log->expander, line)) {
		if (!lines_next(&log->lines, line))
			return false;

		const enum v8_expansion expansion = log->expander != nullptr ?
			v8_expander_add(log->expander, *line) :
			V8_LINE_PLAIN;

		if (expansion == V8_LINE_PLAIN)
			break;
		if (expansion == V8_LINE_DAMAGED)
			v8_log_reject(log);
	}
	return true;
}

/* Records other than code-creation can hold a name as it is, and so go on for more lines. */
static bool
may_hold_newline(const struct v8_log *log, const struct v8_record *record)
{
	if (log->isolate.dialect.quoting == V8_QUOTED)
		return record->code == nullptr && text_has(record->fields, '"');
	return text_is(record->kind, "code-disable-optimization");
}

/*
 * A log that was joined to a cut one starts in the middle of a line. Returns the rest from there.
 */
static struct text
skip_cut_record(struct v8_log *log, struct text line)
{
	const size_t tail = (size_t)min_u64(line.length, VERSION_RECORD_LIMIT);
	const char *const found = text_ends(line, ",0") || text_ends(line, ",1") ?
		text_find(text_after(line, line.length - tail), "v8-version,") :
		nullptr;

	if (likely(found == nullptr || found == line.bytes))
		return line;
	v8_log_reject(log);
	return text_after(line, (size_t)(found - line.bytes));
}

bool
v8_log_next(struct v8_log *log, struct v8_record *record)
{
	static const char tick[] = "tick,";
	struct text line;

	while (next_plain_line(log, &line)) {
		line = skip_cut_record(log, line);
		*record = (struct v8_record){ .fields = line };
		if (likely(text_starts(line, tick))) {
			record->kind = (struct text){ line.bytes, strlen(tick) - 1 };
			record->fields = text_after(line, strlen(tick));
			log->may_continue = false;
			return true;
		}
		(void)text_split(&record->fields, ',', &record->kind);
		if (record->fields.bytes == nullptr)
			record->fields = text_after(line, line.length);
		if (apply(log, record)) {
			log->may_continue = may_hold_newline(log, record);
			return true;
		}
		if (text_trim(line).length > 0 && (!log->may_continue || is_kind(record->kind)))
			v8_log_reject(log);
	}
	return false;
}

void
v8_log_read_source(struct v8_log *log)
{
	static const char kind[] = "script-source,";
	struct line_reader *const lines = &log->lines;
	const size_t wanted = lines->length + strlen(kind);
	struct v8_record record;

	if (log->sources.wants_maps && cursor_fill(&lines->cursor, wanted) >= wanted &&
		memcmp(lines->cursor.at + lines->length, kind, strlen(kind)) == 0 &&
		lines_next(lines, &record.fields)) {
		record.fields = text_after(record.fields, strlen(kind));
		if (!read_source(log, &record))
			v8_log_reject(log);
	}
}
