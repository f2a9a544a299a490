#include "render/flamegraph/libraries.h"

#include "base/memory.h"

struct library {
	uint64_t self, total; /* the second counts a stack once for each of its frames */
	uint8_t colour;       /* or 0 */
};

static struct text
library_of(const struct code_kinds *code_kinds, const struct profile *profile, uint32_t frame)
{
	const enum frame_kind kind = code_kinds->by_frame[frame];
	const struct text named = frame_library(profile_name(profile, frame));

	if (kind != KIND_NATIVE && kind != KIND_CPP)
		return text_of("");
	return named.length > 0 ? named : profile_library(profile, frame);
}

/* The heaviest that has no colour, or 0. */
static uint32_t
next_library(const struct table *libraries)
{
	const struct library *best = nullptr;
	uint32_t best_id = 0;

	for (uint32_t id = 0; (id = table_next(libraries, id)) != 0;) {
		const struct library *const library = table_value(libraries, id);

		if (library->colour != 0 || library->total == 0 ||
			(best != nullptr &&
				(library->self != best->self ? library->self < best->self :
							       library->total <= best->total)))
			continue;
		best = library;
		best_id = id;
	}
	return best_id;
}

void
libraries_colour(struct code_kinds *code_kinds, const struct profile *profile)
{
	const struct call_tree *const tree = &profile->tree;
	AUTO_FREE uint32_t *const ids = allocate(profile->frame_count, sizeof(*ids)); /* by frame */
	struct palette *const palette = &code_kinds->palette;
	struct table libraries;

	table_init(&libraries, sizeof(struct library));
	for (uint32_t frame = 0; frame < profile->frame_count; frame++) {
		const struct text name = library_of(code_kinds, profile, frame);

		ids[frame] = name.length > 0 ? table_intern(&libraries, name) : 0;
	}
	for (uint32_t call = 1; libraries.count > 0 && call < tree->stacks.count; call++) {
		const uint32_t id = ids[stack_top(&tree->stacks, call)];

		if (id == 0)
			continue;

		struct library *const library = table_value(&libraries, id);

		library->self += call_self(tree, call);
		library->total += call_total(tree, call);
	}
	for (uint32_t id; palette->count < PALETTE_LIMIT && (id = next_library(&libraries)) != 0;) {
		((struct library *)table_value(&libraries, id))->colour = (uint8_t)palette->count;
		palette_add_library(
			palette, arena_copy(&code_kinds->arena, table_key(&libraries, id)).bytes);
	}
	for (uint32_t frame = 0; frame < profile->frame_count; frame++) {
		const struct library *const library = ids[frame] != 0 ?
			table_value(&libraries, ids[frame]) :
			nullptr;

		code_kinds->colours[frame] = library != nullptr && library->colour != 0 ?
			library->colour :
			code_kinds->by_frame[frame];
	}
	table_free(&libraries);
}
