#include "render/callchart.h"

#include "render/barchart.h"
#include "tsv/escape.h"

/* After this many levels the indentation starts again, so lines stay short at any depth. */
constexpr size_t INDENTATION_LIMIT = 32;

struct drawing {
	const struct callchart *chart;
	struct barchart bars;
	struct sink *sink; /* NULL while the rows are measured */
	struct buffer numbers, key;
};

static void
take_row(struct drawing *drawing, struct barchart_row row)
{
	if (drawing->sink == nullptr) {
		barchart_measure(&drawing->bars, row);
		return;
	}
	barchart_draw(&drawing->bars, row, &drawing->sink->buffer);
	sink_poll(drawing->sink);
}

static void
add_share(struct buffer *numbers, uint64_t weight, uint64_t whole)
{
	buffer_printf(numbers, "%.2f%%", 100 * (double)weight / (double)whole);
}

/* The last of the numbers is the one that the bar shows, and is returned. */
static uint64_t
add_numbers(const struct callchart *chart, const struct listed *row, struct buffer *numbers)
{
	const struct profile *const profile = chart->listing->profile;
	const bool is_flat = chart->listing->view == LISTING_FLAT;
	const uint64_t shown = is_flat ? row->self : row->total;

	if (chart->is_upwards)
		add_share(numbers, row->total,
			call_total(&profile->tree, row->at->path[row->at->depth - 1]));
	else
		profile_print_weight(profile, is_flat ? row->total : row->self, numbers);
	buffer_add_byte(numbers, '\t');
	if (is_flat) {
		add_share(numbers, row->total, profile->whole);
		buffer_add_byte(numbers, '\t');
	}
	profile_print_weight(profile, shown, numbers);
	return shown;
}

static void
indent(struct buffer *key, size_t levels)
{
	const size_t shown = levels % INDENTATION_LIMIT;

	if (shown < levels)
		buffer_printf(key, "+%zu ", levels - shown);
	for (size_t i = 0; i < shown; i++)
		buffer_add(key, text_of("│ "));
}

static void
take_listed(void *argument, const struct listed *row)
{
	static const char *const arrows[RELATIONS] = {
		[RELATION_CALLER] = "← ", [RELATION_FRAME] = "", [RELATION_CALLEE] = "→ "
	};
	struct drawing *const drawing = argument;

	drawing->numbers.length = drawing->key.length = 0;

	const uint64_t shown = add_numbers(drawing->chart, row, &drawing->numbers);

	/* The key is the last cell, so its width does not matter. */
	if (drawing->sink != nullptr) {
		if (row->at != nullptr)
			indent(&drawing->key, row->at->depth - 1);
		buffer_add(&drawing->key, text_of(arrows[row->relation]));
		escape_for_terminal(
			&drawing->key, profile_name(drawing->chart->listing->profile, row->frame));
	}
	take_row(drawing,
		(struct barchart_row){ buffer_text(&drawing->numbers), buffer_text(&drawing->key),
			(double)shown, false });
}

static void
take_all(struct drawing *drawing)
{
	const struct callchart *const chart = drawing->chart;
	const char *names = chart->is_upwards ? "of parent\ttotal" : "self\ttotal";

	if (chart->listing->view == LISTING_FLAT)
		names = "total\t%\tself";
	if (chart->has_header)
		take_row(drawing,
			(struct barchart_row){ text_of(names), text_of("frame"), 0, true });
	listing_each(chart->listing, take_listed, drawing);
}

void
callchart_print(const struct callchart *chart, struct sink *sink)
{
	struct drawing drawing = { .chart = chart,
		.bars.whole = (double)chart->listing->profile->whole };

	take_all(&drawing);
	drawing.sink = sink;
	take_all(&drawing);
	buffer_free(&drawing.numbers);
	buffer_free(&drawing.key);
}
