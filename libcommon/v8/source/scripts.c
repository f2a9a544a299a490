#include "v8/source/scripts.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "os/root.h"
#include "v8/fields.h"
#include "v8/inputs.h"
#include "v8/source/url.h"

static const char map_comment[] = " sourceMappingURL=";
static const char map_suffix[] = ".map";

void
v8_scripts_init(struct v8_scripts *scripts)
{
	table_init(&scripts->warned, 0);
	table_init(&scripts->by_name, sizeof(struct v8_script *));
	table_init(&scripts->by_id, sizeof(struct v8_script *));
}

static void
free_scripts(struct v8_scripts *scripts)
{
	for (size_t i = 0; i < scripts->all.count; i++) {
		struct v8_script *const script = scripts->all.at[i];

		v8_text_free(&script->text);
		v8_source_map_free(&script->map);
		free(script->map_url);
		free(script->name);
		free(script);
	}
	scripts->all.count = 0;
	table_free(&scripts->by_name);
	table_free(&scripts->by_id);
}

void
v8_scripts_clear(struct v8_scripts *scripts)
{
	free_scripts(scripts);
	table_init(&scripts->by_name, sizeof(struct v8_script *));
	table_init(&scripts->by_id, sizeof(struct v8_script *));
}

void
v8_scripts_free(struct v8_scripts *scripts)
{
	for (size_t i = 0; i < scripts->given.count; i++)
		if (!scripts->given.at[i].is_used && scripts->wants_maps)
			report_add(scripts->report, STATUS_OK,
				"%s: is for no script that was hit; give it as -S SCRIPT=MAP",
				scripts->given.at[i].path);
	free_scripts(scripts);
	free(scripts->all.at);
	free(scripts->given.at);
	table_free(&scripts->warned);
	buffer_free(&scripts->name);
}

void
v8_scripts_give_map(struct v8_scripts *scripts, struct text script, const char *path)
{
	if (script.length == 0) {
		script = path_base(text_of(path));
		script.length -= text_ends(script, map_suffix) ? strlen(map_suffix) : 0;
	}
	vec_push(&scripts->given, (struct v8_given_source_map){ script, path, false });
}

/* It lasts until the next call. */
static struct text
name_of(struct v8_scripts *scripts, struct text url)
{
	scripts->name.length = 0;
	(void)buffer_reserve(&scripts->name, 0);
	v8_add_script_name(&scripts->name, url);
	return buffer_text(&scripts->name);
}

static struct v8_given_source_map *
given_for(const struct v8_scripts *scripts, struct text name)
{
	for (size_t i = 0; i < scripts->given.count; i++) {
		const struct text wanted = scripts->given.at[i].script;

		if (wanted.length > name.length)
			continue;

		const struct text folder = { name.bytes, name.length - wanted.length };

		if (text_equal(text_after(name, folder.length), wanted) &&
			(folder.length == 0 || text_ends(folder, "/") || text_ends(folder, "\\")))
			return &scripts->given.at[i];
	}
	return nullptr;
}

/* Where a file of the recorded system is, for free(). NULL unless it is a regular one. */
static char *
find_file(const struct v8_scripts *scripts, struct text name)
{
	if (!text_starts(name, "/"))
		return nullptr;

	char *const path = root_resolve(scripts->root, name);
	struct stat info;

	if (stat(path, &info) == 0 && S_ISREG(info.st_mode) && info.st_size > 0 &&
		info.st_size <= INT32_MAX)
		return path;
	free(path);
	return nullptr;
}

/* A source from its last such comment on, escaped or not. Empty if it has none. */
static struct text
from_map_comment(struct text source)
{
	constexpr size_t opening = sizeof("//#") - 1;
	struct text tail = text_after(source, source.length);

	for (const char *found; (found = text_find(source, map_comment)) != nullptr;) {
		const struct text before = { source.bytes, (size_t)(found - source.bytes) };

		if (text_ends(before, "//#") || text_ends(before, "//@") ||
			text_ends(before, "/*#"))
			tail = text_after(source, before.length - opening);
		source = text_after(source, before.length + strlen(map_comment));
	}
	return tail;
}

/* The URL in that comment, which only comments may follow. Empty if there is none. */
static struct text
find_map_url(struct text tail)
{
	if (tail.length == 0)
		return tail;

	struct text url = text_after(tail, strlen("//#") + strlen(map_comment));
	struct text rest = url;
	struct text line;

	if (!text_split(&rest, '\n', &line))
		return url;
	line = text_trim(line);
	(void)text_split(&line, ' ', &url);
	while (text_split(&rest, '\n', &line))
		if (text_trim(line).length > 0 && !text_starts(text_trim(line), "//"))
			return (struct text){};
	return text_has(url, '"') || text_has(url, '\'') || text_has(url, '`') ? (struct text){} :
										 url;
}

static struct v8_script *
add_script(struct v8_scripts *scripts, struct text name)
{
	struct v8_script *const script = allocate(1, sizeof(*script));

	script->name = format_string("%.*s", TEXT_FORMAT(name));
	*(struct v8_script **)table_get(&scripts->by_name, name) = script;
	return *vec_push(&scripts->all, script);
}

/* A bundler may leave a map beside a script without naming it there. */
static void
add_map_path(struct buffer *path, struct text name, struct text url)
{
	struct text plain_url = url;

	if (url.length > 0 && !text_starts(url, "data:") && text_split(&url, '?', &plain_url))
		v8_add_resolved(path, name, plain_url);
	else
		buffer_printf(path, "%.*s%s", TEXT_FORMAT(name), map_suffix);
}

/* Packages often name maps that they do not ship. */
static bool
has_map(const struct v8_scripts *scripts, struct text name, struct text url)
{
	if (!scripts->wants_maps || text_starts(url, "data:") ||
		given_for(scripts, name) != nullptr)
		return scripts->wants_maps;

	AUTO_BUFFER struct buffer path = {};

	add_map_path(&path, name, url);

	AUTO_FREE char *const found = find_file(scripts, buffer_text(&path));

	return found != nullptr;
}

static void
expect_map(struct v8_script *script, bool is_there, struct text url)
{
	script->has_tried_map = !is_there;
	if (is_there && url.length > 0)
		script->map_url = format_string("%.*s", TEXT_FORMAT(url));
}

void
v8_scripts_add(struct v8_scripts *scripts, const struct v8_dialect *dialect, uint64_t id,
	struct text url, struct text source)
{
	AUTO_BUFFER struct buffer decoded = {};

	(void)buffer_reserve(&decoded, 0);
	v8_add_text(&decoded, dialect, url, V8_TEXT_PLAIN);

	const struct text name = name_of(scripts, buffer_text(&decoded));

	decoded.length = 0;
	if (scripts->wants_maps)
		v8_add_text(&decoded, dialect, from_map_comment(source), V8_TEXT_PLAIN);

	const struct text map_url = find_map_url(buffer_text(&decoded));
	const bool is_mapped = has_map(scripts, name, map_url);

	if (!is_mapped && !scripts->wants_lines &&
		table_look_up(&scripts->by_name, name) == nullptr)
		return;

	struct v8_script *const script = add_script(scripts, name);

	*(struct v8_script **)table_get(&scripts->by_id, table_number_key(&id)) = script;
	script->is_logged = true;
	expect_map(script, is_mapped, map_url);
	decoded.length = 0;
	v8_add_text(&decoded, dialect, source, V8_TEXT_PLAIN);
	v8_text_read(&script->text, buffer_text(&decoded));
	if (!is_mapped)
		buffer_free(&script->text.units);
}

/* NULL bytes if the file cannot be read. The text lasts until the cursor is closed. */
static struct text
read_script_file(const struct v8_scripts *scripts, const char *name, struct cursor *cursor)
{
	AUTO_FREE char *const path = find_file(scripts, text_of(name));
	struct report ignored = {};
	const bool is_open = path != nullptr && cursor_open(cursor, path, &ignored);

	report_free(&ignored);
	return is_open ? v8_read_whole(cursor) : (struct text){};
}

/* V8 puts a function at a parenthesis, a parameter or a keyword. */
static bool
may_start_function(const struct v8_text *text, struct v8_place place)
{
	const struct text line = v8_text_line(text, place.line - 1);

	return (place.line == 1 && place.column == 1) ||
		(v8_text_has_boundary(text, place.line - 1, place.column - 1) &&
			place.column <= line.length &&
			strchr(" \t\r\n)]};,=.+-<>?:&|", line.bytes[place.column - 1]) == nullptr);
}

void
v8_scripts_see_function(struct v8_scripts *scripts, struct v8_place place)
{
	if (!scripts->wants_maps)
		return;

	const struct text name = name_of(scripts, place.file);
	struct v8_script *const *const known = table_look_up(&scripts->by_name, name);
	struct v8_script *const script = known != nullptr ? *known : add_script(scripts, name);

	if (known == nullptr) {
		struct cursor cursor = {};
		const struct text source = read_script_file(scripts, script->name, &cursor);
		const struct text url = source.bytes != nullptr ?
			find_map_url(from_map_comment(source)) :
			source;

		expect_map(script,
			source.bytes != nullptr ? has_map(scripts, name, url) :
						  given_for(scripts, name) != nullptr,
			url);
		if (source.bytes != nullptr && !script->has_tried_map)
			v8_text_read(&script->text, text_skip_bom(source));
		cursor_close(&cursor);
	}
	if (!script->has_tried_map && v8_text_is_known(&script->text))
		script->is_other_text |= !may_start_function(&script->text, place);
}

struct v8_script *
v8_scripts_with_id(const struct v8_scripts *scripts, uint64_t id)
{
	struct v8_script *const *const script = table_look_up(
		&scripts->by_id, table_number_key(&id));

	return script != nullptr ? *script : nullptr;
}

/* A map on disk goes with the script on disk, which may have been built again. */
static bool
has_changed_on_disk(const struct v8_scripts *scripts, const struct v8_script *script)
{
	if (!script->is_logged)
		return script->is_other_text;

	struct cursor cursor = {};
	const struct text source = read_script_file(scripts, script->name, &cursor);
	struct v8_text text = {};

	if (source.bytes != nullptr)
		v8_text_read(&text, source);

	const bool has_changed = v8_text_is_known(&text) && !v8_text_equal(&text, &script->text);

	v8_text_free(&text);
	cursor_close(&cursor);
	return has_changed;
}

/* Returns NULL, or for free() why the map is of no use. */
static char *
read_map(struct v8_script *script, struct cursor *cursor, struct text path)
{
	v8_source_map_read(&script->map, cursor, path);
	if (cursor_failed(cursor))
		return format_string(
			"byte %" PRIu64 ": %s", cursor->record_offset, cursor->problem);
	if (v8_text_is_known(&script->text) && !v8_source_map_fits(&script->map, &script->text))
		return format_string("does not fit the script that ran");
	return nullptr;
}

static void
load_map(struct v8_scripts *scripts, struct v8_script *script)
{
	const struct text name = text_of(script->name);
	const struct text url = text_of(script->map_url != nullptr ? script->map_url : "");
	struct v8_given_source_map *const given = given_for(scripts, name);
	const bool is_inline = given == nullptr && text_starts(url, "data:");
	AUTO_BUFFER struct buffer data = {};
	AUTO_BUFFER struct buffer place = {};
	struct cursor cursor = {};

	add_map_path(&place, name, url);

	AUTO_FREE char *const found = given == nullptr && !is_inline ?
		find_file(scripts, buffer_text(&place)) :
		nullptr;
	const char *const path = given != nullptr ? given->path : found;
	AUTO_FREE char *problem = nullptr;

	if (given != nullptr) {
		given->is_used = true;
		/* The user's map is for the script that ran, whatever is on disk now. */
		if (script->is_other_text)
			v8_text_free(&script->text);
	}
	if (is_inline) {
		(void)buffer_reserve(&data, 0);
		v8_add_data(&data, url);
		cursor_start(&cursor, input_of_text(script->name, buffer_text(&data)));
	} else if (path == nullptr || !cursor_open(&cursor, path, scripts->report)) {
		return;
	}
	if (given == nullptr && !(is_inline && script->is_logged) &&
		has_changed_on_disk(scripts, script))
		problem = format_string("is of another build of the script than the one that ran");
	else
		problem = read_map(script, &cursor, buffer_text(&place));

	const size_t warned = scripts->warned.count;

	if (problem == nullptr)
		script->map_number = ++scripts->map_count;
	else if (table_intern(&scripts->warned, name) != 0 && scripts->warned.count > warned)
		report_add(scripts->report, given != nullptr ? cursor.status : STATUS_OK,
			"%s: %s; the names in %s are as they ran",
			is_inline ? "the inline source map" : path, problem, script->name);
	cursor_close(&cursor);
}

const struct v8_script *
v8_scripts_mapped(struct v8_scripts *scripts, struct text url)
{
	if (!scripts->wants_maps || scripts->all.count + scripts->given.count == 0)
		return nullptr;

	const struct text name = name_of(scripts, url);
	struct v8_script *const *const known = table_look_up(&scripts->by_name, name);

	/* Before Node 16 a log has no sources. */
	if (known == nullptr && given_for(scripts, name) == nullptr)
		return nullptr;

	struct v8_script *const script = known != nullptr ? *known : add_script(scripts, name);

	if (!script->has_tried_map) {
		script->has_tried_map = true;
		load_map(scripts, script);
		free(script->map_url);
		script->map_url = nullptr;
	}
	return script->map_number != 0 ? script : nullptr;
}
