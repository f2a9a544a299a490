#include "v8/locations.h"

#include "v8/fields.h"
#include "v8/function_name.h"

static const struct text nothing = TEXT_LITERAL("");
static const struct text anonymous = TEXT_LITERAL("(anonymous)");

const struct v8_place v8_unknown_place = { .line = NUMBER_UNKNOWN, .category = V8_UNKNOWN };

void
v8_places_init(struct v8_places *places)
{
	*places = (struct v8_places){};
	table_init(&places->by_key, sizeof(struct v8_place *));
	table_init(&places->frame_names, 0);
}

void
v8_places_free(struct v8_places *places)
{
	arena_free(&places->arena);
	table_free(&places->by_key);
	table_free(&places->frame_names);
	buffer_free(&places->key);
	buffer_free(&places->name);
}

struct text
v8_frame_name(const struct v8_places *places, uint32_t id)
{
	return id != 0 ? table_key(&places->frame_names, id) : (struct text){};
}

struct text
v8_path_base(struct text path)
{
	const struct text base = path_base(path);
	const char *const backslash = memrchr(base.bytes, '\\', base.length);

	return backslash != nullptr ? text_after(base, (size_t)(backslash + 1 - base.bytes)) : base;
}

/* The place with the key that is in the buffer. Returns whether it is new, and so all zeros. */
static bool
find_place(struct v8_places *places, struct v8_place **place)
{
	struct v8_place **const slot = table_value(
		&places->by_key, table_intern(&places->by_key, buffer_text(&places->key)));
	const bool is_new = *slot == nullptr;

	if (is_new)
		*slot = arena_allocate(&places->arena, sizeof(**slot));
	*place = *slot;
	return is_new;
}

static void
name_frames(struct v8_places *places, struct v8_place *place)
{
	place->frames[0] = table_intern(&places->frame_names, place->symbol);
	place->frames[1] = table_intern(&places->frame_names, place->function);
}

/* Tiers are told by their markers, because the numbers of the kinds change with each version. */
static void
set_tier(struct v8_place *place, struct text marker, bool has_interpreter, bool is_wasm)
{
	const bool is_unoptimized = marker.length == 0 || text_is(marker, "~");

	if (text_has(marker, '*') || text_has(marker, '+')) {
		place->category = V8_OPTIMIZED;
		place->tier = text_of(text_has(marker, '*') ? "optimized" : "maglev");
	} else if (text_has(marker, '^') || !has_interpreter || is_wasm) {
		place->category = V8_BASELINE;
		place->tier = text_of("baseline");
	} else {
		place->category = V8_INTERPRETED;
		place->tier = is_unoptimized ? text_of("interpreted") : (struct text){};
	}
	if (is_wasm)
		place->category = V8_WASM;
}

/* The name is the place's own copy. */
static void
name_function(struct v8_places *places, struct v8_place *place, struct text name,
	const struct v8_function_name *parts)
{
	place->symbol = name;
	place->function = (struct text){ name.bytes, parts->function_length };
	place->line = parts->line;
	if (parts->has_script)
		place->file = (struct text){ name.bytes + parts->script_offset,
			parts->script_length };
	if (parts->function_length > 0)
		return;
	places->name.length = 0;
	buffer_add(&places->name, anonymous);
	buffer_add(&places->name, name);
	place->symbol = arena_copy(&places->arena, buffer_text(&places->name));
	place->function = anonymous;
}

const struct v8_place *
v8_place_of_code(struct v8_places *places, const struct table *scripts,
	const struct v8_dialect *dialect, const struct v8_creation *creation, bool is_wasm)
{
	const bool has_interpreter = v8_is_since(dialect, V8_VERSION(5, 9));
	struct buffer *const key = &places->key;
	struct v8_function_name parts = {};
	struct v8_place *place;

	/* The key is a byte of flags, and then V8's label. */
	key->length = 0;
	buffer_add_byte(
		key, (char)('0' + has_interpreter + 2 * is_wasm + 4 * creation->is_function));
	buffer_add(key, creation->type);
	buffer_add(key, text_of(": "));
	buffer_add(key, creation->marker);

	const size_t name_offset = key->length - 1;

	if (creation->is_function)
		parts = v8_add_function_name(key, scripts, dialect, creation);
	else
		v8_add_text(key, dialect, creation->name,
			text_is(creation->type, "RegExp") ? V8_TEXT_REGEXP : V8_TEXT_PLAIN);
	if (!find_place(places, &place))
		return place;

	place->raw = arena_copy(&places->arena, text_after(buffer_text(key), 1));
	place->type = (struct text){ place->raw.bytes, creation->type.length };
	place->object = nothing;

	const struct text name = text_after(place->raw, name_offset);

	if (creation->is_function) {
		set_tier(place, creation->marker, has_interpreter, is_wasm);
		name_function(places, place, name, &parts);
	} else {
		place->symbol = place->function = name.length > 0 ? name : place->type;
		place->file = place->tier = nothing;
		place->line = NUMBER_NONE;
		place->category = v8_category_of_stub(place->type, place->symbol);
	}
	name_frames(places, place);
	return place;
}

static struct text
bracketed_base(struct v8_places *places, struct text path)
{
	const struct text base = v8_path_base(path);
	const bool has_brackets = text_starts(base, "[") && text_ends(base, "]");

	places->name.length = 0;
	buffer_printf(&places->name, has_brackets ? "%.*s" : "[%.*s]", TEXT_FORMAT(base));
	return arena_copy(&places->arena, buffer_text(&places->name));
}

const struct v8_place *
v8_place_in_library(struct v8_places *places, struct text path, struct text raw_name,
	struct text readable_name, bool keeps_mangled)
{
	struct buffer *const key = &places->key;
	struct v8_place *place;

	key->length = 0;
	buffer_add_byte(key, 'L');
	buffer_add(key, path);
	buffer_add_byte(key, '\0');
	buffer_add(key, raw_name);
	if (!find_place(places, &place))
		return place;

	*place = (struct v8_place){ .line = NUMBER_UNKNOWN,
		.type = nothing,
		.tier = nothing,
		.raw = raw_name,
		.object = path };
	if (raw_name.bytes != nullptr) {
		place->symbol = keeps_mangled ? raw_name : readable_name;
		place->hints = v8_native_hints(readable_name);
	} else {
		place->symbol = bracketed_base(places, path);
	}
	place->function = place->symbol;
	name_frames(places, place);
	return place;
}
