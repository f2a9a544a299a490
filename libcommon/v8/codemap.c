#include "v8/codemap.h"

#include <stdlib.h>

#include "base/memory.h"

static int
by_start(const struct v8_code *a, const struct v8_code *b)
{
	return (a->start > b->start) - (a->start < b->start);
}

RB_GENERATE_INTERNAL(v8_code_tree, v8_code, links, by_start, __attribute__((unused)) static)

struct v8_code *
v8_codemap_below(const struct v8_codemap *map, uint64_t address)
{
	struct v8_code *found = nullptr;

	for (struct v8_code *code = RB_ROOT(&map->tree); code != nullptr;) {
		const bool fits = code->start <= address;

		found = fits ? code : found;
		code = fits ? RB_RIGHT(code, links) : RB_LEFT(code, links);
	}
	return found;
}

static void
discard(struct v8_codemap *map, struct v8_code *code)
{
	RB_REMOVE(v8_code_tree, &map->tree, code);
	free(code->creation);
	free(code->positions);
	*code = (struct v8_code){ .next_spare = map->spares };
	map->spares = code;
}

void
v8_codemap_clear(struct v8_codemap *map)
{
	for (struct v8_code *code = RB_MIN(v8_code_tree, &map->tree); code != nullptr;
		code = RB_NEXT(v8_code_tree, &map->tree, code)) {
		free(code->creation);
		free(code->positions);
	}
	arena_free(&map->arena);
	*map = (struct v8_codemap){};
}

static void
insert(struct v8_codemap *map, struct v8_code *code)
{
	const uint64_t last = code->start + max_u64(code->size, 1) - 1;
	struct v8_code *old;

	while ((old = v8_codemap_below(map, last)) != nullptr &&
		(old->start >= code->start || code->start - old->start < old->size))
		discard(map, old);
	RB_INSERT(v8_code_tree, &map->tree, code);
}

static struct text
copy_to(char **to, struct text text)
{
	const struct text copy = { *to, text.length };

	*to = mempcpy(*to, text.bytes, text.length);
	return copy;
}

static struct v8_creation *
copy_creation(const struct v8_creation *creation)
{
	struct v8_creation *const copy = allocate(1,
		sizeof(*copy) + creation->type.length + creation->name.length +
			creation->marker.length);
	char *texts = (char *)(copy + 1);

	*copy = *creation;
	copy->type = copy_to(&texts, creation->type);
	copy->name = copy_to(&texts, creation->name);
	copy->marker = copy_to(&texts, creation->marker);
	return copy;
}

struct v8_code *
v8_codemap_add(struct v8_codemap *map, const struct v8_creation *creation)
{
	struct v8_code *const code = map->spares != nullptr ?
		map->spares :
		arena_allocate(&map->arena, sizeof(*code));

	map->spares = code->next_spare;
	*code = (struct v8_code){ .start = creation->address,
		.size = creation->size,
		.creation = copy_creation(creation) };
	insert(map, code);
	return code;
}

static struct v8_code *
starting_at(const struct v8_codemap *map, uint64_t start)
{
	struct v8_code *const code = v8_codemap_below(map, start);

	return code != nullptr && code->start == start ? code : nullptr;
}

void
v8_codemap_move(struct v8_codemap *map, uint64_t from, uint64_t to)
{
	struct v8_code *const code = starting_at(map, from);

	if (code == nullptr || from == to || to + code->size < to)
		return;
	RB_REMOVE(v8_code_tree, &map->tree, code);
	code->start = to;
	insert(map, code);
}

void
v8_codemap_delete(struct v8_codemap *map, uint64_t start)
{
	struct v8_code *const code = starting_at(map, start);

	if (code != nullptr)
		discard(map, code);
}
