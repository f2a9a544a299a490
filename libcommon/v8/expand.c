#include "v8/expand.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/names.h"
#include "io/lines.h"
#include "v8/fields.h"

constexpr int HISTORY_LINES = 4;

/*
 * A letter for each leading field of a record. An address is relative to the last one with the same
 * letter; T is a type, and a dot is copied. A final f makes frames of all the rest.
 */
static const struct {
	const char *kind;
	const char *fields;
} patterns[] = {
	{ "tick", "as.f" },
	{ "code-creation", "Ta" },
	{ "code-move", "am" },
	{ "function-move", "am" },
	{ "function-creation", "ac" },
};
static const char tick_with_function[] = "asu.f";

struct v8_expander {
	struct table kinds; /* the long name of each short one */
	struct table types;
	struct names long_names;
	bool has_functions;

	struct buffer history[HISTORY_LINES + 1]; /* a ring, with a spare for the line to come */
	uint64_t history_count;
	uint64_t repeats;
	uint64_t last_addresses['z' + 1];
	struct buffer record;
};

struct v8_expander *
v8_expander_open(void)
{
	struct v8_expander *const expander = allocate(1, sizeof(*expander));

	table_init(&expander->kinds, sizeof(struct text));
	table_init(&expander->types, sizeof(struct text));
	names_init(&expander->long_names);
	return expander;
}

void
v8_expander_close(struct v8_expander *expander)
{
	if (expander == nullptr)
		return;
	table_free(&expander->kinds);
	table_free(&expander->types);
	names_free(&expander->long_names);
	for (size_t i = 0; i < countof(expander->history); i++)
		buffer_free(&expander->history[i]);
	buffer_free(&expander->record);
	free(expander);
}

bool
v8_expander_alias(struct v8_expander *expander, struct text fields)
{
	struct text short_name;

	if (!text_split(&fields, ',', &short_name) || fields.length == 0)
		return false;

	/* "cm" is both code-move and CallMiss. */
	struct table *const table = islower((uint8_t)fields.bytes[0]) ? &expander->kinds :
									&expander->types;
	struct text *const long_name = table_get(table, short_name);

	*long_name = names_intern(&expander->long_names, fields);
	expander->has_functions |= text_is(fields, "function-creation");
	return true;
}

/* NULL bytes if the name is no alias. */
static struct text
long_name(const struct table *table, struct text name)
{
	const struct text *const text = table_look_up(table, name);

	return text != nullptr ? *text : (struct text){};
}

static struct buffer *
history_line(struct v8_expander *expander, uint64_t distance)
{
	return &expander->history[(expander->history_count - distance) %
		countof(expander->history)];
}

/* A line may end in #D or #D:P, for the Dth line before it from its byte P on. */
static bool
remember(struct v8_expander *expander, struct text line)
{
	const char *const mark = text_ends(line, "\"") ? nullptr :
							 memrchr(line.bytes, '#', line.length);
	struct buffer *const whole = history_line(expander, 0);
	struct text tail = {};

	if (mark != nullptr) {
		struct text position = text_after(line, (size_t)(mark + 1 - line.bytes));
		struct text lines_back;
		uint64_t distance;
		uint64_t skipped = 0;

		if (!text_split(&position, ':', &lines_back) ||
			!parse_decimal(lines_back, &distance) || distance == 0 ||
			distance > min_u64(HISTORY_LINES, expander->history_count) ||
			(position.bytes != nullptr && !parse_decimal(position, &skipped)) ||
			skipped >= history_line(expander, distance)->length)
			return false;
		tail = text_after(buffer_text(history_line(expander, distance)), (size_t)skipped);
		line.length = (size_t)(mark - line.bytes);
	}
	if (line.length + tail.length == 0 || line.length + tail.length > LINES_LONG_LINE)
		return false;
	whole->length = 0;
	buffer_add(whole, line);
	buffer_add(whole, tail);
	expander->history_count++;
	return true;
}

enum v8_expansion
v8_expander_add(struct v8_expander *expander, struct text line)
{
	struct text rest = line;
	struct text first;
	uint64_t repeats = 1;

	(void)text_split(&rest, ',', &first);

	const struct text kind = long_name(&expander->kinds, first);

	if (kind.bytes == nullptr && !text_has(first, '#'))
		return V8_LINE_PLAIN;
	if (text_is(kind, "repeat")) {
		if (!v8_take_number(&rest, &repeats) || repeats > V8_REPEAT_LIMIT ||
			rest.length == 0)
			return V8_LINE_DAMAGED;
		line = rest;
	}
	if (!remember(expander, line))
		return V8_LINE_DAMAGED;
	expander->repeats = repeats;
	return V8_LINE_TAKEN;
}

static void
add_address(struct buffer *record, struct text field, uint64_t *last)
{
	const bool is_down = text_starts(field, "-");
	const bool is_relative = is_down || text_starts(field, "+");
	uint64_t number;

	if (!parse_hex(text_after(field, is_relative), &number)) {
		buffer_add(record, field);
		return;
	}
	*last = (is_relative ? *last : 0) + (is_down ? -number : number);
	buffer_printf(record, "0x%" PRIx64, *last);
}

static const char *
pattern_of(const struct v8_expander *expander, struct text kind)
{
	if (expander->has_functions && text_is(kind, "tick"))
		return tick_with_function;
	for (size_t i = 0; i < countof(patterns); i++)
		if (text_is(kind, patterns[i].kind))
			return patterns[i].fields;
	return "a";
}

bool
v8_expander_next(struct v8_expander *expander, struct text *record)
{
	if (expander->repeats == 0)
		return false;

	struct buffer *const plain = &expander->record;
	uint64_t *const last = expander->last_addresses;
	struct text rest = buffer_text(history_line(expander, 1));
	struct text field;

	(void)text_split(&rest, ',', &field);

	const struct text kind = long_name(&expander->kinds, field);
	const char *letter = pattern_of(expander, kind);

	plain->length = 0;
	buffer_add(plain, kind);
	for (; *letter != '\0' && text_split(&rest, ',', &field); letter += *letter != 'f') {
		const struct text type = *letter == 'T' ? long_name(&expander->types, field) :
							  field;

		buffer_add_byte(plain, ',');
		if (islower((uint8_t)*letter))
			add_address(plain, field, &last[(uint8_t)*letter]);
		else
			buffer_add(plain, type.bytes != nullptr ? type : field);
		/* The first frame is relative to the tick's own address. */
		if (*letter == 'a')
			last['f'] = last['a'];
	}
	if (rest.bytes != nullptr) {
		buffer_add_byte(plain, ',');
		buffer_add(plain, rest);
	}
	expander->repeats--;
	*record = buffer_text(plain);
	return true;
}
