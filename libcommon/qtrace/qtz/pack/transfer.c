#include "qtrace/qtz/pack/transfer.h"

#include <stdlib.h>

#include "base/arena.h"
#include "base/memory.h"
#include "base/series.h"
#include "qtrace/emulator/encoder.h"

/* Each stream is read one record, or one batch, ahead of what has been given. */
struct transfer {
	struct qt_trace *trace;
	struct qtz_writer *writer;
	enum qt_read states[QT_STREAM_COUNT];
	struct text faults[QT_STREAM_COUNT];
	struct arena arena;

	struct qt_block_times *block_times;
	struct qt_events *events;
	struct qt_raw_exceptions *raw_exceptions;
	struct qt_calls *calls;
	struct qt_timestamps *timestamps[QT_STREAM_COUNT];

	struct qt_event event;
	struct qt_raw_exception raw;
	struct qt_call call;
	struct qt_timestamp_batch timestamps_left[QT_STREAM_COUNT];

	uint64_t *insns; /* of a batch of blocks */
	size_t insn_capacity;
};

/* Keep the result of a read. A stream that fails has just said why, starting with its path. */
static void
note(struct transfer *transfer, enum qt_stream stream, enum qt_read got)
{
	transfer->states[stream] = got;
	if (got == QT_DAMAGE)
		transfer->faults[stream] = arena_copy(
			&transfer->arena, path_base(report_last(qt_report(transfer->trace))));
}

/* Call when all the records that have been read are given. */
static void
give_fault(struct transfer *transfer, enum qt_stream stream)
{
	if (transfer->faults[stream].length > 0)
		qtz_write_fault(transfer->writer, stream, transfer->faults[stream]);
	transfer->faults[stream].length = 0;
}

static void
give_code(struct transfer *transfer)
{
	struct qt_trace *const trace = transfer->trace;

	qtz_write_facts(transfer->writer, qt_header(trace));
	for (size_t i = 0; i < qt_code_count(trace); i++) {
		const struct qt_code *const code = qt_code(trace, i);

		qtz_write_code(transfer->writer,
			&(struct qtz_block){ *code, qt_code_bytes(trace, code), nullptr });
	}
	if (qt_read_state(trace, QT_STREAM_STATIC)->is_damaged)
		note(transfer, QT_STREAM_STATIC, QT_DAMAGE);
	give_fault(transfer, QT_STREAM_STATIC);
}

/* A qt_byte_sink. */
static void
give_dexlist(void *writer, struct text piece)
{
	qtz_write_dexlist(writer, piece);
}

static void
give_events(struct transfer *transfer, uint64_t before)
{
	while (transfer->states[QT_STREAM_PID] == QT_RECORD && transfer->event.time < before) {
		qtz_write_event(transfer->writer, &transfer->event);
		note(transfer, QT_STREAM_PID, qt_events_next(transfer->events, &transfer->event));
	}
	give_fault(transfer, QT_STREAM_PID);
}

static void
give_calls(struct transfer *transfer, uint64_t before)
{
	while (transfer->states[QT_STREAM_METHOD] == QT_RECORD && transfer->call.time < before) {
		qtz_write_call(transfer->writer, &transfer->call);
		note(transfer, QT_STREAM_METHOD, qt_calls_next(transfer->calls, &transfer->call));
	}
	give_fault(transfer, QT_STREAM_METHOD);
}

/* Those of a batch's blocks, or with no batch all that are left. */
static void
give_raw_exceptions(struct transfer *transfer, const struct qt_block_batch *batch)
{
	struct qt_raw_exception *const raw = &transfer->raw;

	while (transfer->states[QT_STREAM_EXC] == QT_RECORD &&
		(batch == nullptr || raw->recnum < batch->recnum + batch->count)) {
		if (batch != nullptr && raw->recnum > 0 &&
			!qt_raw_exception_fits(raw, batch, (size_t)(raw->recnum - batch->recnum)))
			qtz_write_barrier(transfer->writer);
		qtz_write_raw_exception(transfer->writer, raw);
		note(transfer, QT_STREAM_EXC,
			qt_raw_exceptions_next(transfer->raw_exceptions, raw));
	}
	give_fault(transfer, QT_STREAM_EXC);
}

/* Some of the next timestamps before a time, at most limit; none only if there are no more such. */
static struct qt_timestamp_batch
take_timestamps(struct transfer *transfer, enum qt_stream stream, uint64_t before, size_t limit)
{
	struct qt_timestamp_batch *const left = &transfer->timestamps_left[stream];

	if (left->count == 0 && transfer->states[stream] == QT_RECORD)
		note(transfer, stream, qt_timestamps_next(transfer->timestamps[stream], left));

	struct qt_timestamp_batch taken = *left;

	taken.count = count_below(left->times, (size_t)min_u64(left->count, limit), before);
	if (taken.count > 0)
		*left = (struct qt_timestamp_batch){ left->count - taken.count,
			left->times + taken.count,
			left->addresses != nullptr ? left->addresses + taken.count : nullptr,
			nullptr };
	return taken;
}

static void
give_timestamps(struct transfer *transfer, enum qt_stream stream, uint64_t before)
{
	struct qt_timestamp_batch taken;

	while ((taken = take_timestamps(transfer, stream, before, SIZE_MAX)).count > 0)
		qtz_write_timestamps(transfer->writer, stream, &taken);
	give_fault(transfer, stream);
}

static struct qt_timestamp_batch
gather_insns(struct transfer *transfer, uint64_t before)
{
	struct qt_timestamp_batch taken;
	size_t count = 0;

	while ((taken = take_timestamps(
			transfer, QT_STREAM_INSN, before, QTZ_BATCH_INSNS_LIMIT - count))
			.count > 0) {
		transfer->insns = grow(transfer->insns, &transfer->insn_capacity,
			count + taken.count, sizeof(uint64_t));
		memcpy(transfer->insns + count, taken.times, taken.count * sizeof(uint64_t));
		count += taken.count;
	}
	return (struct qt_timestamp_batch){ count, transfer->insns, nullptr, nullptr };
}

static void
give_records(struct transfer *transfer, uint64_t before)
{
	give_events(transfer, before);
	give_calls(transfer, before);
	give_timestamps(transfer, QT_STREAM_LOAD, before);
	give_timestamps(transfer, QT_STREAM_STORE, before);
}

static void
give_blocks(struct transfer *transfer, qt_progress *progress)
{
	struct qt_block_batch batch;
	enum qt_read got;

	while ((got = qt_block_times_next(transfer->block_times, &batch)) == QT_RECORD) {
		const uint64_t end = qt_batch_end(&batch);

		give_timestamps(transfer, QT_STREAM_INSN, batch.times[0]);
		give_raw_exceptions(transfer, &batch);
		give_records(transfer, end + 1);

		const struct qt_timestamp_batch insns = gather_insns(transfer, end);

		qtz_write_blocks(transfer->writer, &batch, &insns);
		progress(nullptr, batch.recnum + batch.count - 1);
	}
	note(transfer, QT_STREAM_BB, got);
	give_fault(transfer, QT_STREAM_BB);
	give_timestamps(transfer, QT_STREAM_INSN, UINT64_MAX);
	give_raw_exceptions(transfer, nullptr);
	give_records(transfer, UINT64_MAX);
}

/* Give what comes before all blocks, and open the rest. Returns false after reporting why not. */
static bool
begin(struct transfer *transfer, enum qt_stream stream)
{
	struct qt_trace *const trace = transfer->trace;

	switch (stream) {
	case QT_STREAM_STATIC:
		give_code(transfer);
		return true;
	case QT_STREAM_DEXLIST:
		return qt_encode(trace, stream, give_dexlist, transfer->writer);
	case QT_STREAM_BB:
		return (transfer->block_times = qt_block_times_open(trace)) != nullptr;
	case QT_STREAM_EXC:
		if ((transfer->raw_exceptions = qt_raw_exceptions_open(trace)) != nullptr)
			note(transfer, stream,
				qt_raw_exceptions_next(transfer->raw_exceptions, &transfer->raw));
		return transfer->raw_exceptions != nullptr;
	case QT_STREAM_PID:
		if ((transfer->events = qt_events_open(trace)) != nullptr)
			note(transfer, stream, qt_events_next(transfer->events, &transfer->event));
		return transfer->events != nullptr;
	case QT_STREAM_METHOD:
		if ((transfer->calls = qt_calls_open(trace)) != nullptr)
			note(transfer, stream, qt_calls_next(transfer->calls, &transfer->call));
		return transfer->calls != nullptr;
	default:
		transfer->states[stream] = QT_RECORD;
		return (transfer->timestamps[stream] = qt_timestamps_open(trace, stream)) !=
			nullptr;
	}
}

uint32_t
qt_transferable_streams(struct qt_trace *trace)
{
	uint32_t streams = 0;

	for (enum qt_stream stream = 0; stream < QT_STREAM_COUNT; stream++)
		if (qt_has_stream(trace, stream) &&
			(stream != QT_STREAM_STATIC || qt_code_load(trace)))
			streams |= 1U << stream;
	return streams;
}

bool
qt_transfer(
	struct qt_trace *trace, uint32_t streams, struct qtz_writer *writer, qt_progress *progress)
{
	struct transfer transfer = { .trace = trace, .writer = writer };
	bool is_open = true;

	for (enum qt_stream stream = 0; stream < QT_STREAM_COUNT && is_open; stream++)
		is_open = !(streams >> stream & 1) || begin(&transfer, stream);
	if (is_open)
		give_blocks(&transfer, progress);

	qt_block_times_close(transfer.block_times);
	qt_events_close(transfer.events);
	qt_raw_exceptions_close(transfer.raw_exceptions);
	qt_calls_close(transfer.calls);
	for (enum qt_stream stream = 0; stream < QT_STREAM_COUNT; stream++)
		qt_timestamps_close(transfer.timestamps[stream]);
	arena_free(&transfer.arena);
	free(transfer.insns);
	return is_open;
}
