/* yajl parses a piece of the input at a time into a queue of tokens, which the caller takes. */
#include "io/json.h"

#include <yajl/yajl_parse.h>

#include "base/decimal.h"
#include "base/number.h"
#include "base/vec.h"

constexpr size_t PIECE_SIZE = 16 << 10;

/* So many digits cannot overflow. */
constexpr ptrdiff_t SHORT_DIGITS = 18;

struct token {
	enum json_type type;
	uint32_t start, length; /* among the texts */
	uint64_t end;           /* in the input */
};

struct json {
	struct cursor *cursor;
	yajl_handle parser;
	VEC(struct token) tokens;
	size_t taken;
	struct buffer texts;

	uint64_t piece_offset;
	size_t depth;
	bool is_after_comma; /* the parser has had a number and a comma, and nothing since */
	bool has_ended;

	/* A failure of the parser waits until the tokens before it have been taken. */
	char *problem;
	uint64_t problem_offset;
};

static int
add_token(struct json *json, enum json_type type, const void *bytes, size_t length)
{
	vec_push(&json->tokens,
		(struct token){ type, (uint32_t)json->texts.length, (uint32_t)length,
			json->piece_offset + yajl_get_bytes_consumed(json->parser) });
	buffer_add(&json->texts, (struct text){ bytes, length });
	return true;
}

static int
on_null(void *json)
{
	return add_token(json, JSON_NULL, nullptr, 0);
}

static int
on_boolean(void *json, int)
{
	return add_token(json, JSON_BOOLEAN, nullptr, 0);
}

static int
on_number(void *json, const char *digits, size_t length)
{
	return add_token(json, JSON_NUMBER, digits, length);
}

static int
on_string(void *json, const unsigned char *bytes, size_t length)
{
	return add_token(json, JSON_STRING, bytes, length);
}

static int
on_key(void *json, const unsigned char *bytes, size_t length)
{
	return add_token(json, JSON_KEY, bytes, length);
}

static int
descend(struct json *json, enum json_type type)
{
	return ++json->depth <= JSON_DEPTH_LIMIT && add_token(json, type, nullptr, 0);
}

static int
on_object(void *json)
{
	return descend(json, JSON_OBJECT);
}

static int
on_array(void *json)
{
	return descend(json, JSON_ARRAY);
}

static int
on_end(void *json)
{
	((struct json *)json)->depth--;
	return add_token(json, JSON_END, nullptr, 0);
}

static uint64_t
position(const struct cursor *cursor)
{
	return cursor->window_offset + (uint64_t)(cursor->at - cursor->window);
}

struct json *
json_open(struct cursor *cursor)
{
	static const yajl_callbacks callbacks = { on_null, on_boolean, nullptr, nullptr, on_number,
		on_string, on_object, on_key, on_end, on_array, on_end };
	struct json *const json = allocate(1, sizeof(*json));
	const size_t left = cursor_fill(cursor, 3);

	cursor->at = (const uint8_t *)text_skip_bom((struct text){ (const char *)cursor->at, left })
			     .bytes;
	json->cursor = cursor;
	json->parser = yajl_alloc(&callbacks, nullptr, json);
	if (json->parser == nullptr)
		out_of_memory();
	/* Bytes that are no UTF-8 are kept, and rows show them as escapes. */
	(void)yajl_config(json->parser, yajl_dont_validate_strings, 1);
	(void)buffer_reserve(&json->texts, 0);
	return json;
}

void
json_close(struct json *json)
{
	if (json == nullptr)
		return;
	yajl_free(json->parser);
	free(json->tokens.at);
	buffer_free(&json->texts);
	free(json->problem);
	free(json);
}

static void
stop(struct json *json, uint64_t offset, char *problem)
{
	json->has_ended = true;
	json->problem = problem;
	json->problem_offset = offset;
}

static char *
parser_problem(const struct json *json)
{
	if (json->depth > JSON_DEPTH_LIMIT)
		return format_string("JSON is nested more than %zu deep", JSON_DEPTH_LIMIT);

	/* As in "lexical error: invalid char in json text.\n". */
	unsigned char *const message = yajl_get_error(json->parser, false, nullptr, 0);
	const char *const colon = strchrnul((const char *)message, ':');
	char *const problem = format_string("bad JSON%.*s", (int)strcspn(colon, ".\n"), colon);

	yajl_free_error(json->parser, message);
	return problem;
}

static bool
is_space(uint8_t byte)
{
	return byte == '\n' || is_blank((char)byte);
}

static bool
ends_in_number_and_comma(const struct json *json, const uint8_t *piece, size_t length)
{
	if (json->tokens.count == 0 || piece[length - 1] != ',')
		return false;

	const struct token *const last = &json->tokens.at[json->tokens.count - 1];

	for (length--; length > 0 && is_space(piece[length - 1]);)
		length--;
	return last->type == JSON_NUMBER && last->end == json->piece_offset + length;
}

/* A piece ends after a comma where it can, so that json_integers can take over from there. */
static void
parse_piece(struct json *json, size_t size)
{
	struct cursor *const cursor = json->cursor;
	size_t length = (size_t)min_u64(cursor_fill(cursor, size), size);
	const uint8_t *const comma = memrchr(cursor->at + length / 2, ',', length - length / 2);

	json->piece_offset = position(cursor);
	json->is_after_comma = false;
	if (length == 0) {
		json->has_ended = true;
		/* Within brackets, a last number may have been cut. */
		if (json->depth > 0 || yajl_complete_parse(json->parser) != yajl_status_ok)
			stop(json, json->piece_offset, format_string("file ends inside the JSON"));
		return;
	}
	if (comma != nullptr)
		length = (size_t)(comma + 1 - cursor->at);
	if (yajl_parse(json->parser, cursor->at, length) != yajl_status_ok)
		stop(json, json->piece_offset + yajl_get_bytes_consumed(json->parser),
			parser_problem(json));
	else
		json->is_after_comma = ends_in_number_and_comma(json, cursor->at, length);
	cursor->at += length;
}

static void
refill(struct json *json)
{
	struct cursor *const cursor = json->cursor;
	const uint64_t start = position(cursor);
	const uint64_t limit = (uint64_t)JSON_STRING_LIMIT_MIB << 20;

	json->tokens.count = json->taken = json->texts.length = 0;
	/* yajl scans an unfinished string again with each piece, so the pieces grow with it. */
	while (json->tokens.count == 0 && !json->has_ended) {
		const uint64_t pending = position(cursor) - start;

		if (pending > limit)
			stop(json, start,
				format_string("a JSON value is longer than %d MiB",
					JSON_STRING_LIMIT_MIB));
		else
			parse_piece(json, (size_t)max_u64(PIECE_SIZE, pending / 2));
	}
	if (json->tokens.count > 0 || cursor_failed(cursor))
		return;
	cursor->record_offset = json->problem != nullptr ? json->problem_offset : position(cursor);
	if (cursor->exhausted && cursor_left(cursor) == 0)
		cursor_check_end(cursor);
	if (json->problem != nullptr)
		cursor_fail(cursor, "%s", json->problem);
}

enum json_type
json_peek(struct json *json)
{
	if (unlikely(json->taken == json->tokens.count) && !cursor_failed(json->cursor))
		refill(json);
	if (unlikely(cursor_failed(json->cursor) || json->taken == json->tokens.count))
		return JSON_NOTHING;
	json->cursor->record_offset = json->tokens.at[json->taken].end;
	return json->tokens.at[json->taken].type;
}

static struct text
take(struct json *json, enum json_type type)
{
	static const char *const names[] = { [JSON_OBJECT] = "an object",
		[JSON_ARRAY] = "an array",
		[JSON_STRING] = "a string",
		[JSON_NUMBER] = "a number",
		[JSON_KEY] = "a key" };

	if (unlikely(json_peek(json) != type)) {
		cursor_fail(json->cursor, "%s was expected", names[type]);
		return (struct text){ json->texts.bytes, 0 };
	}

	const struct token *const token = &json->tokens.at[json->taken++];

	return (struct text){ json->texts.bytes + token->start, token->length };
}

void
json_enter(struct json *json, enum json_type type)
{
	(void)take(json, type);
}

bool
json_next_item(struct json *json)
{
	const enum json_type type = json_peek(json);

	json->taken += type == JSON_END;
	return type != JSON_END && type != JSON_NOTHING;
}

bool
json_next_key(struct json *json, struct text *key)
{
	if (!json_next_item(json))
		return false;
	*key = take(json, JSON_KEY);
	return !cursor_failed(json->cursor);
}

struct text
json_string(struct json *json)
{
	return take(json, JSON_STRING);
}

struct text
json_number(struct json *json)
{
	return take(json, JSON_NUMBER);
}

int64_t
json_integer(struct json *json)
{
	const struct text digits = json_number(json);
	uint64_t plain;
	struct decimal number;

	if (likely(parse_decimal(digits, &plain) && plain <= INT64_MAX))
		return (int64_t)plain;
	if (decimal_parse(digits, &number)) {
		number = decimal_round(number, 0);
		if (int128_abs(number.digits) <= INT64_MAX)
			return (int64_t)number.digits;
	}
	cursor_fail(json->cursor, "a number is too large");
	return 0;
}

/* Plain integers that a comma follows leave the parser's state as it is, so they go around it. */
static size_t
scan_integers(struct cursor *cursor, int64_t values[], size_t room)
{
	const size_t left = cursor_fill(cursor, PIECE_SIZE);
	const uint8_t *const last_comma = memrchr(cursor->at, ',', left);
	const uint8_t *next = cursor->at;
	size_t count = 0;

	while (last_comma != nullptr && next < last_comma && count < room) {
		const uint8_t *at = next;
		uint64_t value = 0;

		while (unlikely(*at <= ' ') && is_space(*at))
			at++;

		const bool is_negative = *at == '-';
		const uint8_t *const first = at += is_negative;

		for (unsigned digit; (digit = *at - (unsigned)'0') < 10; at++)
			value = value * 10 + digit;
		if (unlikely(at == first || at - first > SHORT_DIGITS))
			break;
		while (unlikely(*at != ',') && is_space(*at))
			at++;
		if (unlikely(*at != ','))
			break;
		values[count++] = is_negative ? -(int64_t)value : (int64_t)value;
		next = at + 1;
	}
	cursor->at = next;
	return count;
}

size_t
json_integers(struct json *json, int64_t values[], size_t room)
{
	size_t count = 0;

	if (json->taken == json->tokens.count && json->is_after_comma &&
		!cursor_failed(json->cursor)) {
		count = scan_integers(json->cursor, values, room);
		cursor_mark(json->cursor);
	}
	if (count > 0 || !json_next_item(json))
		return count;
	do {
		values[count] = json_integer(json);
		count += !cursor_failed(json->cursor);
	} while (
		count < room && json->taken < json->tokens.count && json_peek(json) == JSON_NUMBER);
	return count;
}

void
json_skip(struct json *json)
{
	size_t depth = 0;

	do {
		const enum json_type type = json_peek(json);

		if (type == JSON_NOTHING || (type == JSON_END && depth == 0))
			return;
		json->taken++;
		depth += type == JSON_OBJECT || type == JSON_ARRAY;
		depth -= type == JSON_END;
	} while (depth > 0);
}

void
json_finish(struct json *json)
{
	if (json_peek(json) != JSON_NOTHING)
		cursor_fail(json->cursor, "more follows the JSON");
}
