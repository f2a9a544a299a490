/*
 * An entry of a map is "@name[KEY, KEY]: VALUE". A key that is a stack starts a new line, and has
 * an indented line for each frame, the innermost first. All else is what the script printed.
 */
#include "base/number.h"
#include "stacks/reader.h"

static uint32_t
parse_frame(struct samples *samples, struct text line)
{
	/* kstack(perf) and ustack(perf) indent with a tab. */
	const uint32_t frame = text_starts(line, "\t") ? perf_parse_frame(samples, line) : NO_FRAME;

	return frame != NO_FRAME ? frame : samples_number(samples, without_offset(text_trim(line)));
}

static void
add_keys(struct samples *samples, struct text keys)
{
	for (struct text key; text_split(&keys, ',', &key);)
		if (text_trim(key).length > 0)
			samples_add_key(samples, text_trim(key));
}

/* Take the map's name off the first line of an entry. Returns false for any other line. */
static bool
start_entry(struct samples *samples, struct text *line)
{
	struct text name;

	if (!text_starts(*line, "@") || !text_split(line, '[', &name) || line->bytes == nullptr ||
		text_has(name, ':'))
		return false;
	samples_restart(samples);
	buffer_add(&samples->heading, name);
	samples->sample.event = buffer_text(&samples->heading);
	return true;
}

bool
bpftrace_read_sample(struct samples *samples)
{
	bool is_inside = false;

	for (struct text line; lines_next(&samples->lines, &line);) {
		if (is_inside && line.length > 0 && is_blank(line.bytes[0])) {
			(void)samples_add_frame(samples, line, parse_frame);
			continue;
		}
		if (is_inside && text_starts(line, "@"))
			lines_reject(&samples->lines, "the entry before this one has no value");
		else if (is_inside && line.length > 0 && strchr(",]", line.bytes[0]) == nullptr)
			continue;
		if (!is_inside || text_starts(line, "@"))
			is_inside = start_entry(samples, &line);
		if (!is_inside)
			continue;

		const struct text end = text_after_last(line, ']');

		if (end.length == line.length || !text_starts(end, ":")) {
			add_keys(samples, line);
			continue;
		}
		add_keys(samples, (struct text){ line.bytes, line.length - end.length - 1 });
		if (parse_decimal(text_trim(text_after(end, 1)), &samples->sample.count) &&
			samples->sample.count < NUMBER_NONE)
			return true;
		lines_reject(&samples->lines,
			"the value is no whole number, as that of count() or sum() is");
		is_inside = false;
	}
	if (is_inside)
		samples_reject_cut(samples);
	return false;
}
