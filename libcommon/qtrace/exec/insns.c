/*
 * The trace gives the time of each instruction and nothing else. A block takes as many times as it
 * started words; the first must be its own, and the one after them that of the next block.
 */
#include "qtrace/exec/insns.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/series.h"

/* A block of up to this many words is numbered without a loop. */
constexpr int SHORT_BLOCK = 8;

enum verdict { UNTRIED, DROPPED, KEPT };

struct qt_insns {
	struct qt_trace *trace;
	struct selection selection;
	struct buffer verdicts; /* of the selected addresses on each word */

	struct qt_timestamps *timestamps;
	bool is_lost;
	const struct qt_span *span;
	size_t index; /* of its next block */

	/* The times that have been read; those before "at" are used up. */
	uint64_t *times;
	size_t at, count, capacity;

	struct qt_insn_span interval;
	uint64_t *cycles;
	uint64_t *repeats; /* only if there are no timestamps */
	size_t repeat_capacity;
	uint32_t *words;
	bool has_straggler; /* the run is followed by an instruction that lacks its cycles */
};

struct qt_insns *
qt_insns_open(struct qt_trace *trace, const struct selection *selection)
{
	return qt_insns_open_with(trace, 0, selection);
}

struct qt_insns *
qt_insns_open_with(struct qt_trace *trace, unsigned needs, const struct selection *selection)
{
	struct qt_timestamps *timestamps = nullptr;

	if (!qt_blocks_are_counted(trace, needs, selection) &&
		(timestamps = qt_timestamps_open(trace, QT_STREAM_INSN)) == nullptr)
		return nullptr;

	struct qt_insns *const insns = allocate(1, sizeof(*insns));

	*insns = (struct qt_insns){
		.trace = trace, .selection = *selection, .timestamps = timestamps
	};
	return insns;
}

void
qt_insns_close(struct qt_insns *insns)
{
	if (insns == nullptr)
		return;
	qt_timestamps_close(insns->timestamps);
	buffer_free(&insns->verdicts);
	free(insns->times);
	free(insns->cycles);
	free(insns->words);
	free(insns->repeats);
	free(insns);
}

static void
make_room(struct qt_insns *insns, size_t needed)
{
	if (needed <= insns->capacity)
		return;
	insns->times = grow(insns->times, &insns->capacity, needed, sizeof(*insns->times));
	free(insns->cycles);
	free(insns->words);
	insns->cycles = allocate(insns->capacity, sizeof(*insns->cycles));
	insns->words = allocate(insns->capacity + SHORT_BLOCK, sizeof(*insns->words));
}

/* Read until this many times are unused. Returns false if the stream ends first. */
static bool
has_times(struct qt_insns *insns, size_t wanted)
{
	struct qt_timestamp_batch batch;

	for (size_t left; (left = insns->count - insns->at) < wanted;) {
		if (qt_timestamps_next(insns->timestamps, &batch) != QT_RECORD)
			return false;
		make_room(insns, left + batch.count);
		memmove(insns->times, insns->times + insns->at, left * sizeof(uint64_t));
		memcpy(insns->times + left, batch.times, batch.count * sizeof(uint64_t));
		insns->at = 0;
		insns->count = left + batch.count;
	}
	return true;
}

/* Returns false if no instruction starts at or after the time. */
static bool
skip_to(struct qt_insns *insns, uint64_t time)
{
	while (has_times(insns, 1)) {
		if (insns->times[insns->at] >= time)
			return true;
		insns->at += count_below(insns->times + insns->at, insns->count - insns->at, time);
	}
	return false;
}

static size_t
lose(struct qt_insns *insns, uint64_t time, bool is_cut)
{
	qt_reject(insns->trace, QT_STREAM_INSN, time,
		is_cut ? "file ends before the blocks do; later instructions are unknown" :
			 "instructions do not fit the blocks, which may be from another run");
	insns->is_lost = true;
	return 0;
}

static ALWAYS_INLINE void
number_words(uint32_t *words, uint32_t first, size_t count)
{
	typedef uint32_t group
		__attribute__((vector_size(SHORT_BLOCK * sizeof(uint32_t)), aligned(4), may_alias));

	size_t done = 0;

	do
		*(group *)(words + done) = (group){ 0, 1, 2, 3, 4, 5, 6, 7 } +
			(first + (uint32_t)done);
	while ((done += SHORT_BLOCK) < count);
}

/* Take the blocks that ran whole and whose times are at hand. Returns how many words they have. */
static size_t
take_ordinary(struct qt_insns *insns)
{
	const struct qt_span *const span = insns->span;
	const uint64_t *const times = insns->times + insns->at;
	const size_t known = insns->count - insns->at;
	const size_t code_count = qt_code_count(insns->trace);
	size_t index = insns->index;
	size_t count = 0;

	if (span->insns < NUMBER_NONE || code_count == 0 || times[0] != span->times[index])
		return 0;

	const struct qt_code *const codes = qt_code(insns->trace, 0);

	for (; index < span->count && span->blocks[index] < code_count; index++) {
		const struct qt_code *const code = &codes[span->blocks[index]];
		const size_t next = count + code->insns;

		if (next >= known || times[next] != span->times[index + 1])
			break;
		number_words(insns->words + count, code->first, code->insns);
		count = next;
	}
	insns->index = index;
	if (count > 0)
		subtract_neighbours(insns->cycles, times, count);
	return count;
}

/* How many times, up to a most, come before a limit. */
static size_t
count_times(struct qt_insns *insns, uint64_t most, uint64_t limit)
{
	size_t count = 0;

	while (count < most && has_times(insns, count + 1) &&
		insns->times[insns->at + count] < limit)
		count++;
	return count;
}

/* Take any one block: cut short, next to damage, or at the end of the times that are at hand. */
static size_t
take_carefully(struct qt_insns *insns)
{
	const struct qt_span *const span = insns->span;
	const size_t index = insns->index++;
	const struct qt_code *const code = qt_code(insns->trace, span->blocks[index]);
	const uint64_t start = span->times[index];
	const uint64_t end = span->times[index + 1];

	/* Of the last block before damage, only the first instruction is certain. */
	const uint64_t expected = span->lacks_cycles ? 1 : qt_span_insns(span, index);
	const uint64_t most = min_u64(expected, code != nullptr ? code->insns : QT_BLOCK_LIMIT);
	const size_t count = count_times(insns, most, end);
	const bool is_short = expected != NUMBER_UNKNOWN && count < expected;
	const bool is_last = !has_times(insns, count + 1);
	const uint64_t *const times = insns->times + insns->at;

	if (count == 0 || times[0] != start ||
		(!is_last && !span->lacks_cycles && (is_short || times[count] != end)))
		return lose(insns, start, false);
	if (is_short)
		(void)lose(insns, times[count - 1], true);
	for (size_t i = 0; i < count; i++) {
		insns->words[i] = code != nullptr ? code->first + (uint32_t)i : QT_WORD_UNKNOWN;
		insns->cycles[i] = (i + 1 < count ? times[i + 1] : end) - times[i];
	}
	if (span->lacks_cycles || (is_last && count < most))
		insns->cycles[count - 1] = NUMBER_UNKNOWN;
	return count;
}

/* Take a block that stands for many runs. In a recording each instruction takes one cycle. */
static size_t
take_counted(struct qt_insns *insns)
{
	const struct qt_span *const span = insns->span;
	const size_t index = insns->index++;
	const struct qt_code *const code = qt_code(insns->trace, span->blocks[index]);

	make_room(insns, code->insns);
	insns->repeats = grow(
		insns->repeats, &insns->repeat_capacity, code->insns, sizeof(*insns->repeats));
	insns->at = 0;
	for (uint32_t i = 0; i < code->insns; i++) {
		insns->times[i] = span->times[index] + i;
		insns->cycles[i] = 1;
		insns->repeats[i] = span->repeats[index];
		insns->words[i] = code->first + i;
	}
	return code->insns;
}

/* Take some blocks, or pass one that ran nothing. Returns how many words they started. */
static size_t
take_blocks(struct qt_insns *insns)
{
	const uint64_t *const block_times = insns->span->times + insns->index;

	if (insns->timestamps == nullptr)
		return take_counted(insns);
	if (block_times[0] == block_times[1] || insns->span->insns == 0) {
		insns->index++;
		return 0;
	}
	if (!skip_to(insns, block_times[0]))
		return lose(insns, block_times[0], true);

	const size_t count = take_ordinary(insns);

	return count > 0 ? count : take_carefully(insns);
}

static bool
selects_word(struct qt_insns *insns, uint32_t word)
{
	struct buffer *const verdicts = &insns->verdicts;

	if (unlikely(word >= verdicts->length)) {
		if (word == QT_WORD_UNKNOWN)
			return false;
		buffer_fill(verdicts, UNTRIED, word + 1 - verdicts->length);
	}
	if (unlikely(verdicts->bytes[word] == UNTRIED))
		verdicts->bytes[word] = range_holds(insns->selection.address,
						qt_word_address(insns->trace, word)) ?
			KEPT :
			DROPPED;
	return verdicts->bytes[word] == KEPT;
}

/* Make the run of those of the words just taken that are selected, which may be none. */
static void
select_interval(struct qt_insns *insns, size_t count)
{
	uint64_t *const times = insns->times + insns->at;
	const size_t start = count_below(times, count, insns->selection.time.from);
	size_t end = (size_t)max_u64(start, count_below(times, count, insns->selection.time.to));

	insns->at += count;
	if (!range_is_all(insns->selection.address)) {
		size_t kept = start;

		for (size_t i = start; i < end; i++) {
			times[kept] = times[i];
			insns->cycles[kept] = insns->cycles[i];
			insns->words[kept] = insns->words[i];
			kept += selects_word(insns, insns->words[i]);
		}
		end = kept;
	}
	insns->has_straggler = end > start && insns->cycles[end - 1] == NUMBER_UNKNOWN;
	insns->interval = (struct qt_insn_span){ end - start - insns->has_straggler, times + start,
		insns->cycles + start, insns->words + start, insns->repeats, false };
}

void
qt_insns_enter(struct qt_insns *insns, const struct qt_span *span)
{
	if (insns->span == nullptr && insns->timestamps != nullptr)
		qt_timestamps_begin_at(insns->timestamps, span->times[0]);
	insns->span = span;
	insns->index = 0;
	insns->has_straggler = false;
}

const struct qt_insn_span *
qt_insns_next(struct qt_insns *insns)
{
	struct qt_insn_span *const interval = &insns->interval;

	while (!insns->has_straggler) {
		if (insns->is_lost || insns->index == insns->span->count)
			return nullptr;

		const size_t count = take_blocks(insns);

		if (count == 0)
			continue;
		select_interval(insns, count);
		if (interval->count > 0)
			return interval;
	}
	insns->has_straggler = false;
	*interval = (struct qt_insn_span){ 1, interval->times + interval->count,
		interval->cycles + interval->count, interval->words + interval->count, nullptr,
		true };
	return interval;
}

void
qt_insns_finish(struct qt_insns *insns, const struct qt_blocks *blocks)
{
	const uint64_t end_time = qt_blocks_end_time(blocks);

	if (insns->timestamps != nullptr && end_time != NUMBER_NONE && !insns->is_lost &&
		skip_to(insns, end_time))
		(void)lose(insns, end_time, false);
}

uint64_t
qt_word_address(struct qt_trace *trace, uint32_t word)
{
	if (word == QT_WORD_UNKNOWN)
		return NUMBER_UNKNOWN;

	const struct qt_code *const code = qt_code(trace, qt_block_of_word(trace, word));

	return qt_code_word(trace, code, word - code->first).address;
}

void
qt_insns_skip_rest(struct qt_insns *insns)
{
	(void)skip_to(insns, UINT64_MAX);
}
