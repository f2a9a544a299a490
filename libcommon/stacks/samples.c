#include "stacks/samples.h"

#include "base/number.h"
#include "stacks/reader.h"

/* The comments of perf script --header come first, and are long on a large machine. */
constexpr size_t SNIFF_LIMIT = 256 << 10;
/* A line has an address, so there can be many for one frame. */
constexpr size_t CACHED_LINES_LIMIT = 1 << 18;

enum stack_text
samples_sniff(struct cursor *cursor)
{
	for (size_t wanted = 1;; wanted = cursor_left(cursor) + cursor_left(cursor) / 4 + 1) {
		const size_t length = cursor_fill(cursor, wanted);
		const struct text start = text_skip_bom(
			(struct text){ (const char *)cursor->at, length });
		const enum stack_text kind = magic_stack_text((struct text){
			start.bytes, start.length - text_after_last(start, '\n').length });

		if (kind != STACK_TEXT_OTHER || length < wanted || length >= SNIFF_LIMIT)
			return kind;
	}
}

struct samples *
samples_open(const struct cursor *cursor, enum stack_text kind,
	const struct sample_options *options, struct report *report)
{
	struct samples *const samples = allocate(1, sizeof(*samples));

	samples->options = options;
	samples->kind = kind;
	lines_open(&samples->lines, cursor, report);
	table_init(&samples->frames_by_line, sizeof(uint32_t));
	table_init(&samples->roots, 0);
	return samples;
}

void
samples_close(struct samples *samples)
{
	lines_close(&samples->lines);
	table_free(&samples->frames_by_line);
	table_free(&samples->roots);
	buffer_free(&samples->heading);
	buffer_free(&samples->name);
	free(samples->keys.at);
	free(samples->frames.at);
	free(samples);
}

void
samples_restart(struct samples *samples)
{
	samples->keys.count = samples->frames.count = samples->heading.length = 0;
	samples->sample = (struct sample){ .count = 1,
		.time = NUMBER_UNKNOWN,
		.pid = NUMBER_UNKNOWN,
		.tgid = NUMBER_UNKNOWN,
		.period = NUMBER_UNKNOWN };
}

void
samples_reject_cut(struct samples *samples)
{
	if (lines_are_sound(&samples->lines))
		lines_reject(&samples->lines, "the file ends inside a stack");
}

bool
samples_add_frame(struct samples *samples, struct text line, frame_parser *parse)
{
	struct table *const cache = &samples->frames_by_line;
	const uint32_t *const known = table_look_up(cache, line);
	const size_t count = samples->frames.count;
	const uint32_t frame = likely(known != nullptr) ? *known : parse(samples, line);

	if (unlikely(frame == NO_FRAME))
		return false;
	if (unlikely(known == nullptr) && samples->frames.count == count) {
		if (cache->count == CACHED_LINES_LIMIT) {
			table_free(cache);
			table_init(cache, sizeof(frame));
		}
		*(uint32_t *)table_get(cache, line) = frame;
	}
	vec_push(&samples->frames, frame);
	return true;
}

void
samples_add_key(struct samples *samples, struct text name)
{
	vec_push(&samples->keys, samples_number(samples, name));
}

struct text
without_offset(struct text symbol)
{
	const struct text offset = text_after_last(symbol, '+');
	uint64_t number;

	if (offset.length < symbol.length &&
		(has_hex_prefix(offset) ? parse_hex(text_after(offset, 2), &number) :
					  parse_decimal(offset, &number)))
		symbol.length -= 1 + offset.length;
	return symbol;
}

struct text
first_word(struct text text)
{
	struct text word;

	return text_split(&text, ' ', &word) ? word : text_of("");
}

const struct sample *
samples_next(struct samples *samples)
{
	static bool (*const readers[])(struct samples *) = {
		[STACK_TEXT_PERF] = perf_read_sample,
		[STACK_TEXT_BPFTRACE] = bpftrace_read_sample,
		[STACK_TEXT_DTRACE] = dtrace_read_sample,
	};
	struct stack_tree *const stacks = samples->options->stacks;
	uint32_t stack = STACK_EMPTY;

	samples_restart(samples);
	if (!readers[samples->kind](samples))
		return nullptr;
	if (samples->keys.count + samples->frames.count == 0)
		samples_add_key(samples, (struct text){});
	for (size_t i = 0; i < samples->keys.count; i++)
		stack = stack_push(stacks, stack, samples->keys.at[i]);
	for (size_t i = samples->frames.count; i-- > 0;)
		stack = stack_push(stacks, stack, samples->frames.at[i]);
	samples->sample.stack = stack;
	return &samples->sample;
}
