#include "meter.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/number.h"
#include "base/unicode.h"
#include "terminal.h"
#include "tsv/escape.h"

/* A value and a rate are each a number, set to the right, and then a unit. */
constexpr int VALUE_DIGITS = 13;
constexpr int VALUE_WIDTH = VALUE_DIGITS + 9;
constexpr int RATE_DIGITS = 6;
constexpr int RATE_WIDTH = RATE_DIGITS + 8;
constexpr int LEAST_NAME = 20;
constexpr int LEAST_SPARKLINE = 8;

static void
add_point(struct meter *meter, double point)
{
	meter->points[meter->point_count++ % METER_POINTS] = (float)point;
}

static void
restart(struct meter *meter, const struct measurement *measurement)
{
	meter->name.length = meter->point_count = 0;
	meter->first_value = measurement->value;
	meter->has_moved = false;
	if (measurement->group.length > 0) {
		escape_for_terminal(&meter->name, measurement->group);
		buffer_add_byte(&meter->name, ' ');
	}
	escape_for_terminal(&meter->name, measurement->name);
	*buffer_reserve(&meter->name, 1) = '\0';
}

void
meter_set(struct meter *meter, const struct measurement *measurement)
{
	if (measurement->has_delta) {
		meter->rate = (double)measurement->delta * MICROSECONDS /
			(double)max_u64(measurement->time - meter->last.time, 1);
		meter->has_moved |= measurement->is_changed;
	} else {
		restart(meter, measurement);
	}
	/* Levels count from the first, so that a float keeps the small moves of a large one. */
	if (measurement->is_gauge)
		add_point(meter, (double)measurement->value - (double)meter->first_value);
	else if (measurement->has_delta)
		add_point(meter, meter->rate);
	meter->last = *measurement;
	meter->string.length = 0;
	if (measurement->string.bytes != nullptr)
		escape_for_terminal(&meter->string, measurement->string);
}

void
meter_free(struct meter *meter)
{
	buffer_free(&meter->name);
	buffer_free(&meter->string);
}

struct meter_columns
meter_lay_out(size_t longest_name, size_t width)
{
	const size_t others = 1 + VALUE_WIDTH + RATE_WIDTH + LEAST_SPARKLINE;
	const size_t room = width > others + LEAST_NAME ? width - others : LEAST_NAME;
	const size_t name_width = (size_t)min_u64(max_u64(longest_name, strlen("NAME")), room);

	return (struct meter_columns){
		.name_width = name_width,
		.value_at = name_width + 1,
		.rate_at = name_width + 1 + VALUE_WIDTH,
		.sparkline_at = name_width + 1 + VALUE_WIDTH + RATE_WIDTH,
		.width = width,
	};
}

/* Some characters are two cells wide, so only the terminal knows where it is. */
static void
move_to(struct buffer *line, size_t column)
{
	buffer_printf(line, MOVE_TO_COLUMN, column + 1);
}

void
meter_draw_heading(const struct meter_columns *columns, struct buffer *line)
{
	const size_t start = line->length;
	const bool has_rates = columns->sparkline_at <= columns->width;

	buffer_printf(line, "%-*s%*s%*s%*s%*s", (int)columns->value_at, "NAME", VALUE_DIGITS,
		"VALUE", VALUE_WIDTH - VALUE_DIGITS + RATE_DIGITS, has_rates ? "RATE" : "",
		RATE_WIDTH - RATE_DIGITS, "", -(int)columns->width, "HISTORY");
	line->length = start + columns->width;
}

/* Names differ at both ends, so a long text loses its middle. */
static void
draw_text(struct buffer *line, struct text text, size_t width)
{
	const size_t length = utf8_width(text);

	if (length > width && width > 0) {
		const size_t head = (width - 1) / 3;

		buffer_add(line, utf8_prefix(text, head));
		buffer_add(line, text_of("…"));
		text = text_after(text, utf8_prefix(text, length - (width - 1 - head)).length);
		/* The cut fell inside a wide character. */
		if (utf8_width(text) > width - 1 - head)
			text = text_after(text, utf8_prefix(text, 2).length);
	}
	buffer_add(line, text);
}

/* Three figures, and the prefix or unit that goes with them. */
static void
draw_scaled(struct buffer *line, int width, double number, enum meter_scale scale)
{
	static const struct {
		double first, step;
		const char *units[7];
	} scales[] = {
		[SCALE_PLAIN] = { 1, 1000, { "", "k", "M", "G", "T", "P", "E" } },
		[SCALE_BYTES] = { 1, 1024, { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" } },
		[SCALE_SECONDS] = { 1e-9, 1000, { "ns", "us", "ms", "s" } },
	};
	const char *const *const units = scales[scale].units;
	double size = (number < 0 ? -number : number) / scales[scale].first;
	size_t step = 0;

	for (; size >= 999.5 && step + 1 < countof(scales->units) && units[step + 1] != nullptr;
		step++)
		size /= scales[scale].step;

	const bool is_whole = step == 0 && size == (double)(uint64_t)size;
	const int decimals = is_whole ? 0 : (size < 99.95) + (size < 9.995);

	buffer_printf(line, "%*.*f %s", width, decimals, number < 0 ? -size : size,
		size == 0 && scale == SCALE_SECONDS ? "s" : units[step]);
}

static double
in_scale(const struct measurement *measurement, double number)
{
	return measurement->scale == SCALE_SECONDS ? number / measurement->per_second : number;
}

static void
draw_value(struct buffer *line, const struct measurement *last)
{
	const int64_t too_long = 10000000000000;

	if (last->scale == SCALE_PLAIN && last->value < too_long && last->value > -too_long / 10)
		buffer_printf(line, "%*" PRId64 " ", VALUE_DIGITS, last->value);
	else
		draw_scaled(line, VALUE_DIGITS, in_scale(last, (double)last->value), last->scale);
	if (last->scale != SCALE_PLAIN)
		return;
	if (line->bytes[line->length - 1] != ' ')
		buffer_add_byte(line, ' ');
	if (last->has_samples)
		buffer_printf(line, "n=%" PRId64, last->samples);
	else if (last->unit != nullptr)
		buffer_add(line, text_of(last->unit));
}

static void
draw_sparkline(struct buffer *line, const struct meter *meter, size_t width)
{
	static const char *const bars[] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	const size_t end = meter->point_count;
	const size_t start = end - (size_t)min_u64(end, min_u64(width, METER_POINTS));
	float low = meter->last.is_gauge ? meter->points[start % METER_POINTS] : 0;
	float high = low;

	for (size_t i = start; i < end; i++) {
		const float point = meter->points[i % METER_POINTS];

		low = point < low ? point : low;
		high = point > high ? point : high;
	}
	for (size_t i = start; i < end; i++) {
		const float above = meter->points[i % METER_POINTS] - low;
		/* Only the lowest value gets the lowest bar, so any activity shows. */
		const size_t bar = above > 0 ? 1 + (size_t)(above / (high - low) * 6.5F) : 0;

		buffer_add(line, text_of(bars[bar]));
	}
}

void
meter_draw(const struct meter *meter, const struct meter_columns *columns, struct buffer *line)
{
	const struct measurement *const last = &meter->last;

	draw_text(line, buffer_text(&meter->name),
		(size_t)min_u64(columns->name_width, columns->width));
	if (columns->value_at + VALUE_DIGITS > columns->width)
		return;
	move_to(line, columns->value_at);
	if (last->string.bytes != nullptr) {
		buffer_fill(line, ' ',
			VALUE_DIGITS -
				min_u64(utf8_width(buffer_text(&meter->string)), VALUE_DIGITS));
		draw_text(line, buffer_text(&meter->string), columns->width - columns->value_at);
		return;
	}
	draw_value(line, last);
	if (!meter->has_moved || columns->sparkline_at > columns->width)
		return;
	move_to(line, columns->rate_at);
	draw_scaled(line, RATE_DIGITS, in_scale(last, meter->rate), last->scale);
	buffer_add(line, text_of(last->has_samples ? "n/s" : "/s"));
	move_to(line, columns->sparkline_at);
	draw_sparkline(line, meter, columns->width - columns->sparkline_at);
}
