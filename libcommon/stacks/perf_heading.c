#include "stacks/perf_heading.h"

#include "base/clock.h"
#include "base/number.h"

/* A period is padded to this many columns, and a thread's id to fewer. */
constexpr size_t PERIOD_WIDTH = 10;

/* Move the first word of *rest to *word. */
static bool
next_word(struct text *rest, struct text *word)
{
	size_t start = 0;

	while (start < rest->length && rest->bytes[start] == ' ')
		start++;

	size_t end = start;

	while (end < rest->length && rest->bytes[end] != ' ')
		end++;
	*word = (struct text){ rest->bytes + start, end - start };
	*rest = text_after(*rest, end);
	return word->length > 0;
}

static struct text
last_word(struct text text)
{
	return text_after_last(text_trim(text), ' ');
}

static struct text
before(struct text text, struct text word)
{
	return (struct text){ text.bytes, (size_t)(word.bytes - text.bytes) };
}

/* The kernel gives -1 for a thread that has been reaped. */
static bool
parse_id(struct text text, uint64_t *id)
{
	uint64_t number = NUMBER_UNKNOWN;

	if (!text_is(text, "-1") && (!parse_decimal(text, &number) || number > INT32_MAX))
		return false;
	*id = number;
	return true;
}

static bool
parse_ids(struct text word, struct sample *sample)
{
	struct text first;
	uint64_t tgid;

	(void)text_split(&word, '/', &first);
	if (word.bytes == nullptr)
		return parse_id(first, &sample->pid);
	if (!parse_id(first, &tgid) || !parse_id(word, &sample->pid))
		return false;
	sample->tgid = tgid;
	return true;
}

static bool
is_made_of(struct text word, const char *bytes)
{
	for (size_t i = 0; i < word.length; i++)
		if (strchr(bytes, word.bytes[i]) == nullptr)
			return false;
	return word.length > 0;
}

static bool
is_cpu(struct text word)
{
	return text_starts(word, "[") && is_made_of(word, "[-0123456789]");
}

/* The name of a process may hold anything, so the fields after it are taken from the end. */
static void
parse_start(struct text start, struct sample *sample)
{
	struct text word = last_word(start);
	uint64_t number;

	if (sample->time == NUMBER_UNKNOWN && parse_decimal(word, &number)) {
		const struct text earlier = last_word(before(start, word));
		const char *const from = earlier.length > 0 ? earlier.bytes + earlier.length + 1 :
							      start.bytes;

		if ((size_t)(word.bytes + word.length - from) >= PERIOD_WIDTH) {
			sample->period = number;
			word = last_word(start = before(start, word));
		}
	}
	if (text_has(word, ':') && text_has(word, '.') && is_made_of(word, "0123456789:.")) {
		word = last_word(start = before(start, word));
		word = last_word(start = before(start, word));
	}
	if (is_made_of(word, "KUHGgMESp") &&
		is_made_of(last_word(before(start, word)), "[-0123456789/]"))
		word = last_word(start = before(start, word));
	if (is_cpu(word))
		word = last_word(start = before(start, word));
	if (word.length > 0 && parse_ids(word, sample))
		start = before(start, word);
	if (text_trim(start).length > 0)
		sample->process = text_trim(start);
}

static uint64_t
microseconds(struct text time)
{
	struct text whole;
	uint64_t seconds;
	uint64_t fraction;

	(void)text_split(&time, '.', &whole);
	time.length = strlen("000100");
	return parse_decimal(whole, &seconds) && parse_decimal(time, &fraction) &&
			seconds <= UINT32_MAX ?
		seconds * MICROSECONDS + fraction :
		NUMBER_UNKNOWN;
}

/*
 * The first field that cannot be a part of the process's name: the time, or else the event or IP.
 */
static struct text
find_landmark(struct text line)
{
	struct text landmark = text_after(line, line.length);
	struct text rest = line;

	for (struct text word; next_word(&rest, &word);) {
		if (is_perf_time(word))
			return word;
		if (landmark.length == 0 && (text_ends(word, ":") || is_perf_address(line, word)))
			landmark = word;
	}
	return landmark;
}

struct text
perf_parse_heading(struct text line, struct sample *sample)
{
	const struct text start = before(line, find_landmark(line));
	struct text rest = text_after(line, start.length);
	struct text frame = {};
	struct text word;
	uint64_t period;

	if (next_word(&rest, &word) && is_perf_time(word)) {
		sample->time = microseconds(word);
		if (next_word(&rest, &word) && !is_perf_address(line, word) &&
			parse_decimal(word, &period)) {
			sample->period = period;
			(void)next_word(&rest, &word);
		}
	}
	if (text_ends(word, ":") || text_starts(word, "PERF_RECORD_"))
		sample->event = (struct text){ word.bytes, word.length - text_ends(word, ":") };
	parse_start(start, sample);
	/* Of two addresses the first is that of the data. */
	for (; word.length > 0; (void)next_word(&rest, &word))
		if (is_perf_address(line, word))
			frame = text_after(line, before(line, word).length);
	return frame;
}
