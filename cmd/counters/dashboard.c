#include "dashboard.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/table.h"
#include "base/unicode.h"
#include "base/vec.h"
#include "terminal.h"
#include "tsv/escape.h"

constexpr int FRAME_PERIOD = MICROSECONDS / 25;
constexpr size_t FILTER_SIZE = 64;
constexpr int OTHER_LINES = 2; /* the heading and the status */

struct slot {
	struct meter meter;
	uint64_t sample; /* in which it was last set */
};

struct dashboard {
	const struct report *report;
	struct table slots;
	uint64_t sample;

	char filter[FILTER_SIZE];
	bool is_typing;
	bool is_moving_only;
	bool has_quit;
	size_t top; /* among the meters that are shown; drawing brings it within them */
	size_t page;
	size_t dismissed; /* the length of the report's messages at the last key */

	VEC(const struct meter *) shown;
	struct buffer frame;
	uint64_t drawn_at;
};

struct dashboard *
dashboard_open(bool is_moving_only, struct report *report)
{
	if (!terminal_take(report))
		return nullptr;

	struct dashboard *const dashboard = allocate(1, sizeof(*dashboard));

	dashboard->report = report;
	dashboard->is_moving_only = is_moving_only;
	table_init(&dashboard->slots, sizeof(struct slot));
	return dashboard;
}

void
dashboard_begin(struct dashboard *dashboard)
{
	dashboard->sample++;
}

void
dashboard_set(struct dashboard *dashboard, uint64_t group, uint64_t item,
	const struct measurement *measurement)
{
	const uint64_t key[] = { group, item };
	struct slot *const slot = table_get(
		&dashboard->slots, (struct text){ (const char *)key, sizeof(key) });

	meter_set(&slot->meter, measurement);
	slot->sample = dashboard->sample;
}

/* Returns the length of the longest name. */
static size_t
choose_meters(struct dashboard *dashboard)
{
	size_t longest = 0;

	dashboard->shown.count = 0;
	for (uint32_t id = 0; (id = table_next(&dashboard->slots, id)) != 0;) {
		const struct slot *const slot = table_value(&dashboard->slots, id);
		const struct meter *const meter = &slot->meter;

		if ((slot->sample != dashboard->sample && !meter->last.is_final) ||
			(dashboard->is_moving_only && !meter->has_moved) ||
			strcasestr(meter->name.bytes, dashboard->filter) == nullptr)
			continue;
		vec_push(&dashboard->shown, meter);
		longest = (size_t)max_u64(longest, utf8_width(buffer_text(&meter->name)));
	}
	return longest;
}

/* The heading and a page of meters, each line erased first. Returns how many meters there were. */
static size_t
draw_table(struct dashboard *dashboard, struct terminal_size size)
{
	const struct meter_columns columns = meter_lay_out(choose_meters(dashboard), size.columns);
	struct buffer *const frame = &dashboard->frame;

	dashboard->page = size.rows > OTHER_LINES ? size.rows - OTHER_LINES : 0;

	const size_t count = (size_t)min_u64(dashboard->page, dashboard->shown.count);

	dashboard->top = (size_t)min_u64(dashboard->top, dashboard->shown.count - count);
	buffer_add(frame, text_of(STYLE_REVERSE));
	meter_draw_heading(&columns, frame);
	buffer_add(frame, text_of(STYLE_PLAIN "\n"));
	for (size_t i = 0; i < count; i++) {
		const struct meter *const meter = dashboard->shown.at[dashboard->top + i];
		const bool is_lit = meter->last.has_delta && meter->last.is_changed;

		buffer_add(frame, text_of(is_lit ? ERASE_LINE STYLE_BOLD : ERASE_LINE));
		meter_draw(meter, &columns, frame);
		buffer_add(frame, text_of(STYLE_PLAIN "\n"));
	}
	return count;
}

static void
describe_state(const struct dashboard *dashboard, size_t count, struct buffer *status)
{
	struct text unseen = text_after(
		buffer_text(&dashboard->report->messages), dashboard->dismissed);
	struct text message = {};

	if (count > 0)
		buffer_printf(status, "%zu-%zu of ", dashboard->top + 1, dashboard->top + count);
	buffer_printf(status, "%zu%s  ", dashboard->shown.count,
		dashboard->is_moving_only ? " changing" : "");
	if (dashboard->is_typing || dashboard->filter[0] != '\0')
		buffer_printf(
			status, "/%s%s  ", dashboard->filter, dashboard->is_typing ? "_" : "");
	while (unseen.length > 0)
		(void)text_split(&unseen, '\0', &message);
	if (message.length > 0)
		buffer_printf(status, "q quit  %s", message.bytes);
	else if (dashboard->is_typing)
		buffer_printf(status, "Enter keep  Esc clear");
	else
		buffer_printf(status, "q quit  / filter  c %s  ↑↓ scroll",
			dashboard->is_moving_only ? "all" : "changing");
}

static void
draw(struct dashboard *dashboard)
{
	const struct terminal_size size = terminal_size();
	struct buffer *const frame = &dashboard->frame;
	AUTO_BUFFER struct buffer status = {};
	AUTO_BUFFER struct buffer safe = {};

	frame->length = 0;
	buffer_add(frame, text_of(MOVE_HOME));
	describe_state(dashboard, draw_table(dashboard, size), &status);
	escape_for_terminal(&safe, buffer_text(&status));
	buffer_printf(frame, ERASE_BELOW MOVE_TO_ROW STYLE_REVERSE, size.rows);
	buffer_fill(&safe, ' ', size.columns);
	buffer_add(frame, utf8_prefix(buffer_text(&safe), size.columns));
	buffer_add(frame, text_of(STYLE_PLAIN));
	terminal_write(buffer_text(frame));
	dashboard->drawn_at = clock_microseconds(CLOCK_MONOTONIC);
}

static void
type_into_filter(struct dashboard *dashboard, int key)
{
	char *const filter = dashboard->filter;
	const struct text typed = text_of(filter);

	if (key == '\n' || key == '\r' || key == KEY_ESCAPE)
		dashboard->is_typing = false;
	if (key == KEY_ESCAPE || key == CONTROL('U')) {
		filter[0] = '\0';
	} else if (key == KEY_DELETE || key == '\b') {
		filter[utf8_prefix(typed, max_u64(utf8_width(typed), 1) - 1).length] = '\0';
	} else if (key >= ' ' && typed.length + 1 < FILTER_SIZE) {
		filter[typed.length] = (char)key;
		filter[typed.length + 1] = '\0';
	}
	dashboard->top = 0;
}

static void
obey(struct dashboard *dashboard, int key)
{
	switch (key) {
	case 'q':
	case EVENT_HANGUP:
		dashboard->has_quit = true;
		break;
	case '/':
		dashboard->is_typing = true;
		/* fall through */
	case KEY_ESCAPE:
		dashboard->filter[0] = '\0';
		break;
	case 'c':
		dashboard->is_moving_only = !dashboard->is_moving_only;
		/* fall through */
	case 'g':
	case KEY_HOME:
		dashboard->top = 0;
		break;
	case 'G':
	case KEY_END:
		dashboard->top = dashboard->shown.count;
		break;
	case 'k':
	case KEY_UP:
		dashboard->top -= dashboard->top > 0;
		break;
	case 'j':
	case KEY_DOWN:
		dashboard->top++;
		break;
	case 'b':
	case KEY_PAGE_UP:
		dashboard->top -= (size_t)min_u64(dashboard->top, dashboard->page);
		break;
	case ' ':
	case KEY_PAGE_DOWN:
		dashboard->top += dashboard->page;
		break;
	default:
		break;
	}
}

bool
dashboard_show(struct dashboard *dashboard, uint64_t duration)
{
	const uint64_t start = clock_microseconds(CLOCK_MONOTONIC);

	if (duration >= FRAME_PERIOD || start - dashboard->drawn_at >= FRAME_PERIOD)
		draw(dashboard);
	while (!dashboard->has_quit) {
		const uint64_t passed = min_u64(
			clock_microseconds(CLOCK_MONOTONIC) - start, duration);
		const int event = terminal_wait(
			duration == NUMBER_NONE ? duration : duration - passed);

		if (event == EVENT_TIMEOUT)
			return true;
		if (event != EVENT_REDRAW)
			dashboard->dismissed = dashboard->report->messages.length;
		if (dashboard->is_typing && event <= UINT8_MAX)
			type_into_filter(dashboard, event);
		else
			obey(dashboard, event);
		draw(dashboard);
	}
	return false;
}

void
dashboard_close(struct dashboard *dashboard)
{
	terminal_give_back();
	if (!dashboard->has_quit && dashboard->slots.count > 0) {
		dashboard->frame.length = 0;
		(void)draw_table(dashboard, terminal_size());
		terminal_write(buffer_text(&dashboard->frame));
	}
	for (uint32_t id = 0; (id = table_next(&dashboard->slots, id)) != 0;)
		meter_free(&((struct slot *)table_value(&dashboard->slots, id))->meter);
	table_free(&dashboard->slots);
	free((void *)dashboard->shown.at);
	buffer_free(&dashboard->frame);
	free(dashboard);
}
