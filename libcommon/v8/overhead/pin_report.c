#include "v8/overhead/pin_report.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/table.h"
#include "io/lines.h"

/* Each is NUMBER_NONE until its line has come. A later line replaces an earlier one. */
struct code_lines {
	uint64_t insns;
	uint64_t events;
};

struct pin_report {
	struct line_reader lines;
	struct table codes;
	uint64_t total; /* of thread 0, or NUMBER_NONE */
};

static struct code_lines *
lines_of(struct pin_report *pin, uint64_t code)
{
	const size_t known = pin->codes.count;
	struct code_lines *const lines = table_get(&pin->codes, table_number_key(&code));

	if (pin->codes.count > known)
		*lines = (struct code_lines){ NUMBER_NONE, NUMBER_NONE };
	return lines;
}

/* Where the value of "NAME(CODE)" goes, or NULL. Anything may come before the name. */
static uint64_t *
destination_of(struct pin_report *pin, struct text key)
{
	const char *const opening = memrchr(key.bytes, '(', key.length);
	uint64_t code;

	if (opening == nullptr || !text_ends(key, ")"))
		return nullptr;

	const struct text name = { key.bytes, (size_t)(opening - key.bytes) };

	if (!parse_decimal((struct text){ opening + 1, key.length - name.length - 2 }, &code) ||
		code >= NUMBER_NONE)
		return nullptr;
	if (text_ends(name, "checkInsts"))
		return &lines_of(pin, code)->insns;
	if (text_ends(name, "checkEvents"))
		return &lines_of(pin, code)->events;
	return text_ends(name, "threadInsts") && code == 0 && pin->total == NUMBER_NONE ?
		&pin->total :
		nullptr;
}

static void
read_line(struct pin_report *pin, struct text line)
{
	struct text key;
	uint64_t value;

	if (!text_split(&line, '=', &key) || line.bytes == nullptr)
		return;

	uint64_t *const destination = destination_of(pin, text_trim(key));

	if (destination == nullptr)
		return;
	if (parse_decimal(text_trim(line), &value) && value < NUMBER_NONE)
		*destination = value;
	else
		lines_reject(&pin->lines, "the count is not a whole number");
}

static uint64_t
useful_work(struct pin_report *pin, const struct v8_overhead_count counts[], size_t count)
{
	const char *problem = pin->total == NUMBER_NONE || pin->total == 0 ?
		"has no count for threadInsts(0)" :
		nullptr;
	uint64_t left = pin->total;

	if (!lines_are_sound(&pin->lines))
		return NUMBER_UNKNOWN;
	for (size_t i = 0; problem == nullptr && i < count; i++)
		if (ckd_sub(&left, left, counts[i].insns))
			problem = "its codes have more instructions than threadInsts(0)";
	if (problem == nullptr)
		return left;
	report_add(pin->lines.report, STATUS_DAMAGED, "%s: %s, so the useful work is unknown",
		lines_name(&pin->lines), problem);
	return NUMBER_UNKNOWN;
}

static int
by_category_and_size(const void *left, const void *right)
{
	const struct v8_overhead_count *const a = left;
	const struct v8_overhead_count *const b = right;

	if (a->overhead.category != b->overhead.category)
		return a->overhead.category < b->overhead.category ? -1 : 1;
	if (a->insns != b->insns)
		return a->insns > b->insns ? -1 : 1;
	return (a->overhead.code > b->overhead.code) - (a->overhead.code < b->overhead.code);
}

struct v8_overhead_count *
v8_read_pin_report(const struct cursor *cursor, struct report *report, size_t *count)
{
	struct pin_report pin = { .total = NUMBER_NONE };
	struct text line;

	lines_open(&pin.lines, cursor, report);
	table_init(&pin.codes, sizeof(struct code_lines));
	(void)lines_of(&pin, 0);
	while (lines_next(&pin.lines, &line))
		read_line(&pin, line);

	struct v8_overhead_count *const counts = allocate(pin.codes.count, sizeof(*counts));

	*count = 0;
	for (uint32_t id = 0; (id = table_next(&pin.codes, id)) != 0;) {
		const struct code_lines *const lines = table_value(&pin.codes, id);
		uint64_t code;

		memcpy(&code, table_key(&pin.codes, id).bytes, sizeof(code));
		if (code == 0 || lines->insns != NUMBER_NONE)
			counts[(*count)++] = (struct v8_overhead_count){ v8_overhead_of(code),
				lines->insns, lines->events };
	}
	counts[0].insns = useful_work(&pin, counts + 1, *count - 1);
	qsort(counts, *count, sizeof(*counts), by_category_and_size);
	table_free(&pin.codes);
	lines_close(&pin.lines);
	return counts;
}
