#include "v8/source/map.h"

#include "base/number.h"
#include "base/sort.h"

/* Tools put a few segments inside strings and past the end of a line. */
constexpr size_t SEGMENTS_PER_MISFIT = 50;

/* How far back a name is looked for: that of a function, and that of a constructor's class. */
constexpr size_t NEAR_SEGMENTS = 8;
constexpr size_t FAR_SEGMENTS = 1 << 14;

void
v8_source_map_free(struct v8_source_map *map)
{
	free(map->segments.at);
	free(map->sources.at);
	free(map->names.at);
	arena_free(&map->arena);
	*map = (struct v8_source_map){};
}

static uint32_t
line_of(const struct v8_segment *segment)
{
	return (uint32_t)(segment->generated >> 32);
}

static uint32_t
column_of(const struct v8_segment *segment)
{
	return (uint32_t)segment->generated;
}

bool
v8_source_map_fits(const struct v8_source_map *map, const struct v8_text *text)
{
	size_t misfits = 0;

	for (size_t i = 0; i < map->segments.count; i++)
		misfits += !v8_text_has_boundary(
			text, line_of(&map->segments.at[i]), column_of(&map->segments.at[i]));
	return misfits * SEGMENTS_PER_MISFIT <= map->segments.count;
}

static size_t
count_up_to(const struct v8_source_map *map, uint32_t line, uint32_t column)
{
	return sorted_above(map->segments.at, map->segments.count, sizeof(*map->segments.at),
		v8_generated(line, column));
}

const struct v8_segment *
v8_source_map_find(const struct v8_source_map *map, uint32_t line, uint32_t column)
{
	const size_t count = count_up_to(map, line, column);
	const struct v8_segment *const segment = count > 0 ? &map->segments.at[count - 1] : nullptr;

	return segment != nullptr && line_of(segment) == line && segment->source != V8_UNMAPPED ?
		segment :
		nullptr;
}

const struct v8_segment *
v8_source_map_find_line(const struct v8_source_map *map, uint32_t line)
{
	const struct v8_segment *const last = v8_source_map_find(map, line, UINT32_MAX);

	for (size_t i = last != nullptr ? (size_t)(last - map->segments.at) : 0;
		i > 0 && line_of(&map->segments.at[i - 1]) == line; i--)
		if (map->segments.at[i - 1].source != last->source ||
			map->segments.at[i - 1].line != last->line)
			return nullptr;
	return last;
}

/* What stands between a name and its parameters, as in "f = async function*(". */
static bool
is_definition(struct text between)
{
	static const char *const tokens[] = { " ", "=", ":", "*", "async", "function" };

	for (size_t i = 0; i < countof(tokens);)
		if (text_starts(between, tokens[i])) {
			between = text_after(between, strlen(tokens[i]));
			i = 0;
		} else {
			i++;
		}
	return between.length == 0;
}

static bool
declares_class(struct text before, struct text after)
{
	return text_ends(before, "class ") || text_starts(after, "=class") ||
		text_starts(after, " = class");
}

/* Whether a word stands at a segment. If so, these are the parts of its line around it. */
static bool
has_word(const struct v8_text *text, const struct v8_segment *segment, struct text word,
	struct text *before, struct text *after)
{
	const struct text line = v8_text_line(text, line_of(segment));
	const size_t column = column_of(segment);

	if (column + word.length > line.length ||
		!text_equal((struct text){ line.bytes + column, word.length }, word))
		return false;
	*before = (struct text){ line.bytes, column };
	*after = text_after(line, column + word.length);
	return after->length == 0 || !v8_is_word_unit(after->bytes[0]);
}

static bool
has_name(const struct v8_source_map *map, const struct v8_segment *segment)
{
	return segment->name != V8_UNMAPPED && segment->source != V8_UNMAPPED &&
		map->names.at[segment->name].length > 0;
}

/*
 * V8 puts a function at its parameters, and the segment there may well be a parameter's. So only
 * one that stands on the function's own name is taken.
 */
const struct v8_segment *
v8_source_map_find_name(const struct v8_source_map *map, const struct v8_text *text,
	struct text word, uint32_t line, uint32_t column)
{
	const struct text units = v8_text_line(text, line);
	const size_t place = (size_t)min_u64(column, units.length);
	const struct text head = { units.bytes, place };
	const bool is_constructor = text_ends(head, "constructor");
	/* A class without a constructor is put at its keyword. */
	const bool is_class = units.bytes != nullptr &&
		text_starts(text_after(units, place), "class ");
	const size_t count = count_up_to(
		map, line, column + (is_class ? (uint32_t)strlen("class ") : 0));

	for (size_t back = 1; back <= min_u64(count, is_constructor ? FAR_SEGMENTS : NEAR_SEGMENTS);
		back++) {
		const struct v8_segment *const segment = &map->segments.at[count - back];
		const uint64_t end = segment->generated + word.length;
		const uint64_t gap = v8_generated(line, column) - end;
		struct text before;
		struct text after;

		if (!v8_text_is_known(text)) {
			if (gap == 0 && has_name(map, segment))
				return segment;
		} else if (has_word(text, segment, word, &before, &after) &&
			(declares_class(before, after) ||
				(gap <= after.length &&
					is_definition((struct text){ after.bytes, gap })))) {
			return has_name(map, segment) ? segment : nullptr;
		}
	}
	return nullptr;
}
