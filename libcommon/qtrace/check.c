#include "qtrace/check.h"

#include "base/table.h"
#include "qtrace/exec/insns.h"
#include "qtrace/recording.h"
#include "qtrace/storage.h"

static const enum qt_stream access_streams[] = { QT_STREAM_LOAD, QT_STREAM_STORE };

struct discovery {
	struct qt_trace *trace;
	struct qt_check *check;
	struct qt_blocks *blocks;
	struct qt_insns *insns; /* these are NULL if the trace lacks them */
	struct qt_timestamps *accesses[countof(access_streams)];
	struct table pids;
	bool has_ties; /* of two blocks' times */
};

/* The streams are read in step, so that one from a pipe need not be held. */
static void
read_accesses_through(const struct discovery *discovery, uint64_t time)
{
	struct qt_timestamp_batch batch;

	for (size_t i = 0; i < countof(access_streams); i++)
		while (discovery->accesses[i] != nullptr &&
			qt_read_state(discovery->trace, access_streams[i])->last_time <= time &&
			qt_timestamps_next(discovery->accesses[i], &batch) == QT_RECORD)
			continue;
}

/* Returns how many instructions the span's times account for. */
static uint64_t
check_insns(struct qt_insns *insns, const struct qt_span *span)
{
	const struct qt_insn_span *interval;
	uint64_t count = 0;

	qt_insns_enter(insns, span);
	while ((interval = qt_insns_next(insns)) != nullptr)
		count += interval->count;
	return count;
}

static uint64_t
count_insns(const struct discovery *discovery, const struct qt_span *span)
{
	uint64_t count = discovery->insns != nullptr ? check_insns(discovery->insns, span) : 0;

	if (discovery->insns != nullptr &&
		!qt_read_state(discovery->trace, QT_STREAM_INSN)->is_damaged)
		return count;
	count = 0;
	for (size_t i = 0; i < span->count; i++)
		count += qt_span_insns(span, i);
	return count;
}

static void
count_span(struct discovery *discovery, const struct qt_span *span)
{
	struct qt_check *const check = discovery->check;
	const uint64_t pid = qt_span_pid(span);
	bool has_ties = false;

	(void)table_intern(&discovery->pids, table_number_key(&pid));
	check->totals.blocks += span->count;
	check->totals.insns += count_insns(discovery, span);
	check->cycles += span->end_time - span->times[0];
	for (size_t i = 0; i < span->count; i++)
		has_ties |= span->times[i] == span->times[i + 1];
	discovery->has_ties |= has_ties;
}

static uint64_t
first_unused(const struct table *pids)
{
	for (uint64_t pid = 0;; pid++)
		if (table_look_up(pids, table_number_key(&pid)) == nullptr)
			return pid;
}

static bool
is_damaged(const struct qt_trace *trace, enum qt_stream stream)
{
	return qt_read_state(trace, stream)->is_damaged;
}

static void
finish_totals(const struct discovery *discovery)
{
	struct qt_trace *const trace = discovery->trace;
	struct qt_totals *const totals = &discovery->check->totals;

	if (totals->blocks == 0)
		discovery->check->end_time = NUMBER_NONE;
	totals->pids = discovery->pids.count;
	totals->first_unused_pid = first_unused(&discovery->pids);
	totals->static_blocks = qt_code_count(trace);
	for (size_t block = 0; block < totals->static_blocks; block++)
		totals->static_insns += qt_code(trace, block)->insns;

	if (is_damaged(trace, QT_STREAM_STATIC))
		totals->static_blocks = totals->static_insns = totals->insns = NUMBER_UNKNOWN;
	if (is_damaged(trace, QT_STREAM_BB))
		totals->blocks = totals->insns = discovery->check->cycles = NUMBER_UNKNOWN;
	if (is_damaged(trace, QT_STREAM_BB) || is_damaged(trace, QT_STREAM_PID))
		totals->pids = totals->first_unused_pid = NUMBER_UNKNOWN;
	if (is_damaged(trace, QT_STREAM_EXC))
		totals->insns = NUMBER_UNKNOWN;
}

/*
 * post_trace counts the end marker if there is one, stops at a block that has the time of the one
 * before, and leaves 0 if it crashes. Its other counts of what ran are wrong too often to compare.
 */
static void
check_header(const struct discovery *discovery)
{
	const struct qt_header *const header = qt_header(discovery->trace);
	const struct qt_totals *const stated = &header->totals;
	const struct qt_totals *const found = &discovery->check->totals;

	if (!header->has_totals || found->static_blocks == NUMBER_UNKNOWN)
		return;
	if (stated->static_blocks != found->static_blocks ||
		stated->static_insns != found->static_insns)
		qt_reject(discovery->trace, QT_STREAM_STATIC, NUMBER_NONE,
			"the header's counts are not those of its code");
	else if (stated->blocks > 0 && found->blocks != NUMBER_UNKNOWN && !discovery->has_ties &&
		stated->blocks - found->blocks > 1)
		qt_reject(discovery->trace, QT_STREAM_STATIC, NUMBER_NONE,
			"the header counts other blocks than qtrace.bb has, which may be from another run");
}

static void
read_all(struct discovery *discovery)
{
	static const enum qt_stream timed[] = { QT_STREAM_PID, QT_STREAM_METHOD, QT_STREAM_LOAD,
		QT_STREAM_STORE };
	const struct qt_span *span;

	while ((span = qt_blocks_next(discovery->blocks)) != nullptr) {
		count_span(discovery, span);
		read_accesses_through(discovery, span->times[0]);
	}
	if (discovery->insns != nullptr) {
		qt_insns_finish(discovery->insns, discovery->blocks);
		qt_insns_skip_rest(discovery->insns);
	}
	read_accesses_through(discovery, UINT64_MAX);
	for (size_t i = 0; i < countof(timed); i++)
		qt_blocks_check_end(discovery->blocks, timed[i]);
	discovery->check->end_time = qt_blocks_end_time(discovery->blocks);
}

/* Walk only the end of the path, which must agree with the counts. */
static void
read_last_blocks(struct qt_trace *trace, const struct qt_totals *totals)
{
	trace->storage->seek(trace, (struct range){ totals->insns - 1, UINT64_MAX });

	struct qt_block_times *const block_times = qt_block_times_open(trace);
	struct qt_block_batch batch = {};
	uint64_t end = 0;

	while (qt_block_times_next(block_times, &batch) == QT_RECORD)
		end = qt_batch_end(&batch);
	qt_block_times_close(block_times);
	if (end != totals->insns || batch.recnum != totals->blocks + 1)
		qt_reject(trace, QT_STREAM_BB, NUMBER_NONE,
			"the stored totals are not those of the blocks");
	trace->read_states[QT_STREAM_BB].records = totals->blocks;
	trace->read_states[QT_STREAM_INSN] = (struct qt_read_state){ totals->insns,
		totals->insns - 1, false };
}

/* Opening the archive has checked every byte, so its blocks need not be walked. */
static void
read_counts(struct discovery *discovery, struct qt_threads *threads)
{
	struct qt_trace *const trace = discovery->trace;
	struct qt_totals *const totals = &discovery->check->totals;
	struct qt_counts *const counts = qt_counts_open(trace);
	struct qt_count count;
	enum qt_read got;

	while ((got = qt_counts_next(counts, &count)) == QT_RECORD) {
		const struct qt_code *const code = qt_code(trace, count.block);

		(void)qt_threads_advance(threads, count.time);
		if (qt_threads_running(threads) != nullptr)
			(void)table_intern(&discovery->pids,
				table_number_key(&qt_threads_running(threads)->pid));
		totals->blocks += count.count;
		totals->insns += code != nullptr ? count.count * code->insns : 0;
	}
	qt_counts_close(counts);
	(void)qt_threads_advance(threads, UINT64_MAX);
	read_accesses_through(discovery, UINT64_MAX);
	trace->read_states[QT_STREAM_BB].is_damaged = got == QT_DAMAGE;
	discovery->check->cycles = discovery->check->end_time = totals->insns;
	if (totals->insns > 0 && qt_has_stream(trace, QT_STREAM_BB))
		read_last_blocks(trace, totals);
}

bool
qt_check(struct qt_trace *trace, struct qt_check *check)
{
	static const struct selection all = { .time = { 0, UINT64_MAX },
		.address = { 0, UINT64_MAX } };
	const bool has_methods = qt_has_stream(trace, QT_STREAM_METHOD);
	const bool has_counts = qt_has_counts(trace);
	struct qt_threads *const threads = has_counts && qt_code_load(trace) ?
		qt_threads_open(trace, QT_FORGET_THE_DEAD) :
		nullptr;
	struct discovery discovery = {
		.trace = trace,
		.check = check,
		.blocks = has_counts ? nullptr :
				       qt_blocks_open(trace,
					       QT_NEED_THREADS | QT_NEED_WORDS |
						       (has_methods ? QT_NEED_METHODS : 0),
					       &all),
	};

	if (discovery.blocks == nullptr && threads == nullptr)
		return false;
	*check = (struct qt_check){};
	table_init(&discovery.pids, 0);
	discovery.insns = has_counts ? nullptr : qt_insns_open(trace, &all);
	for (size_t i = 0; i < countof(access_streams); i++)
		if (qt_has_stream(trace, access_streams[i]))
			discovery.accesses[i] = qt_timestamps_open(trace, access_streams[i]);
	if (!has_methods && qt_has_stream(trace, QT_STREAM_DEXLIST))
		qt_dexlist_close(qt_dexlist_open(trace));

	if (has_counts)
		read_counts(&discovery, threads);
	else
		read_all(&discovery);
	finish_totals(&discovery);
	check_header(&discovery);

	for (size_t i = 0; i < countof(access_streams); i++)
		qt_timestamps_close(discovery.accesses[i]);
	qt_insns_close(discovery.insns);
	qt_blocks_close(discovery.blocks);
	qt_threads_close(threads);
	table_free(&discovery.pids);
	return true;
}

const char *
qt_check_state(const struct qt_trace *trace, enum qt_stream stream)
{
	if (!qt_has_stream(trace, stream))
		return "absent";
	if (is_damaged(trace, stream))
		return "damaged";
	/* Instructions have no closing mark, so only the end of the blocks shows them whole. */
	return stream == QT_STREAM_INSN && is_damaged(trace, QT_STREAM_BB) ? nullptr : "ok";
}
