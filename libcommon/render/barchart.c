#include "render/barchart.h"

#include <math.h>

#include "base/number.h"
#include "base/unicode.h"

constexpr size_t BAR_WIDTH = 12;
constexpr int GAP = 2;
/* One long name must not push the later cells of every row off the screen. */
constexpr size_t KEY_WIDTH_LIMIT = 40;

static void
widen(size_t widths[], struct text cells)
{
	struct text cell;

	for (size_t i = 0; i < BARCHART_COLUMNS && text_split(&cells, '\t', &cell); i++)
		if (utf8_width(cell) <= KEY_WIDTH_LIMIT)
			widths[i] = (size_t)max_u64(widths[i], utf8_width(cell));
}

void
barchart_measure(struct barchart *chart, struct barchart_row row)
{
	widen(chart->number_widths, row.numbers);
	widen(chart->key_widths, row.key);
	if (fabs(row.amount) > chart->largest)
		chart->largest = fabs(row.amount);
}

static void
pad(struct buffer *line, const size_t widths[], size_t column, struct text cell)
{
	if (column < BARCHART_COLUMNS && widths[column] > utf8_width(cell))
		buffer_fill(line, ' ', widths[column] - utf8_width(cell));
}

static void
draw_percentage(const struct barchart *chart, struct barchart_row row, struct buffer *line)
{
	if (row.is_header || chart->whole == 0)
		buffer_printf(line, "%*s", chart->is_signed ? 8 : 7, row.is_header ? "%" : "-");
	else
		buffer_printf(line, chart->is_signed ? "%+7.2f%%" : "%6.2f%%",
			100 * row.amount / chart->whole);
}

/* The largest amount fills the bar, in steps of an eighth of a character. */
static void
draw_bar(const struct barchart *chart, double amount, struct buffer *line)
{
	static const char *const eighths[] = { " ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" };
	const double share = chart->largest > 0 ? fabs(amount) / chart->largest : 0;
	uint64_t left = (uint64_t)(8.0 * BAR_WIDTH * share);

	for (size_t i = 0; i < BAR_WIDTH; i++) {
		const uint64_t drawn = min_u64(left, 8);

		buffer_add(line, text_of(eighths[drawn]));
		left -= drawn;
	}
}

void
barchart_draw(const struct barchart *chart, struct barchart_row row, struct buffer *line)
{
	struct text rest = row.numbers;
	struct text cell;

	for (size_t i = 0; text_split(&rest, '\t', &cell); i++) {
		pad(line, chart->number_widths, i, cell);
		buffer_add(line, cell);
		buffer_fill(line, ' ', GAP);
	}
	draw_percentage(chart, row, line);
	buffer_fill(line, ' ', GAP);
	draw_bar(chart, row.amount, line);
	rest = row.key;
	for (size_t i = 0; text_split(&rest, '\t', &cell); i++) {
		buffer_fill(line, ' ', GAP);
		buffer_add(line, cell);
		if (rest.bytes != nullptr)
			pad(line, chart->key_widths, i, cell);
	}
	buffer_add_byte(line, '\n');
}
