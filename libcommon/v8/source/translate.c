/* From a place in a script to the one in its source. */
#include <inttypes.h>

#include "v8/source/scripts.h"

static struct v8_place
original_of(const struct v8_source_map *map, const struct v8_segment *segment)
{
	return (struct v8_place){ map->sources.at[segment->source], segment->line + UINT64_C(1),
		segment->column + UINT64_C(1) };
}

void
v8_script_translate(const struct v8_script *script, struct v8_place *place)
{
	if (script == nullptr || place->line - 1 >= INT32_MAX)
		return;

	const struct v8_source_map *const map = &script->map;
	const uint32_t line = (uint32_t)place->line - 1;
	const bool has_column = place->column - 1 < INT32_MAX;
	const struct v8_segment *segment = v8_source_map_find(
		map, line, has_column ? (uint32_t)place->column - 1 : UINT32_MAX);

	if (segment != nullptr && !has_column && v8_source_map_find_line(map, line) == nullptr)
		*place = (struct v8_place){};
	else if (segment != nullptr)
		*place = original_of(map, segment);
	if (!has_column)
		place->column = NUMBER_UNKNOWN;
}

void
v8_script_translate_function(const struct v8_script *script, struct v8_place *place,
	struct text name, struct buffer *original_name)
{
	if (script == nullptr || place->line - 1 >= INT32_MAX || place->column - 1 >= INT32_MAX) {
		buffer_add(original_name, name);
		return;
	}

	const struct v8_source_map *const map = &script->map;
	const uint32_t line = (uint32_t)place->line - 1;
	const uint32_t column = (uint32_t)place->column - 1;
	/* As in "get size" and "exports.parse". */
	const struct text word = text_after_last(text_after_last(name, ' '), '.');
	const struct v8_segment *const named = word.length > 0 ?
		v8_source_map_find_name(map, &script->text, word, line, column) :
		nullptr;

	buffer_add(original_name, (struct text){ name.bytes, name.length - word.length });
	buffer_add(original_name, named != nullptr ? map->names.at[named->name] : word);
	if (line == 0 && column == 0 && name.length == 0) {
		/* The top level of a bundle is of no one source. */
		if (map->sources.count == 1 && map->sources.at[0].bytes != nullptr)
			place->file = map->sources.at[0];
	} else if (named != nullptr && named == v8_source_map_find(map, line, column) &&
		named->generated + word.length == v8_generated(line, column)) {
		struct v8_text original = {};

		v8_text_read(&original, map->names.at[named->name]);
		*place = original_of(map, named);
		place->column += original.units.length;
		v8_text_free(&original);
	} else {
		v8_script_translate(script, place);
	}
}

void
v8_add_place(struct buffer *to, struct v8_place place)
{
	buffer_add(to, place.file);
	buffer_printf(to, ":%" PRIu64, place.line);
	if (place.column != NUMBER_UNKNOWN)
		buffer_printf(to, ":%" PRIu64, place.column);
}
