#include "record/timeline.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "record/totals.h"

enum { LOADS, STORES, SIDES };

/* The words come from another core's cache. Asking early saves a sixth of the time on them. */
constexpr int WORDS_AHEAD = 512;
constexpr uint32_t SIZE_SHIFTS = 8;

struct accesses {
	size_t count;
	uint64_t times[QT_BATCH_LIMIT];
	uint64_t addresses[QT_BATCH_LIMIT];
	uint8_t sizes[QT_BATCH_LIMIT];
};

/* The first run of a translation since the runs were last taken. */
struct first_run {
	uint64_t time;
	uint32_t translation;
};

struct rec_timeline {
	struct qtz_writer *writer;
	struct rec_numbering numbering;
	uint64_t start_microseconds;
	struct rec_options options;
	uint32_t tid;
	uint64_t now;

	struct rec_totals totals;
	struct table scopes; /* by tid */
	uint32_t scope_count;
	VEC(struct first_run) first_runs;

	/* A batch is written with the start that follows it, which then begins the next. */
	uint64_t recnum;
	size_t count;
	uint64_t times[QT_BATCH_LIMIT + 1];
	uint32_t blocks[QT_BATCH_LIMIT + 1];

	uint64_t last_access_time, last_written_access_time;
	struct accesses sides[SIDES];
};

struct rec_timeline *
rec_timeline_open(uint32_t elf_machine, struct rec_options options, qtz_sink *sink, void *context)
{
	const uint32_t always = 1 << QTZ_CODE | 1 << QTZ_RAW_EXCEPTIONS | 1 << QTZ_EVENTS |
		1 << QTZ_TRAPS | 1 << QTZ_COUNTS | 1 << QTZ_NAMES | 1 << QTZ_OMISSIONS;
	const uint32_t order = 1 << QTZ_PATH | 1 << QTZ_STRAYS;
	const uint32_t accesses = 1 << QTZ_LOADS | 1 << QTZ_STORES | 1 << QTZ_LOAD_SIZES |
		1 << QTZ_STORE_SIZES;
	struct rec_timeline *const timeline = allocate(1, sizeof(*timeline));
	const uint32_t streams = always | (options.only_counts ? 0 : order) |
		(options.has_accesses ? accesses : 0);

	timeline->writer = qtz_writer_open(
		&(struct qtz_subject){ elf_machine, QTZ_PROGRAM, streams }, sink, context);
	timeline->start_microseconds = clock_microseconds(CLOCK_REALTIME);
	timeline->options = options;
	timeline->recnum = 1;
	rec_numbering_init(&timeline->numbering, timeline->writer);
	rec_totals_init(&timeline->totals, timeline->writer);
	table_init(&timeline->scopes, sizeof(uint32_t));
	return timeline;
}

static void
write_accesses(struct rec_timeline *timeline, size_t side)
{
	struct accesses *const accesses = &timeline->sides[side];

	if (accesses->count > 0)
		qtz_write_timestamps(timeline->writer,
			side == LOADS ? QT_STREAM_LOAD : QT_STREAM_STORE,
			&(struct qt_timestamp_batch){ accesses->count, accesses->times,
				accesses->addresses, accesses->sizes });
	timeline->last_written_access_time = timeline->last_access_time;
	accesses->count = 0;
}

/* Write all blocks but the last. */
static void
write_blocks(struct rec_timeline *timeline)
{
	const size_t count = timeline->count - 1;

	write_accesses(timeline, LOADS);
	write_accesses(timeline, STORES);
	if (count > 0 && !timeline->options.only_counts)
		qtz_write_blocks(timeline->writer,
			&(struct qt_block_batch){
				count, timeline->recnum, timeline->times, timeline->blocks },
			nullptr);
	timeline->recnum += count;
	timeline->times[0] = timeline->times[count];
	timeline->blocks[0] = timeline->blocks[count];
	timeline->count = 1;
}

static uint32_t *
scope_of(struct rec_timeline *timeline, uint64_t tid)
{
	return table_get(&timeline->scopes, table_number_key(&tid));
}

static uint32_t
current_scope(struct rec_timeline *timeline)
{
	uint32_t *const scope = scope_of(timeline, timeline->tid);

	if (*scope == 0)
		*scope = ++timeline->scope_count;
	return *scope;
}

/* Move the runs of the current thread to the totals. */
static void
take_runs(struct rec_timeline *timeline)
{
	const uint32_t scope = current_scope(timeline);

	for (size_t i = 0; i < timeline->first_runs.count; i++) {
		const struct first_run first = timeline->first_runs.at[i];
		struct rec_block *const block =
			&timeline->numbering.by_translation[first.translation];

		if (block->runs > 0)
			rec_totals_add(&timeline->totals, scope,
				(struct qt_count){ first.time, block->number, block->runs });
		block->runs = 0;
	}
	timeline->first_runs.count = 0;
}

void
rec_timeline_end_scope(struct rec_timeline *timeline, uint32_t tid)
{
	take_runs(timeline);
	*scope_of(timeline, tid) = 0;
}

/* The last block stays, since the path must tell which one follows. */
void
rec_timeline_flush(struct rec_timeline *timeline)
{
	if (timeline->count > 0)
		write_blocks(timeline);
	if (timeline->options.only_counts) {
		take_runs(timeline);
		rec_totals_write(&timeline->totals);
	}
	qtz_writer_flush(timeline->writer);
}

const struct rec_numbering *
rec_timeline_numbering(const struct rec_timeline *timeline)
{
	return &timeline->numbering;
}

void
rec_timeline_omit(
	struct rec_timeline *timeline, bool is_the_rest, struct text what, struct report *report)
{
	qtz_write_omission(timeline->writer, is_the_rest, what);
	report_add(report, STATUS_OK, "not recorded: %.*s", TEXT_FORMAT(what));
}

void
rec_timeline_close(struct rec_timeline *timeline, struct rec_names *names)
{
	const struct qt_header facts = {
		.version = NUMBER_NONE,
		.start_microseconds = timeline->start_microseconds,
		.elapsed_microseconds = max_u64(clock_microseconds(CLOCK_REALTIME),
						timeline->start_microseconds) -
			timeline->start_microseconds,
		.local_date = NUMBER_NONE,
		.local_time = NUMBER_NONE,
		.static_size = NUMBER_NONE,
	};

	qtz_write_facts(timeline->writer, &facts);
	if (timeline->count > 0) {
		timeline->times[timeline->count] = timeline->now;
		timeline->blocks[timeline->count++] = 0;
		write_blocks(timeline);
	}
	take_runs(timeline);
	rec_totals_write(&timeline->totals);
	rec_names_write(names, &timeline->numbering);
	qtz_writer_finish(timeline->writer);
	qtz_writer_close(timeline->writer);
	rec_numbering_free(&timeline->numbering);
	rec_totals_free(&timeline->totals);
	table_free(&timeline->scopes);
	free(timeline->first_runs.at);
	free(timeline);
}

bool
rec_timeline_translate(struct rec_timeline *timeline, const struct rec_translation *translation)
{
	return rec_numbering_add(&timeline->numbering, translation);
}

void
rec_timeline_event(struct rec_timeline *timeline, struct qt_event event)
{
	event.time = timeline->now;
	qtz_write_event(timeline->writer, &event);
}

void
rec_timeline_switch_to(struct rec_timeline *timeline, uint32_t tid)
{
	struct qt_event event = qt_blank_event(QT_SWITCH, 0);

	if (timeline->tid == tid)
		return;
	take_runs(timeline);
	event.arg = timeline->tid = tid;
	rec_timeline_event(timeline, event);
}

/* Add the blocks that some words begin with, as far as the batch has room. Returns how many. */
static size_t
add_blocks(struct rec_timeline *timeline, const uint32_t words[], size_t count)
{
	struct rec_block *const known = timeline->numbering.by_translation;
	const size_t known_count = timeline->numbering.count;
	uint64_t *const times = timeline->times + timeline->count;
	uint32_t *const blocks = timeline->blocks + timeline->count;
	uint64_t now = timeline->now;
	size_t done = 0;

	count = (size_t)min_u64(count, QT_BATCH_LIMIT - timeline->count);
#pragma GCC unroll 4
	for (; done < count; done++) {
		const uint32_t word = words[done];

		__builtin_prefetch(words + done + WORDS_AHEAD);
		if (unlikely(word >= known_count))
			break;

		struct rec_block *const block = &known[word];

		if (unlikely(block->runs == 0)) {
			if (block->insns == 0)
				break;
			vec_push(&timeline->first_runs, (struct first_run){ now, word });
		}
		block->runs++;
		times[done] = now;
		blocks[done] = block->number;
		now += block->insns;
	}
	timeline->now = now;
	timeline->count += done;
	return done;
}

/* An access is stamped with the end of its instruction. QEMU's own, as for a signal, fit none. */
static void
add_access(struct rec_timeline *timeline, uint32_t word, uint64_t address)
{
	const size_t side = word & REC_STORE ? STORES : LOADS;
	struct accesses *const accesses = &timeline->sides[side];
	const uint64_t time = timeline->times[timeline->count - 1] + (uint16_t)word + 1;

	if (time > timeline->now || time < timeline->last_access_time)
		return;
	accesses->times[accesses->count] = timeline->last_access_time = time;
	accesses->addresses[accesses->count] = address;
	accesses->sizes[accesses->count] = (uint8_t)(1U << (word >> REC_SIZE_SHIFT) % SIZE_SHIFTS);
	if (++accesses->count == QT_BATCH_LIMIT)
		write_accesses(timeline, side);
}

bool
rec_timeline_trap(
	struct rec_timeline *timeline, const struct rec_runner *runner, const struct rec_call *call)
{
	const struct rec_trap raw = call->trap;
	struct text texts[QT_TRAP_ARGUMENTS];
	struct text rest = { call->text, raw.text_length };
	struct qt_trap trap = {
		.time = timeline->now,
		.pid = runner->tid,
		.block = runner->block,
		.kind = (enum qt_trap_kind)raw.kind,
		.number = raw.number >= 0 ? (uint64_t)raw.number : NUMBER_UNKNOWN,
		.has_result = raw.has_result,
		.result = raw.has_result ? raw.result : 0,
		.texts = texts,
	};

	if (raw.kind > REC_FAULT || raw.text_length > sizeof(call->text))
		return false;
	memcpy(trap.arguments, raw.arguments, sizeof(raw.arguments));
	while (rest.length > 0 && trap.text_count < countof(texts))
		(void)text_split(&rest, '\0', &texts[trap.text_count++]);
	qtz_write_trap(timeline->writer, &trap);
	return true;
}

/* Part of a ring, being read. */
struct reading {
	const uint32_t *ring;
	uint32_t at, head;
	uint32_t published;   /* past the head, if the last block is left */
	uint32_t translation; /* of the last block, if nothing but accesses has followed it; or 0 */
};

static uint32_t
word_at(const struct reading *reading, uint32_t distance)
{
	return reading->ring[(reading->at + distance) % REC_RING_WORDS];
}

static uint32_t
record_length(uint32_t word)
{
	if (word & REC_ACCESS)
		return REC_ACCESS_WORDS;
	return word & REC_TRAP ? 1 + word % REC_CUT : 1;
}

static uint32_t
last_block_start(struct reading reading)
{
	uint32_t last = reading.at;

	for (uint32_t done = 0; done < reading.head - reading.at;
		done += record_length(word_at(&reading, done)))
		last = word_at(&reading, done) < REC_TRANSLATIONS_LIMIT ? reading.at + done : last;
	return last;
}

/* Make the last block one of only its first instructions, or drop it if none ran. */
static void
shorten(struct rec_timeline *timeline, struct rec_block *block, uint32_t insns)
{
	const size_t last = timeline->count - 1;

	block->runs--;
	timeline->now = timeline->times[last] + insns;
	for (struct accesses *side = timeline->sides; side < timeline->sides + SIDES; side++)
		while (side->count > 0 && side->times[side->count - 1] > timeline->now)
			side->count--;
	timeline->last_access_time = max_u64(timeline->last_written_access_time,
		min_u64(timeline->last_access_time, timeline->now));
	take_runs(timeline);
	if (insns == 0) {
		timeline->count--;
		return;
	}
	timeline->blocks[last] = rec_numbering_shorten(&timeline->numbering, block->number, insns);
	rec_totals_add(&timeline->totals, current_scope(timeline),
		(struct qt_count){ timeline->times[last], timeline->blocks[last], 1 });
}

static bool
starts_at(const struct rec_numbering *numbering, uint32_t translation, uint32_t low_bits)
{
	return translation < numbering->count &&
		numbering->by_number.at[numbering->by_translation[translation].number]
				.code.address %
			REC_CUT ==
		low_bits;
}

/*
 * An instruction that faults counts, and one that QEMU starts again does not. QEMU also leaves a
 * block after some last instructions, such as pause, but does not then come back to them.
 */
static void
add_cut(struct rec_timeline *timeline, const struct reading *reading)
{
	const struct rec_numbering *const numbering = &timeline->numbering;
	struct rec_block *const block = &numbering->by_translation[reading->translation];
	const uint32_t low_bits = word_at(reading, 0) % REC_CUT;
	const uint32_t next = reading->published - reading->at > 1 ? word_at(reading, 1) : 0;
	const bool is_fault = (next & (REC_ACCESS | REC_TRAP)) == REC_TRAP &&
		word_at(reading, 2) == REC_FAULT;
	uint32_t insns = 0;

	while (insns < block->insns &&
		rec_numbering_word(numbering, block->number, insns).address % REC_CUT != low_bits)
		insns++;
	if (insns + 1 < block->insns)
		shorten(timeline, block, insns + is_fault);
	else if (insns + 1 == block->insns && starts_at(numbering, next, low_bits))
		shorten(timeline, block, insns);
}

/* Take a record that is no block. Returns false if it is malformed. */
static bool
add_record(struct rec_timeline *timeline, struct rec_runner *runner, struct reading *reading)
{
	const uint32_t word = word_at(reading, 0);
	const size_t size = (record_length(word) - 1) * sizeof(uint32_t);
	struct rec_call call;

	if (word & REC_ACCESS) {
		if (reading->translation != 0)
			add_access(timeline, word,
				word_at(reading, 1) | (uint64_t)word_at(reading, 2) << 32);
		return timeline->options.has_accesses;
	}
	if (!(word & REC_TRAP) && reading->translation != 0) {
		add_cut(timeline, reading);
		runner->block = timeline->count > 0 ? timeline->blocks[timeline->count - 1] : 0;
	}
	reading->translation = 0;
	if (!(word & REC_TRAP))
		return true;
	if (size < sizeof(call.trap) || size > sizeof(call))
		return false;
	rec_copy_from_ring(&call, reading->ring, REC_RING_WORDS * sizeof(uint32_t),
		(reading->at + 1) * sizeof(uint32_t), size);
	runner->has_faulted = call.trap.kind == REC_FAULT && runner->block != 0;
	return call.trap.text_length <= size - sizeof(call.trap) &&
		rec_timeline_trap(timeline, runner, &call);
}

/* Returns how many blocks it took, which is 0 if the first is not known. */
static uint32_t
add_run(struct rec_timeline *timeline, struct rec_runner *runner, struct reading *reading,
	uint32_t most)
{
	const uint32_t index = reading->at % REC_RING_WORDS;

	/* Not sooner, since the block that begins the next batch is past being cut only now. */
	if (timeline->count == QT_BATCH_LIMIT)
		write_blocks(timeline);

	const uint32_t done = (uint32_t)add_blocks(
		timeline, reading->ring + index, (size_t)min_u64(most, REC_RING_WORDS - index));

	if (done > 0) {
		reading->translation = word_at(reading, done - 1);
		runner->block = timeline->blocks[timeline->count - 1];
		runner->has_faulted = false;
	}
	return reading->translation < timeline->numbering.count ? done : 0;
}

bool
rec_timeline_run(struct rec_timeline *timeline, struct rec_runner *runner,
	const uint32_t ring[REC_RING_WORDS], uint32_t head, bool is_running)
{
	struct reading reading = { ring, runner->tail, head, head, 0 };
	const bool holds_back = is_running && !timeline->options.has_accesses;

	if (head - reading.at > REC_RING_WORDS)
		return false;
	if (is_running && !holds_back)
		reading.head = last_block_start(reading);
	for (uint32_t done; reading.at != reading.head; reading.at += done) {
		const uint32_t word = word_at(&reading, 0);
		const uint32_t left = reading.head - reading.at;
		const bool is_block = word < REC_TRANSLATIONS_LIMIT;

		if (is_block && left == holds_back)
			break;
		if (reading.at == runner->tail)
			rec_timeline_switch_to(timeline, runner->tid);
		done = is_block ? add_run(timeline, runner, &reading, left - holds_back) :
				  record_length(word);
		if (done == 0 || done > left ||
			(!is_block && !add_record(timeline, runner, &reading)))
			return false;
	}
	runner->tail = reading.at;
	return true;
}
