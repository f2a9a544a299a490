#include "qtrace/qtz/records.h"

constexpr size_t INSNS_LIMIT = 1 << 16;
constexpr int NATIVE = 4;

/* A record with the given numbers and no texts. */
#define RECORD(...) (&(struct qtz_record){ .numbers = { __VA_ARGS__ } })

void
qtz_add_block(struct qtz_draft *draft, const struct qtz_block *block)
{
	const struct qt_code *const code = &block->code;
	const struct text texts[] = { block->bytes, { (const char *)block->lengths, code->insns } };
	struct qtz_record *const record = RECORD(
		code->address, qtz_isa_number(code->isa), code->insns);

	record->texts = texts;
	record->text_count = block->lengths != nullptr ? 2 : 1;
	qtz_draft_add(draft, record);
}

/* UINT64_MAX if an instruction is empty. */
static uint64_t
size_of(const struct qtz_block *block)
{
	uint64_t size = 0;

	if (block->lengths == nullptr)
		return (uint64_t)block->code.insns * block->code.isa->word_size;
	for (size_t i = 0; i < block->code.insns; i++) {
		if (block->lengths[i] == 0)
			return UINT64_MAX;
		size += block->lengths[i];
	}
	return size;
}

bool
qtz_block_of(const struct qtz_record *record, struct qtz_block *block)
{
	const uint64_t *const number = record->numbers;
	const struct qt_isa *const isa = qtz_isa(number[1]);
	const bool has_lengths = record->text_count == 2 && record->texts[1].length == number[2];

	if (isa == nullptr || number[2] > INSNS_LIMIT || (record->text_count != 1 && !has_lengths))
		return false;
	*block = (struct qtz_block){
		.code = { .address = number[0], .insns = (uint32_t)number[2], .isa = isa },
		.bytes = record->texts[0],
		.lengths = has_lengths ? (const uint8_t *)record->texts[1].bytes : nullptr,
	};
	return size_of(block) == block->bytes.length;
}

/* A mapping's build id is its second text. */
void
qtz_add_event(struct qtz_draft *draft, const struct qt_event *event)
{
	struct qtz_record *const record = RECORD(event->time, event->kind, event->arg, event->tgid,
		event->start, event->end, event->file_offset);
	const bool has_build_id = event->kind == QT_MMAP && event->build_id.length > 0;
	const struct text mapped[] = { has_build_id ? event->texts[0] : text_of(""),
		event->build_id };

	record->texts = has_build_id ? mapped : event->texts;
	record->text_count = has_build_id ? countof(mapped) : event->text_count;
	qtz_draft_add(draft, record);
}

static bool
has_the_fields_of_its_kind(const struct qt_event *event)
{
	constexpr int ARG = 1;
	constexpr int TGID = 2;
	constexpr int START = 4;
	constexpr int END = 8;
	constexpr int OFFSET = 16;
	constexpr int TEXT = 32;
	constexpr int TEXTS = 64;
	static const unsigned wanted[] = {
		[QT_FORK] = ARG | TGID,
		[QT_CLONE] = ARG | TGID,
		[QT_SWITCH] = ARG,
		[QT_MMAP] = START | END | OFFSET | TEXT,
		[QT_MUNMAP] = START | END,
		[QT_EXIT] = ARG,
		[QT_KTHREAD] = ARG | TGID | TEXT,
		[QT_NAME] = ARG | TEXT,
		[QT_SYMBOL_ADD] = START | TEXT,
		[QT_SYMBOL_REMOVE] = START,
	};
	unsigned given = (event->arg <= UINT32_MAX ? ARG : 0) |
		(event->tgid <= UINT32_MAX ? TGID : 0) | (event->start < NUMBER_NONE ? START : 0) |
		(event->end < NUMBER_NONE ? END : 0) |
		(event->file_offset <= INT64_MAX ? OFFSET : 0);

	if (event->kind != QT_EXEC && event->text_count > 0)
		given |= event->text_count == 1 ? TEXT : TEXTS;
	if (event->kind == QT_SYMBOL_ADD && event->end > event->start)
		given &= ~(unsigned)END;
	if (event->kind == QT_EXIT && event->arg == NUMBER_UNKNOWN)
		given |= ARG;
	return given == wanted[event->kind];
}

bool
qtz_event_of(const struct qtz_record *record, struct qt_event *event)
{
	const uint64_t *const number = record->numbers;

	if (number[1] > QT_SYMBOL_REMOVE)
		return false;
	*event = (struct qt_event){
		.time = number[0],
		.kind = (enum qt_event_kind)number[1],
		.arg = number[2],
		.tgid = number[3],
		.start = number[4],
		.end = number[5],
		.file_offset = number[6],
		.texts = record->texts,
		.text_count = record->text_count,
	};
	if (event->kind == QT_MMAP && event->text_count == 2)
		event->build_id = event->texts[--event->text_count];
	return has_the_fields_of_its_kind(event);
}

void
qtz_add_raw_exception(struct qtz_draft *draft, const struct qt_raw_exception *raw)
{
	qtz_draft_add(draft,
		RECORD(raw->time, raw->recnum, raw->block, raw->time - raw->block_time, raw->insns,
			raw->stored_pc, qtz_zigzag(raw->target - raw->stored_pc)));
}

bool
qtz_raw_exception_of(const struct qtz_record *record, struct qt_raw_exception *raw)
{
	const uint64_t *const number = record->numbers;

	*raw = (struct qt_raw_exception){
		.time = number[0],
		.recnum = number[1],
		.block = number[2],
		.block_time = number[0] - number[3],
		.insns = number[4],
		.stored_pc = number[5],
		.target = number[5] + qtz_unzigzag(number[6]),
	};
	return raw->block <= UINT32_MAX && number[3] <= raw->time && raw->insns <= UINT32_MAX;
}

void
qtz_add_call(struct qtz_draft *draft, const struct qt_call *call)
{
	qtz_draft_add(draft,
		RECORD(call->time, call->pid, call->address,
			call->kind + (call->is_native ? NATIVE : 0U)));
}

bool
qtz_call_of(const struct qtz_record *record, struct qt_call *call)
{
	const uint64_t *const number = record->numbers;

	*call = (struct qt_call){
		.time = number[0],
		.pid = number[1],
		.address = number[2],
		.kind = (enum qt_call_kind)(number[3] % NATIVE),
		.is_native = number[3] >= NATIVE,
	};
	return call->pid <= UINT32_MAX && (number[3] & ~(uint64_t)NATIVE) <= QT_CALL_UNWIND;
}

void
qtz_add_trap(struct qtz_draft *draft, const struct qt_trap *trap)
{
	const uint64_t *const argument = trap->arguments;
	struct qtz_record *const record = RECORD(trap->time, trap->pid, trap->block, trap->kind,
		trap->number, trap->has_result, qtz_zigzag((uint64_t)trap->result), argument[0],
		argument[1], argument[2], argument[3], argument[4], argument[5]);

	record->texts = trap->texts;
	record->text_count = trap->text_count;
	qtz_draft_add(draft, record);
}

bool
qtz_trap_of(const struct qtz_record *record, struct qt_trap *trap)
{
	const uint64_t *const number = record->numbers;

	if (number[1] > UINT32_MAX || number[2] > UINT32_MAX || number[3] > QT_TRAP_FAULT)
		return false;
	*trap = (struct qt_trap){
		.time = number[0],
		.pid = number[1],
		.block = number[2],
		.kind = (enum qt_trap_kind)number[3],
		.number = number[4],
		.has_result = number[5] != 0,
		.result = (int64_t)qtz_unzigzag(number[6]),
		.arguments = { number[7], number[8], number[9], number[10], number[11],
			number[12] },
		.texts = record->texts,
		.text_count = record->text_count,
	};
	return true;
}

bool
qtz_count_of(const struct qtz_record *record, struct qt_count *count)
{
	*count = (struct qt_count){ record->numbers[0], record->numbers[1], record->numbers[2] };
	return count->block > 0 && count->block <= UINT32_MAX && count->count > 0 &&
		count->count <= QT_TIME_LIMIT;
}

void
qtz_add_facts(struct qtz_draft *draft, const struct qt_header *header)
{
	const struct qt_totals *const totals = &header->totals;

	qtz_draft_add(draft,
		RECORD(header->start_microseconds, header->elapsed_microseconds, header->version,
			header->local_date, header->local_time, header->static_size,
			header->has_totals, totals->pids, totals->first_unused_pid,
			totals->static_blocks, totals->static_insns, totals->blocks,
			totals->insns));
}

struct qt_header
qtz_facts_of(const struct qtz_record *record)
{
	const uint64_t *const number = record->numbers;

	return (struct qt_header){
		.start_microseconds = number[0],
		.elapsed_microseconds = number[1],
		.version = number[2],
		.local_date = number[3],
		.local_time = number[4],
		.static_size = number[5],
		.has_totals = number[6] != 0,
		.totals = { number[7], number[8], number[9], number[10], number[11], number[12] },
	};
}
