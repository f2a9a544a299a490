#include "v8/locations.h"

#include "v8/fields.h"
#include "v8/function_name.h"

static const struct text nothing = TEXT_LITERAL("");
static const struct text anonymous = TEXT_LITERAL("(anonymous)");

const struct v8_location v8_unknown_location = { .line = NUMBER_UNKNOWN, .category = V8_UNKNOWN };

void
v8_locations_init(struct v8_locations *locations)
{
	*locations = (struct v8_locations){};
	table_init(&locations->by_key, sizeof(struct v8_location *));
	table_init(&locations->frame_names, 0);
}

void
v8_locations_free(struct v8_locations *locations)
{
	arena_free(&locations->arena);
	table_free(&locations->by_key);
	table_free(&locations->frame_names);
	buffer_free(&locations->key);
	buffer_free(&locations->name);
}

struct text
v8_frame_name(const struct v8_locations *locations, uint32_t id)
{
	return id != 0 ? table_key(&locations->frame_names, id) : (struct text){};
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
find_location(struct v8_locations *locations, struct v8_location **location)
{
	struct v8_location **const slot = table_get(
		&locations->by_key, buffer_text(&locations->key));
	const bool is_new = *slot == nullptr;

	if (is_new)
		*slot = arena_allocate(&locations->arena, sizeof(**slot));
	*location = *slot;
	return is_new;
}

static void
name_frames(struct v8_locations *locations, struct v8_location *location)
{
	location->frames[0] = table_intern(&locations->frame_names, location->symbol);
	location->frames[1] = table_intern(&locations->frame_names, location->function);
}

/* Tiers are told by their markers, because the numbers of the kinds change with each version. */
static void
set_tier(struct v8_location *location, struct text marker, bool has_interpreter, bool is_wasm)
{
	const bool is_unoptimized = marker.length == 0 || text_is(marker, "~");

	if (text_has(marker, '*') || text_has(marker, '+')) {
		location->category = V8_OPTIMIZED;
		location->tier = text_of(text_has(marker, '*') ? "optimized" : "maglev");
	} else if (text_has(marker, '^') || !has_interpreter || is_wasm) {
		location->category = V8_BASELINE;
		location->tier = text_of("baseline");
	} else {
		location->category = V8_INTERPRETED;
		location->tier = is_unoptimized ? text_of("interpreted") : (struct text){};
	}
	if (is_wasm)
		location->category = V8_WASM;
}

/* The name is the place's own copy. */
static void
name_function(struct v8_locations *locations, struct v8_location *location, struct text name,
	const struct v8_function_name *parts)
{
	location->symbol = name;
	location->function = (struct text){ name.bytes, parts->function_length };
	location->line = parts->line;
	if (parts->has_script)
		location->file = (struct text){ name.bytes + parts->script_offset,
			parts->script_length };
	if (parts->function_length > 0)
		return;
	locations->name.length = 0;
	buffer_add(&locations->name, anonymous);
	buffer_add(&locations->name, name);
	location->symbol = arena_copy(&locations->arena, buffer_text(&locations->name));
	location->function = anonymous;
}

const struct v8_location *
v8_location_of_code(struct v8_locations *locations, const struct table *scripts,
	const struct v8_dialect *dialect, const struct v8_creation *creation, bool is_wasm)
{
	const bool has_interpreter = v8_is_since(dialect, V8_VERSION(5, 9));
	struct buffer *const key = &locations->key;
	struct v8_function_name parts = {};
	struct v8_location *location;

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
	if (!find_location(locations, &location))
		return location;

	location->raw = arena_copy(&locations->arena, text_after(buffer_text(key), 1));
	location->type = (struct text){ location->raw.bytes, creation->type.length };
	location->object = nothing;

	const struct text name = text_after(location->raw, name_offset);

	if (creation->is_function) {
		set_tier(location, creation->marker, has_interpreter, is_wasm);
		name_function(locations, location, name, &parts);
	} else {
		location->symbol = location->function = name.length > 0 ? name : location->type;
		location->file = location->tier = nothing;
		location->line = NUMBER_NONE;
		location->category = v8_category_of_stub(location->type, location->symbol);
	}
	name_frames(locations, location);
	return location;
}

static struct text
bracketed_base(struct v8_locations *locations, struct text path)
{
	const struct text base = v8_path_base(path);
	const bool has_brackets = text_starts(base, "[") && text_ends(base, "]");

	locations->name.length = 0;
	buffer_printf(&locations->name, has_brackets ? "%.*s" : "[%.*s]", TEXT_FORMAT(base));
	return arena_copy(&locations->arena, buffer_text(&locations->name));
}

const struct v8_location *
v8_location_in_library(struct v8_locations *locations, struct text path, struct text raw_name,
	struct text readable_name, bool keeps_mangled)
{
	struct buffer *const key = &locations->key;
	struct v8_location *location;

	key->length = 0;
	buffer_add_byte(key, 'L');
	buffer_add(key, path);
	buffer_add_byte(key, '\0');
	buffer_add(key, raw_name);
	if (!find_location(locations, &location))
		return location;

	*location = (struct v8_location){ .line = NUMBER_UNKNOWN,
		.type = nothing,
		.tier = nothing,
		.raw = raw_name,
		.object = path };
	if (raw_name.bytes != nullptr) {
		location->symbol = keeps_mangled ? raw_name : readable_name;
		location->hints = v8_native_hints(readable_name);
	} else {
		location->symbol = bracketed_base(locations, path);
	}
	location->function = location->symbol;
	name_frames(locations, location);
	return location;
}
