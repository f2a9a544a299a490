#include "v8/creation.h"

#include <ctype.h>

#include "v8/fields.h"

constexpr size_t MARKER_LIMIT = 8;

static const char *const function_types[] = { "JS", "LazyCompile", "Function", "Script", "Eval" };

static bool
is_function_type(struct text type)
{
	for (size_t i = 0; i < countof(function_types); i++)
		if (text_is(type, function_types[i]))
			return true;
	return false;
}

/* Take the last field off a text. */
static bool
take_last(struct text *rest, struct text *field)
{
	const char *const comma = memrchr(rest->bytes, ',', rest->length);

	if (comma == nullptr)
		return false;
	*field = text_after(*rest, (size_t)(comma + 1 - rest->bytes));
	rest->length = (size_t)(comma - rest->bytes);
	return true;
}

/* A name may hold anything, so the function's address and its marker are taken from the right. */
static bool
take_tail(struct v8_creation *creation)
{
	struct text name = creation->name;
	struct text marker;
	struct text function;

	if (!take_last(&name, &marker) || marker.length > MARKER_LIMIT || text_has(marker, '"') ||
		text_has(marker, '\n') ||
		(marker.length > 0 && isdigit((uint8_t)marker.bytes[0])) ||
		!take_last(&name, &function) || !has_hex_prefix(function) ||
		!v8_parse_address(function, &creation->function))
		return false;
	creation->name = name;
	creation->marker = marker;
	return true;
}

/* The kind and the time came between the type and the address, one after the other. */
static bool
take_head(struct text *rest, struct v8_creation *creation)
{
	*creation = (struct v8_creation){ .kind = NUMBER_NONE,
		.time = NUMBER_UNKNOWN,
		.function = NUMBER_NONE,
		.marker = text_of("") };
	return text_split(rest, ',', &creation->type) && creation->type.length > 0 &&
		(has_hex_prefix(*rest) || v8_take_number_or_none(rest, &creation->kind)) &&
		(has_hex_prefix(*rest) || v8_take_number(rest, &creation->time)) &&
		v8_take_address(rest, &creation->address) &&
		v8_take_number(rest, &creation->size) && creation->size <= UINT32_MAX &&
		creation->address < NUMBER_NONE - 2 * (uint64_t)UINT32_MAX &&
		rest->bytes != nullptr;
}

enum v8_creation_result
v8_parse_creation(struct v8_dialect *dialect, struct text fields, struct v8_creation *creation)
{
	const size_t line_length = strlen("code-creation,") + fields.length;

	if (!take_head(&fields, creation))
		return V8_CREATION_DAMAGED;
	creation->name = fields;
	v8_dialect_see_text(dialect, fields);

	const bool has_tail = !text_is(creation->type, "RegExp") && take_tail(creation);
	const struct text name = creation->name;

	creation->is_function = has_tail || is_function_type(creation->type);
	if (dialect->quoting == V8_QUOTED) {
		const bool is_closed = !text_starts(name, "\"") ||
			(name.length > 1 && text_ends(name, "\""));

		return is_closed || line_length == V8_CUT_LENGTH ? V8_CREATION_WHOLE :
								   V8_CREATION_OPEN;
	}
	if (creation->is_function && v8_is_since(dialect, V8_RAW_FUNCTION_NAMES))
		return has_tail ? V8_CREATION_WHOLE : V8_CREATION_OPEN;
	/* Every comma of a name would be escaped, so one that is left is from another record. */
	return text_has(name, ',') ? V8_CREATION_DAMAGED : V8_CREATION_WHOLE;
}
