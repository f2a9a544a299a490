#include "qtrace/exec/exceptions.h"

#include <elf.h>
#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/exec/trap_text.h"
#include "qtrace/model/threads.h"

struct qt_exceptions {
	struct qt_trace *trace;
	const struct selection *selection;
	unsigned needs;
	struct qt_exception exception;

	struct qt_raw_exceptions *raw_exceptions;
	struct qt_raw_exception
		upcoming; /* read ahead, because it can hide the kind of the one before it */
	enum qt_read upcoming_state;

	struct qt_threads *threads;

	/* The kind is not stored: it shows in where the next block starts. */
	struct qt_block_times *block_times;
	struct qt_block_batch batch;
	enum qt_read starts_state;

	/* A recording of a program has these instead. */
	struct qt_traps *traps;
	struct buffer trap_text;
};

struct qt_exceptions *
qt_exceptions_open(struct qt_trace *trace, unsigned needs, const struct selection *selection)
{
	struct qt_exceptions *const reader = allocate(1, sizeof(*reader));

	if (selection->pids != nullptr)
		needs |= QT_NEED_THREADS;
	if (!range_is_all(selection->address) || (needs & QT_NEED_KIND))
		needs |= QT_NEED_CODE;
	*reader = (struct qt_exceptions){ .trace = trace, .selection = selection, .needs = needs };
	if (!qt_has_kernel(qt_target(trace))) {
		if ((reader->traps = qt_traps_open(trace)) != nullptr && qt_code_load(trace))
			return reader;
		qt_exceptions_close(reader);
		return nullptr;
	}
	if ((reader->raw_exceptions = qt_raw_exceptions_open(trace)) == nullptr ||
		((needs & QT_NEED_THREADS) &&
			(reader->threads = qt_threads_open(trace, QT_FORGET_THE_DEAD)) ==
				nullptr) ||
		((needs & QT_NEED_KIND) &&
			(reader->block_times = qt_block_times_open(trace)) == nullptr) ||
		((needs & QT_NEED_CODE) && !qt_code_load(trace))) {
		qt_exceptions_close(reader);
		return nullptr;
	}
	reader->upcoming_state = qt_raw_exceptions_next(reader->raw_exceptions, &reader->upcoming);
	if (reader->block_times != nullptr)
		reader->starts_state = qt_block_times_next(reader->block_times, &reader->batch);
	return reader;
}

void
qt_exceptions_close(struct qt_exceptions *reader)
{
	if (reader == nullptr)
		return;
	qt_raw_exceptions_close(reader->raw_exceptions);
	qt_threads_close(reader->threads);
	qt_block_times_close(reader->block_times);
	qt_traps_close(reader->traps);
	buffer_free(&reader->trap_text);
	free(reader);
}

/* Move the batch on to an exception's block. Returns false if the two streams contradict each
 * other. */
static bool
seek_block(struct qt_exceptions *reader, const struct qt_raw_exception *raw)
{
	struct qt_block_batch *const batch = &reader->batch;

	while (reader->starts_state == QT_RECORD && raw->recnum >= batch->recnum + batch->count)
		reader->starts_state = qt_block_times_next(reader->block_times, batch);
	if (raw->recnum == 0 || reader->starts_state == QT_DAMAGE)
		return true;
	return reader->starts_state == QT_RECORD &&
		qt_raw_exception_fits(raw, batch, (size_t)(raw->recnum - batch->recnum));
}

/* Target 0 marks a pause in the tracing, unless a vector runs: then it was a jump to 0. */
static const char *
find_kind(const struct qt_exceptions *reader, const struct qt_raw_exception *raw)
{
	if (reader->starts_state != QT_RECORD)
		return nullptr;

	const size_t next = (size_t)(raw->recnum + 1 - reader->batch.recnum);
	const char *const if_no_vector = raw->target == 0 ? "stop" : nullptr;

	if (reader->batch.times[next] == NUMBER_UNKNOWN)
		return nullptr;
	if (reader->batch.times[next] != raw->time || reader->batch.blocks[next] == 0)
		return if_no_vector;

	/* Of several exceptions in a row, only the last one's vector runs. */
	if (reader->upcoming_state == QT_DAMAGE ||
		(reader->upcoming_state == QT_RECORD && reader->upcoming.recnum == raw->recnum))
		return nullptr;

	const struct qt_code *const code = qt_code(reader->trace, reader->batch.blocks[next]);

	if (code == nullptr)
		return nullptr;

	const struct qt_vector *const vector = qt_vector_at(
		qt_target(reader->trace), code->address);

	return vector != nullptr ? vector->kind : if_no_vector;
}

/* The stored pc counts four bytes a word even in Thumb code, so it is of no use here. */
static uint64_t
find_address(const struct qt_exceptions *reader, const struct qt_raw_exception *raw)
{
	if (!(reader->needs & QT_NEED_CODE) || raw->recnum == 0 || raw->insns == 0)
		return NUMBER_UNKNOWN;

	const struct qt_code *const code = qt_code(reader->trace, raw->block);

	if (code == nullptr || raw->insns > code->insns)
		return NUMBER_UNKNOWN;
	return qt_code_word(reader->trace, code, (size_t)raw->insns - 1).address;
}

static uint64_t
find_pid(const struct qt_exceptions *reader, const struct qt_raw_exception *raw)
{
	if (reader->threads == nullptr)
		return NUMBER_UNKNOWN;
	(void)qt_threads_advance(reader->threads, raw->recnum > 0 ? raw->block_time : raw->time);

	const struct qt_thread *const thread = qt_threads_running(reader->threads);

	return thread != nullptr ? thread->pid : NUMBER_UNKNOWN;
}

/* After the last exception, read the other streams to their ends, where they may be damaged. */
static void
finish(struct qt_exceptions *reader)
{
	if (reader->threads != nullptr)
		(void)qt_threads_advance(reader->threads, UINT64_MAX);
	while (reader->starts_state == QT_RECORD)
		reader->starts_state = qt_block_times_next(reader->block_times, &reader->batch);
}

static unsigned
machine_of(const struct qt_isa *isa)
{
	if (isa == &qt_isa_x86_64)
		return EM_X86_64;
	return isa == &qt_isa_aarch64 ? EM_AARCH64 : EM_ARM;
}

static void
describe_trap(struct qt_exceptions *reader, const struct qt_trap *trap)
{
	const struct qt_code *const code = qt_code(reader->trace, trap->block);
	const bool has_code = code != nullptr && code->insns > 0;
	const bool is_call = trap->kind == QT_TRAP_SYSCALL;
	struct qt_exception *const exception = &reader->exception;
	struct buffer *const text = &reader->trap_text;

	*exception = (struct qt_exception){
		.time = trap->time,
		.pid = trap->pid,
		.address = has_code ? qt_code_word(reader->trace, code, code->insns - 1).address :
				      NUMBER_UNKNOWN,
		.kind = is_call ? "syscall" : "signal",
		.target = NUMBER_NONE,
		.block = has_code ? trap->block : NUMBER_UNKNOWN,
		.block_time = NUMBER_NONE,
		.recnum = NUMBER_NONE,
		.insns = has_code ? code->insns : NUMBER_UNKNOWN,
		.stored_pc = NUMBER_NONE,
		.has_result = is_call && trap->has_result,
		.result = trap->result,
	};
	if (!(reader->needs & QT_NEED_KIND) || (is_call && !has_code))
		return;
	text->length = 0;
	(void)buffer_reserve(text, 0);

	const size_t length = qt_trap_text(trap, has_code ? machine_of(code->isa) : EM_NONE, text);

	exception->name = (struct text){ length > 0 ? text->bytes : nullptr, length };
	exception->arguments = text_after(buffer_text(text), length);
}

static const struct qt_exception *
next_trap(struct qt_exceptions *reader)
{
	const struct selection *const selection = reader->selection;
	struct qt_trap trap;

	while (qt_traps_next(reader->traps, &trap) == QT_RECORD && trap.time < selection->time.to) {
		if (trap.time < selection->time.from || !selects_pid(selection, trap.pid))
			continue;
		describe_trap(reader, &trap);
		if (selects_address(selection, reader->exception.address))
			return &reader->exception;
	}
	return nullptr;
}

const struct qt_exception *
qt_exceptions_next(struct qt_exceptions *reader)
{
	const struct selection *const selection = reader->selection;
	struct qt_exception *const exception = &reader->exception;

	if (reader->traps != nullptr)
		return next_trap(reader);
	while (reader->upcoming_state == QT_RECORD && reader->upcoming.time < selection->time.to) {
		const struct qt_raw_exception raw = reader->upcoming;

		if (reader->block_times != nullptr && !seek_block(reader, &raw)) {
			qt_raw_exceptions_reject(reader->raw_exceptions);
			reader->upcoming_state = QT_DAMAGE;
			break;
		}
		reader->upcoming_state = qt_raw_exceptions_next(
			reader->raw_exceptions, &reader->upcoming);
		*exception = (struct qt_exception){
			.time = raw.time,
			.pid = find_pid(reader, &raw),
			.address = find_address(reader, &raw),
			.kind = reader->block_times != nullptr ? find_kind(reader, &raw) : nullptr,
			.target = raw.target,
			.block = raw.block,
			.block_time = raw.block_time,
			.recnum = raw.recnum,
			.insns = raw.insns,
			.stored_pc = raw.stored_pc,
			.name = TEXT_LITERAL(""),
			.arguments = TEXT_LITERAL(""),
		};
		if (raw.time >= selection->time.from && selects_pid(selection, exception->pid) &&
			selects_address(selection, exception->address))
			return exception;
	}
	if (selection->time.to == UINT64_MAX)
		finish(reader);
	return nullptr;
}
