#include "v8/tick_record.h"

#include <ctype.h>

#include "v8/creation.h"
#include "v8/fields.h"

constexpr size_t HEAD_LIMIT = 6;
constexpr int STATE_DIGITS = 2;

/* The compiler turns these into the processor's vectors, or into plain words. */
typedef uint8_t byte_vector __attribute__((vector_size(16)));
typedef int8_t mask_vector __attribute__((vector_size(16)));

static ALWAYS_INLINE byte_vector
load_vector(const char *from)
{
	byte_vector vector;

	memcpy(&vector, from, sizeof(vector));
	return vector;
}

static ALWAYS_INLINE mask_vector
are_hex(byte_vector bytes)
{
	return (bytes - '0' < 10) | (bytes - 'a' < 6);
}

/* Each byte must be a digit, or the x of ",0x", or a comma with "0x" and a digit after it. */
static ALWAYS_INLINE mask_vector
find_faults(const char *at)
{
	const byte_vector bytes = load_vector(at);
	const mask_vector commas = bytes == ',';

	return ~(are_hex(bytes) | commas | (bytes == 'x')) |
		(commas ^ (load_vector(at + 2) == 'x')) |
		(commas & ~((load_vector(at + 1) == '0') & are_hex(load_vector(at + 3))));
}

/*
 * Threads that share a file write over each other's lines. Frames are most of a log, and are
 * checked even if they are not wanted, so that every choice of columns gives the same ticks.
 */
static bool
are_frames(struct text frames)
{
	static const mask_vector locations = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14,
		15 };
	mask_vector faults = {};
	uint64_t halves[2];
	size_t done = 0;

	if (frames.length == 0)
		return true;
	if (frames.length < strlen(",0x0") || frames.bytes[0] != ',' ||
		text_has(text_after(frames, frames.length - strlen("0x0")), ','))
		return false;

	/* The last two bytes have no third after them, so they are looked at alone. */
	const size_t length = frames.length - 2;
	uint64_t unused;

	for (; done + sizeof(faults) <= length; done += sizeof(faults))
		faults |= find_faults(frames.bytes + done);
	faults |= find_faults(frames.bytes + done) & (locations < (int8_t)(length - done));
	memcpy(halves, &faults, sizeof(halves));
	return (halves[0] | halves[1]) == 0 &&
		parse_hex(text_after(frames, length + (frames.bytes[length] == 'x')), &unused);
}

/* The length of the first field. These are too short to be worth a call of memchr. */
static ALWAYS_INLINE size_t
field_length(struct text rest)
{
	for (size_t length = 0; length < rest.length; length += sizeof(uint64_t)) {
		const uint64_t word = load_le64(rest.bytes + length) ^ EACH_BYTE(',');
		const uint64_t commas = (word - EACH_BYTE(1)) & ~word & EACH_BYTE(0x80);

		if (commas != 0)
			return (size_t)min_u64(
				length + (size_t)__builtin_ctzg(commas) / 8, rest.length);
	}
	return rest.length;
}

/* Part the first fields. Returns how many there are up to the state, which is the last number. */
static size_t
split_head(struct text rest, struct text head[HEAD_LIMIT])
{
	size_t count = 0;

	for (size_t i = 0; i < HEAD_LIMIT; i++) {
		head[i] = (struct text){ rest.bytes, field_length(rest) };
		if (head[i].length - 1 < STATE_DIGITS && isdigit((uint8_t)rest.bytes[0]))
			count = i + 1;
		if (head[i].length == rest.length)
			break;
		rest = text_after(rest, head[i].length + 1);
	}
	return count;
}

/* The layout's letter, or NUL. */
static char
layout_of(const struct text head[], size_t count)
{
	static const char by_count[HEAD_LIMIT + 1] = { [3] = 'A', 'B', 'C', 'D' };

	if (by_count[count] == 'C' && !has_hex_prefix(head[1]))
		return 'E';
	return by_count[count];
}

bool
v8_parse_tick(const struct v8_dialect *dialect, struct text fields, struct v8_tick_record *tick)
{
	static const char overflow[] = ",overflow";
	struct text head[HEAD_LIMIT];
	uint64_t state;
	const size_t count = split_head(fields, head);
	const char layout = layout_of(head, count);

	tick->time = NUMBER_UNKNOWN;
	if (layout == '\0' || !parse_decimal(head[count - 1], &state) ||
		!v8_parse_address(head[0], &tick->address) ||
		(layout != 'E' && dialect->version >= V8_VERSION(3, 21)) ||
		(layout >= 'C' && head[count - 3].length != 1) ||
		(layout >= 'D' &&
			(!parse_decimal(head[count - 4], &tick->time) || tick->time > INT64_MAX)))
		return false;
	if (layout < 'C' || !text_is(head[count - 3], "1") ||
		!v8_parse_address(head[count - 2], &tick->callback))
		tick->callback = 0;
	tick->state = v8_state_of(dialect, layout, state);

	const char *const head_end = head[count - 1].bytes + head[count - 1].length;

	tick->frames = text_after(fields, (size_t)(head_end - fields.bytes));
	if (text_starts(tick->frames, overflow))
		tick->frames = text_after(tick->frames, strlen(overflow));
	tick->is_cut = dialect->quoting == V8_QUOTED &&
		strlen("tick,") + fields.length >= V8_CUT_LENGTH;
	if (tick->is_cut) {
		const char *const last = memrchr(tick->frames.bytes, ',', tick->frames.length);

		tick->frames.length = last != nullptr ? (size_t)(last - tick->frames.bytes) : 0;
	}
	return are_frames(tick->frames);
}

size_t
v8_count_frames(struct text frames)
{
	size_t count = 0;
	size_t done = 0;

	/* A vector of bytes can count to 255. */
	while (done + sizeof(byte_vector) <= frames.length) {
		byte_vector counts = {};

		for (unsigned i = 0; i < UINT8_MAX && done + sizeof(counts) <= frames.length;
			i++, done += sizeof(counts))
			counts -= (byte_vector)(load_vector(frames.bytes + done) == ',');
		for (size_t i = 0; i < sizeof(counts); i++)
			count += counts[i];
	}
	for (; done < frames.length; done++)
		count += frames.bytes[done] == ',';
	return count;
}
