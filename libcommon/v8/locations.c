#include "v8/locations.h"

#include <inttypes.h>

#include "v8/fields.h"
#include "v8/function_name.h"
#include "v8/source/url.h"
#include "v8/wasm.h"

static const struct text nothing = TEXT_LITERAL("");
static const struct text anonymous = TEXT_LITERAL("(anonymous)");

const struct v8_location v8_unknown_location = { .line = NUMBER_UNKNOWN, .category = V8_UNKNOWN };

void
v8_locations_init(struct v8_locations *locations)
{
	*locations = (struct v8_locations){};
	table_init(&locations->by_key, sizeof(struct v8_location *));
	table_init(&locations->frame_names, 0);
	names_init(&locations->lines);
}

void
v8_locations_free(struct v8_locations *locations)
{
	arena_free(&locations->arena);
	table_free(&locations->by_key);
	table_free(&locations->frame_names);
	names_free(&locations->lines);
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
	location->frames[1] = table_intern(&locations->frame_names, location->short_symbol);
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

/* The script is NULL unless it has a source map. */
static void
name_function(struct v8_locations *locations, struct v8_location *location, struct text name,
	struct v8_place place, const struct v8_script *script)
{
	struct buffer *const text = &locations->name;

	text->length = 0;
	(void)buffer_reserve(text, 0);
	v8_add_script_name(text, place.file);
	place.file = arena_copy(&locations->arena, buffer_text(text));
	location->in_script = place;

	text->length = 0;
	v8_script_translate_function(script, &place, name, text);
	if (text->length == 0)
		buffer_add(text, anonymous);

	const size_t name_length = text->length;

	buffer_add_byte(text, ' ');
	v8_add_place(text, place);
	location->symbol = arena_copy(&locations->arena, buffer_text(text));
	location->function = (struct text){ location->symbol.bytes, name_length };
	location->file = (struct text){ location->symbol.bytes + name_length + 1,
		place.file.length };
	location->short_symbol = (struct text){ location->symbol.bytes,
		name_length + 1 + place.file.length };
	location->line = place.line;
}

/* Old versions log no position, and a script's own code under the script's name. */
static void
name_bare_function(struct v8_location *location, struct text name, bool is_script)
{
	location->symbol = location->short_symbol = location->function = name.length > 0 ?
		name :
		anonymous;
	location->file = is_script ? name : (struct text){};
	location->line = NUMBER_UNKNOWN;
}

static void
name_wasm_function(struct v8_locations *locations, struct v8_location *location, struct text name,
	const struct v8_creation *creation)
{
	uint64_t index;
	const bool has_module = creation->function != NUMBER_NONE && v8_wasm_index(name, &index);

	locations->name.length = 0;
	buffer_add(&locations->name, name);
	if (has_module)
		buffer_printf(&locations->name, " wasm-module-%" PRIu32, creation->wasm_number);
	else if (creation->wasm_number > 1)
		buffer_printf(&locations->name, " {%" PRIu32 "}", creation->wasm_number);
	location->symbol = location->short_symbol = arena_copy(
		&locations->arena, buffer_text(&locations->name));
	location->function = name;
	location->line = NUMBER_UNKNOWN;
	if (has_module)
		location->file = text_after(location->symbol, name.length + 1);
}

/* V8's tools show the tier alone, without the marks for a context or on-stack replacement. */
static struct text
plain_marker(struct text marker)
{
	marker = text_after(marker, text_starts(marker, "o"));
	marker.length -= text_ends(marker, "'");
	return marker;
}

const struct v8_location *
v8_location_of_code(struct v8_locations *locations, const struct table *scripts,
	struct v8_scripts *sources, const struct v8_dialect *dialect,
	const struct v8_creation *creation)
{
	const bool is_wasm = creation->wasm_number != 0;
	const bool has_interpreter = v8_is_since(dialect, V8_VERSION(5, 9));
	struct buffer *const key = &locations->key;
	struct v8_function_name parts = {};
	struct v8_location *location;

	/* The key is some flags and the number of its module or source map, and then V8's label. */
	uint64_t head = (uint64_t)creation->wasm_number << 8 |
		(uint64_t)('0' + has_interpreter + 2 * creation->is_function);

	key->length = 0;
	buffer_add(key, table_number_key(&head));
	buffer_add(key, creation->type);
	buffer_add(key, text_of(": "));
	buffer_add(key, plain_marker(creation->marker));
	if (creation->function != NUMBER_NONE && v8_is_nameless(dialect, creation))
		buffer_add(key, text_of("<anonymous>"));

	const size_t name_offset = key->length - sizeof(head);

	if (creation->is_function)
		parts = v8_add_function_name(key, scripts, dialect, creation);
	else
		v8_add_text(key, dialect, creation->name,
			text_is(creation->type, "RegExp") ? V8_TEXT_REGEXP : V8_TEXT_PLAIN);

	const bool has_place = creation->is_function && !is_wasm && parts.line != NUMBER_UNKNOWN;
	const struct v8_script *const script = has_place ?
		v8_scripts_mapped(sources,
			(struct text){
				key->bytes + sizeof(head) + name_offset + parts.script_offset,
				parts.script_length }) :
		nullptr;

	head |= script != nullptr ? (uint64_t)script->map_number << 32 : 0;
	memcpy(key->bytes, &head, sizeof(head));
	if (!find_location(locations, &location))
		return location;

	location->is_function = creation->is_function;
	location->raw = arena_copy(&locations->arena, text_after(buffer_text(key), sizeof(head)));
	location->type = (struct text){ location->raw.bytes, creation->type.length };
	location->object = nothing;

	const struct text name = text_after(location->raw, name_offset);

	if (creation->is_function) {
		set_tier(location, creation->marker, has_interpreter, is_wasm);
		if (is_wasm)
			name_wasm_function(locations, location, name, creation);
		else if (has_place)
			name_function(locations, location,
				(struct text){ name.bytes, parts.function_length },
				(struct v8_place){
					{ name.bytes + parts.script_offset, parts.script_length },
					parts.line, parts.column },
				script);
		else
			name_bare_function(location, name, parts.has_script);
	} else {
		location->symbol = location->function = location->short_symbol = name.length > 0 ?
			name :
			location->type;
		location->file = location->tier = nothing;
		location->line = NUMBER_NONE;
		location->category = v8_category_of_stub(location->type, location->symbol);
	}
	name_frames(locations, location);
	return location;
}

/* V8 has frames without a script for what is not JavaScript. */
static void
name_other_frame(struct v8_location *location, struct text name)
{
	static const char regexp[] = "RegExp: ";

	location->category = V8_NATIVE;
	location->type = nothing;
	if (text_starts(name, regexp)) {
		location->category = V8_REGEXP;
		location->type = text_of("RegExp");
		name = text_after(name, strlen(regexp));
	} else if (text_is(name, "(garbage collector)")) {
		location->category = V8_GC;
	} else if (text_is(name, "(idle)") || text_is(name, "(IDLE)")) {
		location->category = V8_IDLE;
	} else if (text_starts(name, "(") && text_ends(name, ")")) {
		location->category = V8_UNKNOWN;
	}
	location->symbol = location->short_symbol = location->function = name.length > 0 ?
		name :
		anonymous;
	location->file = location->tier = nothing;
	location->line = NUMBER_NONE;
}

const struct v8_location *
v8_location_of_call_frame(struct v8_locations *locations, struct v8_scripts *sources,
	struct text name, struct v8_place place)
{
	const bool has_line = place.line != NUMBER_NONE;
	const struct v8_script *const script = has_line ? v8_scripts_mapped(sources, place.file) :
							  nullptr;
	const uint64_t head[] = { 'P', script != nullptr ? script->map_number : 0, place.line,
		place.column, name.length };
	struct buffer *const key = &locations->key;
	struct v8_location *location;

	key->length = 0;
	buffer_add(key, (struct text){ (const char *)head, sizeof(head) });
	buffer_add(key, name);
	buffer_add(key, place.file);
	if (!find_location(locations, &location))
		return location;

	*location = (struct v8_location){ .is_function = has_line,
		.raw = arena_copy(&locations->arena, name),
		.type = text_of("JS"),
		.object = nothing,
		.category = V8_JS };
	if (has_line)
		name_function(locations, location, name, place, script);
	else
		name_other_frame(location, location->raw);
	/* Its column is an offset into its module. */
	if (has_line && (text_starts(place.file, "wasm://") || text_ends(place.file, ".wasm"))) {
		location->category = V8_WASM;
		location->symbol = location->short_symbol;
		location->line = NUMBER_UNKNOWN;
		location->in_script = (struct v8_place){};
	}
	name_frames(locations, location);
	return location;
}

struct text
v8_line_name(struct v8_locations *locations, struct v8_place place)
{
	if (place.file.bytes == nullptr)
		return place.file;
	locations->name.length = 0;
	v8_add_place(&locations->name, (struct v8_place){ place.file, place.line, NUMBER_UNKNOWN });
	return names_intern(&locations->lines, buffer_text(&locations->name));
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
	location->function = location->short_symbol = location->symbol;
	name_frames(locations, location);
	return location;
}
