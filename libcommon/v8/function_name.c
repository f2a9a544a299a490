#include "v8/function_name.h"

#include <ctype.h>

#include "v8/fields.h"

/* The search for the end of a function's name gives up after so many spaces. */
constexpr size_t SPACES_LIMIT = 64;

/* A program can make scripts without end, so the set starts again when it has this many. */
constexpr size_t SCRIPTS_LIMIT = 1 << 16;

/* Take ":NUMBER" off the end of a text. */
static bool
take_last_number(struct text *text, uint64_t *number)
{
	const char *const colon = memrchr(text->bytes, ':', text->length);

	if (colon == nullptr ||
		!parse_decimal(text_after(*text, (size_t)(colon + 1 - text->bytes)), number))
		return false;
	text->length = (size_t)(colon - text->bytes);
	return true;
}

/* The name as logged, but without its quotes, and with its position taken off into *line. */
static struct text
without_position(const struct v8_dialect *dialect, struct text name, uint64_t *line)
{
	uint64_t number;

	if (dialect->quoting == V8_QUOTED && text_starts(name, "\"")) {
		name = text_after(name, 1);
		name.length -= text_ends(name, "\"");
	}
	*line = NUMBER_UNKNOWN;
	for (int i = 0; i < 2 && take_last_number(&name, &number); i++)
		*line = number;
	return name;
}

bool
v8_is_nameless(const struct v8_dialect *dialect, const struct v8_creation *creation)
{
	uint64_t line;
	const struct text name = without_position(dialect, creation->name, &line);

	return name.length == 0 || text_starts(name, " ");
}

/* Old versions log a script's own code under the script's bare name. */
static bool
is_bare_script(const struct v8_creation *creation, uint64_t line)
{
	return line == NUMBER_UNKNOWN && text_is(creation->type, "Script");
}

void
v8_note_script(
	struct table *scripts, const struct v8_dialect *dialect, const struct v8_creation *creation)
{
	uint64_t line;
	const struct text name = without_position(dialect, creation->name, &line);

	if (scripts->count >= SCRIPTS_LIMIT) {
		table_free(scripts);
		table_init(scripts, 0);
	}
	if (is_bare_script(creation, line))
		(void)table_intern(scripts, name);
	else if (text_starts(name, " ") && line != NUMBER_UNKNOWN &&
		(line == 1 || text_is(creation->type, "Script")))
		(void)table_intern(scripts, text_after(name, 1));
}

/* A path, a drive letter, a URL's scheme such as node:, or one of V8's own scripts. */
static bool
looks_like_script(struct text text)
{
	size_t letters = 0;

	while (letters < text.length && isalpha((uint8_t)text.bytes[letters]))
		letters++;
	return text_starts(text, "/") || text_starts(text, "native ") ||
		(letters > 0 && text_starts(text_after(text, letters), ":"));
}

/* Before the longest script that is known, or else the first likely one, or else the last space. */
static const char *
find_parting_space(const struct table *scripts, struct text name)
{
	const char *likely_space = text_starts(name, " ") ? name.bytes : nullptr;
	struct text rest = name;
	struct text word;

	for (size_t i = 0;
		i < SPACES_LIMIT && text_split(&rest, ' ', &word) && rest.bytes != nullptr; i++) {
		if (rest.length > 0 && table_look_up(scripts, rest) != nullptr)
			return rest.bytes - 1;
		if (likely_space == nullptr && looks_like_script(rest))
			likely_space = rest.bytes - 1;
	}
	return likely_space != nullptr ? likely_space : memrchr(name.bytes, ' ', name.length);
}

static void
add_part(struct buffer *text, const struct v8_dialect *dialect, struct text part, bool is_raw)
{
	if (is_raw || dialect->quoting == V8_QUOTED)
		buffer_add(text, part);
	else
		v8_add_text(text, dialect, part, V8_TEXT_PLAIN);
}

struct v8_function_name
v8_add_function_name(struct buffer *text, const struct table *scripts,
	const struct v8_dialect *dialect, const struct v8_creation *creation)
{
	const size_t start = text->length;
	struct v8_function_name parts = {};
	const struct text name = without_position(dialect, creation->name, &parts.line);
	const char *const space = parts.line != NUMBER_UNKNOWN ? find_parting_space(scripts, name) :
								 nullptr;

	if (space == nullptr) {
		v8_add_text(text, dialect, creation->name, V8_TEXT_PLAIN);
		parts.function_length = parts.script_length = text->length - start;
		parts.has_script = is_bare_script(creation, parts.line);
		parts.line = NUMBER_UNKNOWN;
		return parts;
	}

	const struct text function = { name.bytes, (size_t)(space - name.bytes) };
	struct text position = text_after(
		creation->name, (size_t)(name.bytes + name.length - creation->name.bytes));

	add_part(text, dialect, function, v8_is_since(dialect, V8_RAW_FUNCTION_NAMES));
	parts.function_length = text->length - start;
	parts.has_script = true;
	parts.script_offset = parts.function_length + 1;
	add_part(text, dialect, text_after(name, function.length), false);
	parts.script_length = text->length - start - parts.script_offset;
	position.length -= text_ends(position, "\"");
	buffer_add(text, position);
	if (!take_last_number(&position, &parts.column) || position.length == 0)
		parts.column = NUMBER_UNKNOWN;
	return parts;
}
