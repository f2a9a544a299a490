#include "base/sort.h"
#include "io/json.h"
#include "v8/source/map.h"
#include "v8/source/url.h"

/* A server may put this line before a map, so that it cannot be run as a script. */
static const char guard[] = ")]}'";

/* A digit has five bits of a number, the lowest first, and a sixth if more follow. */
constexpr unsigned DIGIT_BITS = 5;
constexpr unsigned MORE = 1 << DIGIT_BITS;

enum field { COLUMN, SOURCE, SOURCE_LINE, SOURCE_COLUMN, NAME, FIELDS };

struct reader {
	struct v8_source_map *map;
	struct cursor *cursor;
	struct json *json;
	struct text path;
};

bool
v8_source_map_recognises(struct text start)
{
	start = text_skip_bom(start);
	return text_starts(start, "{") || text_starts(start, guard);
}

/* Add a difference, whose lowest bit is its sign, to a field. */
static bool
take_difference(struct text *rest, uint32_t *field)
{
	uint64_t bits = 0;
	unsigned digit = MORE;

	for (unsigned shift = 0; digit & MORE; shift += DIGIT_BITS) {
		digit = rest->length > 0 ? v8_base64_value(rest->bytes[0]) : 2 * MORE;
		if (digit >= 2 * MORE || shift > 32)
			return false;
		bits |= (uint64_t)(digit & ~MORE) << shift;
		*rest = text_after(*rest, 1);
	}

	const uint64_t sum = bits & 1 ? *field - (bits >> 1) : *field + (bits >> 1);

	*field = (uint32_t)sum;
	return sum <= INT32_MAX;
}

static bool
is_at_segment_end(struct text rest)
{
	return rest.length == 0 || rest.bytes[0] == ',' || rest.bytes[0] == ';';
}

static bool
add_segments(struct v8_source_map *map, struct text rest)
{
	uint32_t fields[FIELDS] = {};
	uint32_t line = 0;

	while (rest.length > 0) {
		size_t count = 0;

		for (; !is_at_segment_end(rest); count++)
			if (count == FIELDS || !take_difference(&rest, &fields[count]))
				return false;
		if (count > SOURCE && count < NAME)
			return false;
		if (count > 0)
			vec_push(&map->segments,
				(struct v8_segment){ v8_generated(line, fields[COLUMN]),
					count > SOURCE ? fields[SOURCE] : V8_UNMAPPED,
					fields[SOURCE_LINE], fields[SOURCE_COLUMN],
					count > NAME ? fields[NAME] : V8_UNMAPPED });
		if (text_starts(rest, ";")) {
			line++;
			fields[COLUMN] = 0;
		}
		rest = text_after(rest, rest.length > 0);
	}
	return true;
}

/* A null has NULL bytes. */
static struct text
take_string(struct reader *reader)
{
	if (json_peek(reader->json) != JSON_NULL)
		return arena_copy(&reader->map->arena, json_string(reader->json));
	json_skip(reader->json);
	return (struct text){};
}

static void
read_strings(struct reader *reader, v8_strings *strings)
{
	for (json_enter(reader->json, JSON_ARRAY); json_next_item(reader->json);)
		vec_push(strings, take_string(reader));
}

static void
resolve_sources(struct reader *reader, size_t first, struct text root)
{
	AUTO_BUFFER struct buffer url = {};
	AUTO_BUFFER struct buffer path = {};

	for (size_t i = first; i < reader->map->sources.count; i++) {
		struct text *const source = &reader->map->sources.at[i];

		if (source->bytes == nullptr)
			continue;
		url.length = path.length = 0;
		buffer_add(&url, root);
		if (root.length > 0 && !text_ends(root, "/"))
			buffer_add_byte(&url, '/');
		buffer_add(&url, *source);
		if (url.length > 0) {
			v8_add_resolved(&path, reader->path, buffer_text(&url));
			*source = arena_copy(&reader->map->arena, buffer_text(&path));
		}
	}
}

/* Each section of an index map counts its own sources and names from 0. */
static void
renumber(struct reader *reader, const struct v8_source_map *before)
{
	const struct v8_source_map *const map = reader->map;

	for (size_t i = before->segments.count; i < map->segments.count; i++) {
		struct v8_segment *const segment = &map->segments.at[i];

		if (segment->source == V8_UNMAPPED)
			continue;
		segment->source += (uint32_t)before->sources.count;
		segment->name += segment->name != V8_UNMAPPED ? (uint32_t)before->names.count : 0;
		if (segment->source >= map->sources.count ||
			(segment->name != V8_UNMAPPED && segment->name >= map->names.count))
			cursor_fail(reader->cursor, "a mapping has no source or name");
		else if (map->sources.at[segment->source].bytes == nullptr)
			segment->source = V8_UNMAPPED;
	}
}

static void read_map(struct reader *);

static void
read_section(struct reader *reader)
{
	struct json *const json = reader->json;
	const size_t first = reader->map->segments.count;
	uint32_t line = 0;
	uint32_t column = 0;

	json_enter(json, JSON_OBJECT);
	for (struct text key; json_next_key(json, &key);) {
		if (text_is(key, "map")) {
			read_map(reader);
		} else if (text_is(key, "offset")) {
			json_enter(json, JSON_OBJECT);
			while (json_next_key(json, &key)) {
				uint32_t *const field = text_is(key, "line") ? &line : &column;

				*field = (uint32_t)json_integer(json);
			}
		} else {
			json_skip(json);
		}
	}
	for (size_t i = first; i < reader->map->segments.count; i++) {
		uint64_t *const generated = &reader->map->segments.at[i].generated;

		*generated += v8_generated(line, *generated >> 32 == 0 ? column : 0);
	}
}

static void
read_map(struct reader *reader)
{
	struct json *const json = reader->json;
	struct v8_source_map *const map = reader->map;
	const struct v8_source_map before = *map;
	struct text root = {};
	bool is_index = false;
	bool is_plain = false;

	json_enter(json, JSON_OBJECT);
	for (struct text key; json_next_key(json, &key);) {
		if (text_is(key, "sections")) {
			is_index = true;
			for (json_enter(json, JSON_ARRAY); json_next_item(json);)
				read_section(reader);
		} else if (text_is(key, "mappings")) {
			is_plain = true;
			if (!add_segments(map, json_string(json)))
				cursor_fail(reader->cursor, "the mappings are damaged");
		} else if (text_is(key, "sources")) {
			read_strings(reader, &map->sources);
		} else if (text_is(key, "names")) {
			read_strings(reader, &map->names);
		} else if (text_is(key, "sourceRoot")) {
			root = take_string(reader);
		} else {
			json_skip(json);
		}
	}
	if (is_index == is_plain)
		cursor_fail(reader->cursor, "is no source map");
	if (is_plain && !cursor_failed(reader->cursor)) {
		resolve_sources(reader, before.sources.count, root);
		renumber(reader, &before);
	}
}

void
v8_source_map_read(struct v8_source_map *map, struct cursor *cursor, struct text path)
{
	if (cursor_fill(cursor, sizeof(guard)) >= strlen(guard) &&
		memcmp(cursor->at, guard, strlen(guard)) == 0)
		cursor->at += strlen(guard);

	struct reader reader = { map, cursor, json_open(cursor), path };

	read_map(&reader);
	json_finish(reader.json);
	json_close(reader.json);
	for (size_t i = 1; i < map->segments.count; i++)
		if (map->segments.at[i].generated < map->segments.at[i - 1].generated) {
			sort_items(
				map->segments.at, map->segments.count, sizeof(*map->segments.at));
			break;
		}
}
