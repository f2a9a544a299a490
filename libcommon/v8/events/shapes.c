/* The map-details record, which is V8's dump of a hidden class, as "Point {x, y}". */
#include "v8/events/records.h"

/* What follows a label in a text, up to a terminator. NULL bytes if it is not there. */
static struct text
labelled(struct text text, const char *label, const char *terminator)
{
	const char *const start = text_find(text, label);

	if (start == nullptr)
		return (struct text){};
	text = text_after(text, (size_t)(start - text.bytes) + strlen(label));

	const char *const end = text_find(text, terminator);

	return (struct text){ text.bytes,
		end != nullptr ? (size_t)(end - text.bytes) : text.length };
}

/* From "[0]: ADDRESS: [String] in OldSpace: #NAME (const data field 0:s, ...". */
static void
add_property(struct buffer *shape, const struct v8_dialect *dialect, struct text line)
{
	static const char *const kinds[] = { " (const ", " (data ", " (accessor ", " (mutable " };

	for (size_t i = 0; i < countof(kinds); i++)
		if (text_find(line, kinds[i]) != nullptr)
			line.length = (size_t)(text_find(line, kinds[i]) - line.bytes);

	const struct text name = labelled(line, "#", "\n");
	const struct text symbol = labelled(line, "<Symbol: ", ">");

	if (symbol.bytes != nullptr)
		buffer_printf(shape, "[%.*s]", TEXT_FORMAT(symbol));
	else if (name.bytes != nullptr)
		v8_add_text(shape, dialect, name, V8_TEXT_PLAIN);
	else
		buffer_add_byte(shape, '?');
}

static void
add_shape(struct buffer *shape, const struct v8_dialect *dialect, struct text dump)
{
	const struct text constructor = labelled(dump, " - constructor: ", "\n");
	const struct text elements = labelled(dump, " - elements kind: ", "\n");
	const struct text descriptors = labelled(dump, " - instance descriptors", ":");
	struct text name = constructor.bytes != nullptr ?
		labelled(constructor, "<JSFunction ", "(sfi") :
		constructor;
	uint64_t count = 0;
	size_t added = 0;

	name = name.length > 0 ? text_trim(name) : labelled(dump, " - type: ", "\n");
	buffer_add(shape, name.length > 0 ? name : text_of("?"));
	/* That is the kind of an ordinary object. */
	if (elements.length > 0 && !text_is(elements, "HOLEY_ELEMENTS"))
		buffer_printf(shape, "[%.*s]", TEXT_FORMAT(elements));
	buffer_add(shape, text_of(" {"));
	if (text_find(dump, " - dictionary_map") != nullptr)
		buffer_add(shape, text_of("..."));
	/* A class shares its list with those that extend it, and has only the first ones. */
	if (descriptors.bytes != nullptr &&
		!parse_decimal(text_after_last(descriptors, '#'), &count))
		count = UINT64_MAX;
	for (struct text line; added < count && text_split(&dump, '\n', &line);) {
		if (!text_starts(line, "  ["))
			continue;
		if (added++ > 0)
			buffer_add(shape, text_of(", "));
		add_property(shape, dialect, line);
	}
	buffer_add_byte(shape, '}');
}

static struct text *
shape_slot(struct v8_events *events, uint64_t map)
{
	return table_get(&events->shapes, table_number_key(&map));
}

struct text
v8_shape_of(struct v8_events *events, uint64_t map)
{
	const struct text *const shape = table_look_up(&events->shapes, table_number_key(&map));

	if (map == NUMBER_NONE)
		return text_of("");
	return shape != nullptr ? *shape : (struct text){};
}

enum v8_reading
v8_read_shape(struct v8_events *events, const struct v8_record *record)
{
	struct text rest = record->fields;
	struct text shape = {};
	uint64_t time;
	uint64_t map;

	if (!events->wants_shapes || !text_starts(record->kind, "map-"))
		return V8_OTHER_RECORD;
	if (!v8_take_number(&rest, &time) || !v8_take_address(&rest, &map))
		return V8_BAD_RECORD;
	if (text_is(record->kind, "map-move")) {
		shape = v8_shape_of(events, map);
		if (!v8_take_address(&rest, &map))
			return V8_BAD_RECORD;
	} else if (text_is(record->kind, "map-details") && rest.length > 0) {
		const struct text dump = v8_event_decode(events, rest, V8_TEXT_PLAIN);
		struct buffer *const text = v8_event_buffer(events);

		add_shape(text, &events->log->isolate.dialect, dump);
		shape = names_intern(&events->names, buffer_text(text));
	}
	*shape_slot(events, map) = shape;
	return V8_OTHER_RECORD;
}
