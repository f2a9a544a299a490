/*
 * An entry of an aggregation is indented lines: its keys, the frames of its stacks from the
 * innermost on, and its value. A blank line parts two stacks. Lines that are not indented are
 * headings.
 */
#include "base/number.h"
#include "stacks/reader.h"

/* Frames are indented by 14, and other keys by 2. */
constexpr size_t KEY_INDENT_LIMIT = 7;

static uint32_t
parse_frame(struct samples *samples, struct text line)
{
	return samples_number(samples, without_offset(text_trim(line)));
}

/* As under the heading "CPU ID FUNCTION:NAME". */
static bool
is_probe(struct text words)
{
	uint64_t cpu;

	return parse_decimal(first_word(words), &cpu) && text_has(words, ':');
}

bool
dtrace_read_sample(struct samples *samples)
{
	for (struct text line; lines_next(&samples->lines, &line);) {
		const struct text words = text_trim(line);
		const size_t indent = (size_t)(words.bytes - line.bytes);
		const bool is_key = indent <= KEY_INDENT_LIMIT && !text_has(words, '`') &&
			!has_hex_prefix(words);
		uint64_t value;

		if (words.length == 0)
			continue;
		if (indent == 0 || is_probe(words)) {
			if (samples->frames.count > 0)
				lines_reject(
					&samples->lines, "the stack above this line has no value");
			samples_restart(samples);
		} else if (parse_decimal(words, &value) && value < NUMBER_NONE) {
			samples->sample.count = value;
			return true;
		} else if (is_key) {
			samples_add_key(samples, words);
		} else {
			(void)samples_add_frame(samples, line, parse_frame);
		}
	}
	if (samples->frames.count > 0)
		samples_reject_cut(samples);
	return false;
}
