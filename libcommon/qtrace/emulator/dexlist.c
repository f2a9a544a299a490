/* qtrace.dexlist: the names of Dalvik methods, as Android's dexlist prints them. */
#include <limits.h>
#include <stdlib.h>

#include "base/arena.h"
#include "base/memory.h"
#include "base/table.h"
#include "magic/magic.h"
#include "qtrace/emulator/stream.h"

constexpr size_t LINE_LIMIT = 1 << 20;

/* The fields of a method's line. The source file, which may hold spaces, and a line follow. */
enum { OFFSET, LENGTH, CLASS, METHOD, SIGNATURE, FIELD_COUNT };

/* Files are numbered from 1. */
struct place {
	uint64_t file;
	uint64_t offset;
};

struct qt_dexlist {
	struct table files; /* the first whose path ends in this way, for each way */
	struct table names; /* by place */
	uint64_t file_count;
	struct arena arena;
	struct buffer scratch;
};

/* A path on the host ends with the path on the device, which is known without its first slash. */
static void
add_file(struct qt_dexlist *list, struct text path)
{
	struct text directory;

	list->file_count++;
	do {
		uint64_t *const file = table_get(&list->files, path);

		if (*file == 0)
			*file = list->file_count;
	} while (text_has(path, '/') && text_split(&path, '/', &directory));
}

/* Returns false if the line is not a method's. */
static bool
add_method(struct qt_dexlist *list, struct text line)
{
	struct text fields[FIELD_COUNT];
	struct place place = { .file = list->file_count };

	for (size_t i = 0; i < FIELD_COUNT; i++)
		if (!text_split(&line, ' ', &fields[i]) || fields[i].length == 0)
			return false;
	if (place.file == 0 || !text_has(line, ' ') || !text_starts(fields[SIGNATURE], "(") ||
		!parse_address(fields[OFFSET], &place.offset))
		return false;

	struct text *const name = table_get(
		&list->names, (struct text){ (const char *)&place, sizeof(place) });

	list->scratch.length = 0;
	buffer_add(&list->scratch, fields[CLASS]);
	buffer_add_byte(&list->scratch, '.');
	buffer_add(&list->scratch, fields[METHOD]);
	buffer_add(&list->scratch, fields[SIGNATURE]);
	if (name->bytes == nullptr)
		*name = arena_copy(&list->arena, buffer_text(&list->scratch));
	return true;
}

/* Returns false at the end, or on a failure. */
static bool
take_line(struct cursor *cursor, struct text *line)
{
	cursor_mark(cursor);

	const size_t end = cursor_find_line_end(cursor, 0, LINE_LIMIT);

	if (end == 0 && cursor_left(cursor) >= LINE_LIMIT)
		cursor_fail(cursor, "a line is longer than 1 MB");
	if (end == 0)
		cursor_check_end(cursor);
	*line = (struct text){ (const char *)cursor->at, end > 0 ? end - 1 : cursor_left(cursor) };
	cursor->at += line->length + (end > 0);
	return !cursor_failed(cursor) && (end > 0 || line->length > 0);
}

/* Returns false after reporting damage. */
static bool
read_lines(struct qt_dexlist *list, struct cursor *cursor, struct report *report)
{
	bool is_sound = true;
	struct text line;

	for (size_t number = 1; take_line(cursor, &line); number++) {
		line = text_trim(text_skip_bom(line));
		if (text_starts(line, "#") && line.length <= PATH_MAX) {
			add_file(list, text_trim(text_after(line, 1)));
		} else if (line.length > 0 && !add_method(list, line) && is_sound) {
			report_add(report, STATUS_DAMAGED,
				"%s: line %zu: neither a #PATH nor a method that follows one",
				input_name(cursor->input), number);
			is_sound = false;
		}
	}
	if (cursor_failed(cursor))
		cursor_report(cursor, report, "later methods have no names");
	return is_sound && !cursor_failed(cursor);
}

static bool
check_kind(struct cursor *cursor, struct report *report)
{
	const size_t known = cursor_fill(cursor, SLACK);
	const char *const advice = magic_if_binary(
		(struct text){ (const char *)cursor->at, known });

	if (advice != nullptr)
		report_add(report, STATUS_FAILED, "%s: %s", input_name(cursor->input), advice);
	return advice == nullptr;
}

struct qt_dexlist *
qt_dexlist_open(struct qt_trace *trace)
{
	struct cursor cursor;

	if (!qt_stream_open(trace, QT_STREAM_DEXLIST, &cursor))
		return nullptr;
	if (!check_kind(&cursor, trace->report)) {
		cursor_close(&cursor);
		return nullptr;
	}

	struct qt_dexlist *const list = allocate(1, sizeof(*list));

	table_init(&list->files, sizeof(uint64_t));
	table_init(&list->names, sizeof(struct text));
	trace->read_states[QT_STREAM_DEXLIST].is_damaged = !read_lines(
		list, &cursor, trace->report);
	trace->read_states[QT_STREAM_DEXLIST].records = list->names.count;
	cursor_close(&cursor);
	return list;
}

void
qt_dexlist_close(struct qt_dexlist *list)
{
	if (list == nullptr)
		return;
	table_free(&list->files);
	table_free(&list->names);
	arena_free(&list->arena);
	buffer_free(&list->scratch);
	free(list);
}

/* The VM maps /system/app/A.apk as /data/dalvik-cache/system@app@A.apk@classes.dex. */
static struct text
listed_path(struct text mapped, struct buffer *scratch)
{
	static const char suffix[] = "@classes.dex";
	const struct text base = path_base(mapped);

	if (!text_ends(base, suffix))
		return text_after(mapped, text_starts(mapped, "/"));
	scratch->length = 0;
	for (size_t i = 0; i < base.length - strlen(suffix); i++)
		buffer_add_byte(scratch, (char)(base.bytes[i] == '@' ? '/' : base.bytes[i]));
	return buffer_text(scratch);
}

struct text
qt_dexlist_find(struct qt_dexlist *list, struct text mapped_path, uint64_t file_offset)
{
	const struct text path = listed_path(mapped_path, &list->scratch);
	const uint64_t *const file = path.length > 0 ? table_look_up(&list->files, path) : nullptr;
	const struct place place = { file != nullptr ? *file : 0, file_offset };
	const struct text *const name = table_look_up(
		&list->names, (struct text){ (const char *)&place, sizeof(place) });

	return name != nullptr ? *name : (struct text){};
}
