#include "render/flamegraph/scene.h"

#include <stdlib.h>

#include "base/digits.h"
#include "base/memory.h"
#include "base/number.h"
#include "profile/outline.h"
#include "render/flamegraph/xml.h"

/* Of a frame in the still picture, in tenths of a pixel. */
constexpr size_t LEAST_WIDTH = 10;
constexpr int LEAST_WIDTH_WITH_TITLE = 40;
constexpr int GAP = 5;
constexpr int LEAST_LABEL_CELLS = 3;
/* Above this row, frames too narrow for a title do not make the picture any higher. */
constexpr int SPIRE_DEPTH = 40;
/* libxml2 refuses 10 MB of text in one piece, so empty comments break it up. */
constexpr size_t PIECE_SIZE = 1 << 20;

/* How a frame looks wherever it is. The texts are XML. */
struct look {
	struct text name, short_name;
	char index[8]; /* in base 36, padded with NULs */
	uint8_t index_length;
	char shade;
};

struct painter {
	struct scene *scene;
	const struct profile *profile;
	const struct code_kinds *code_kinds;
	double tenths_per_weight;

	struct look *looks; /* by frame, made at first sight */
	uint32_t look_count;
	struct arena arena;
	struct buffer scratch;

	/*
	 * For each call on the way to the current one: the weight to the left of its next callee.
	 */
	uint64_t *starts;
	size_t start_capacity;

	bool is_in_stack; /* a line of the stacks is begun, at stack_start */
	size_t stack_start;
};

static void
end_line(struct buffer *data, size_t line_start)
{
	buffer_add_byte(data, '\n');
	if (line_start / PIECE_SIZE != data->length / PIECE_SIZE)
		buffer_add(data, text_of("<!---->"));
}

static void
add_number(struct buffer *buffer, uint64_t number)
{
	buffer_commit(buffer, put_decimal(buffer_reserve(buffer, DIGITS_LIMIT), number));
}

static struct text
add_name(struct painter *painter, struct text name)
{
	struct buffer *const names = &painter->scene->names;
	const size_t start = names->length;

	xml_add_text(names, name);
	return arena_copy(&painter->arena, text_after(buffer_text(names), start));
}

static void
make_look(struct painter *painter, uint32_t frame, struct look *look)
{
	const struct text name = profile_name(painter->profile, frame);
	struct buffer *const names = &painter->scene->names;
	const size_t line_start = names->length;
	uint32_t index = painter->look_count++;

	for (uint32_t rest = index; rest > 0 || look->index_length == 0; rest /= 36)
		look->index_length++;
	for (size_t i = look->index_length; i > 0; i--, index /= 36)
		look->index[i - 1] = "0123456789abcdefghijklmnopqrstuvwxyz"[index % 36];
	look->shade = (char)('0' + table_hash(name) % SHADES);

	painter->scratch.length = 0;
	frame_abridge(&painter->scratch, name, painter->code_kinds->by_frame[frame]);
	buffer_add_byte(names, look->shade);
	look->short_name = add_name(painter, buffer_text(&painter->scratch));
	buffer_add_byte(names, '\t');
	look->name = add_name(painter, frame_unmarked(name));
	end_line(names, line_start);
}

void
scene_describe(const struct profile *profile, uint32_t call, struct buffer *text)
{
	const struct call_tree *const tree = &profile->tree;
	const uint64_t *const total = &tree->total[call * tree->sides];

	profile_print_weight(profile, total[0], text);
	if (tree->sides == 2) {
		buffer_add(text, text_of(" → "));
		profile_print_weight(profile, total[1], text);
	}
	if (profile->unit.length > 0) {
		buffer_add_byte(text, ' ');
		xml_add_text(text, profile->unit);
	}
	if (tree->sides == 1 && call != CALL_ROOT)
		buffer_printf(text, ", %.2f%%", 100 * (double)total[0] / (double)profile->whole);
	if (tree->sides == 2 && total[0] > 0)
		buffer_printf(text, ", %+.2f%%",
			100 * ((double)total[1] - (double)total[0]) / (double)total[0]);
}

static void
add_tenths(struct buffer *svg, const char *before, uint64_t tenths)
{
	buffer_add(svg, text_of(before));
	add_number(svg, tenths / 10);
	if (tenths % 10 != 0) {
		buffer_add_byte(svg, '.');
		add_number(svg, tenths % 10);
	}
}

static void
draw_label(struct buffer *svg, const struct look *look, uint64_t left, uint64_t width, size_t depth)
{
	const double room = (double)width / 10 - 1.5 * LABEL_INSET;

	if (room < LEAST_LABEL_CELLS * CELL_WIDTH)
		return;

	const size_t cells = (size_t)(room / CELL_WIDTH);
	const struct text label = xml_width(look->name) <= cells ? look->name : look->short_name;
	const bool fits = xml_width(label) <= cells;

	add_tenths(svg, "<text x=\"", left + 10 * LABEL_INSET);
	add_tenths(svg, "\" y=\"-", 10 * depth * ROW_HEIGHT);
	buffer_add(svg, text_of("\" dy=\"1.13em\">"));
	buffer_add(svg, fits ? label : xml_start_within(label, cells - 1));
	buffer_add(svg, text_of(fits ? "</text>" : "…</text>"));
}

static void
draw_call(struct painter *painter, const struct outline *at, const struct look *look, size_t colour,
	uint64_t start)
{
	struct buffer *const svg = &painter->scene->picture;
	const uint64_t total = call_total(&painter->profile->tree, at->call);

	if ((double)total * painter->tenths_per_weight < LEAST_WIDTH)
		return;

	const uint64_t left = (uint64_t)((double)start * painter->tenths_per_weight);
	const uint64_t width = (uint64_t)((double)(start + total) * painter->tenths_per_weight) -
		left;

	if (at->depth > painter->scene->depth &&
		(width >= LEAST_WIDTH_WITH_TITLE || at->depth <= SPIRE_DEPTH))
		painter->scene->depth = at->depth;
	buffer_add(svg, text_of("<rect class=\""));
	buffer_add_byte(svg, palette_letter(colour));
	buffer_add_byte(svg, look->shade);
	add_tenths(svg, "\" x=\"", left);
	add_tenths(svg, "\" y=\"-", 10 * at->depth * ROW_HEIGHT);
	add_tenths(svg, "\" width=\"", width - GAP);
	add_tenths(svg, "\" height=\"", 10 * (ROW_HEIGHT - 1));
	if (width < LEAST_WIDTH_WITH_TITLE) {
		buffer_add(svg, text_of("\"/>\n"));
		return;
	}
	buffer_add(svg, text_of("\"><title>"));
	buffer_add(svg, look->name);
	buffer_add(svg, text_of(" ("));
	scene_describe(painter->profile, at->call, svg);
	buffer_add(svg, text_of(")</title></rect>"));
	draw_label(svg, look, left, width, at->depth);
	buffer_add_byte(svg, '\n');
}

static void
record_call(
	struct painter *painter, const struct outline *at, const struct look *look, size_t colour)
{
	const struct call_tree *const tree = &painter->profile->tree;
	struct buffer *const stacks = &painter->scene->stacks;

	if (!painter->is_in_stack) {
		painter->stack_start = stacks->length;
		add_number(stacks, at->depth - 1);
		buffer_add_byte(stacks, ' ');
	}

	char *to = buffer_reserve(stacks, sizeof(look->index) + 1);

	memcpy(to, look->index, sizeof(look->index));
	to += look->index_length;
	*to++ = palette_letter(colour);
	buffer_commit(stacks, to);

	painter->is_in_stack = call_self(tree, at->call) == 0;
	if (painter->is_in_stack)
		return;
	for (size_t side = 0; side < tree->sides; side++) {
		buffer_add_byte(stacks, ' ');
		add_number(stacks, tree->self[at->call * tree->sides + side]);
	}
	end_line(stacks, painter->stack_start);
}

static void
paint_call(struct painter *painter, const struct outline *at)
{
	const struct call_tree *const tree = &painter->profile->tree;
	const uint32_t frame = stack_top(&tree->stacks, at->call);
	struct look *const look = &painter->looks[frame];

	if (unlikely(look->index_length == 0))
		make_look(painter, frame, look);
	if (unlikely(at->depth >= painter->start_capacity))
		painter->starts = grow(painter->starts, &painter->start_capacity, at->depth + 1,
			sizeof(*painter->starts));

	const uint64_t start = painter->starts[at->depth - 1];
	const uint64_t *const total = &tree->total[at->call * tree->sides];
	const size_t colour = tree->sides == 2 ? palette_change(total[0], total[1]) :
						 painter->code_kinds->colours[frame];

	painter->starts[at->depth] = start;
	painter->starts[at->depth - 1] += call_total(tree, at->call);
	painter->scene->is_used[colour] = true;
	draw_call(painter, at, look, colour, start);
	record_call(painter, at, look, colour);
}

void
scene_make(struct scene *scene, const struct flamegraph *graph)
{
	const struct profile *const profile = graph->profile;
	struct outline outline = { .profile = profile,
		.order = graph->is_heaviest_first ? OUTLINE_BY_WEIGHT : OUTLINE_BY_NAME };
	struct painter painter = {
		.scene = scene,
		.profile = profile,
		.code_kinds = graph->code_kinds,
		.tenths_per_weight = 10.0 * (graph->width - 2 * MARGIN) /
			(double)max_u64(profile->whole, 1),
		.looks = allocate(profile->frame_count, sizeof(struct look)),
		.starts = allocate(1, sizeof(uint64_t)),
		.start_capacity = 1,
	};

	*scene = (struct scene){ .palette = profile->tree.sides == 2 ?
			&palette_of_changes :
			&graph->code_kinds->palette };
	while (outline_next(&outline))
		paint_call(&painter, &outline);

	free(painter.looks);
	free(painter.starts);
	arena_free(&painter.arena);
	buffer_free(&painter.scratch);
}

void
scene_free(struct scene *scene)
{
	buffer_free(&scene->picture);
	buffer_free(&scene->names);
	buffer_free(&scene->stacks);
}
