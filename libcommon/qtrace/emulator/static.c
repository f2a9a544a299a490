/* qtrace.static: a header, then the code of every translated block. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/memory.h"
#include "qtrace/emulator/encoder.h"

constexpr size_t HEADER_SIZE = 88;
constexpr size_t IDENT_SIZE = 16;
constexpr size_t VERSION_AT = 16;
constexpr size_t START_AT = 20;
constexpr size_t LOCAL_START_AT = 28;
constexpr size_t PID_TOTALS_AT = 36;
constexpr size_t CODE_TOTALS_AT = 48;
constexpr size_t ELAPSED_AT = 80;
constexpr int VERSION = 2;

/* An old instruction that stopped the emulator: the words after it in the last block never ran. */
constexpr uint32_t STOP_WORD = 0xe6c00110;

/* The emulator leaves the identifier blank, and post_trace fills it in. */
static const char ident[IDENT_SIZE] = "qemu_trace_file";

static bool
check_kind(struct cursor *cursor, struct report *report)
{
	static const char blank[IDENT_SIZE];
	const size_t left = cursor_fill(cursor, HEADER_SIZE);
	const size_t known = (size_t)min_u64(left, IDENT_SIZE);
	const uint32_t version = left >= VERSION_AT + 4 ? load_le32(cursor->at + VERSION_AT) :
							  VERSION;

	if (memcmp(cursor->at, blank, known) != 0 && memcmp(cursor->at, ident, known) != 0)
		report_add(report, STATUS_FAILED, "%s: does not start with a qtrace header",
			input_name(cursor->input));
	else if (version != VERSION)
		report_add(report, STATUS_FAILED,
			"%s: format version %" PRIu32 "; only version %d is known",
			input_name(cursor->input), version, VERSION);
	else
		return true;
	return false;
}

static struct qt_header
decode_header(const uint8_t *bytes)
{
	const uint64_t elapsed = load_le64(bytes + ELAPSED_AT);
	const uint32_t unused_pid = load_le32(bytes + PID_TOTALS_AT + 4);

	return (struct qt_header){
		.version = VERSION,
		.start_microseconds = load_le32(bytes + START_AT) * (uint64_t)MICROSECONDS +
			load_le32(bytes + START_AT + 4),
		.elapsed_microseconds = elapsed > 0 ? elapsed : NUMBER_NONE,
		.local_date = load_le32(bytes + LOCAL_START_AT),
		.local_time = load_le32(bytes + LOCAL_START_AT + 4),
		.has_totals = bytes[0] != 0,
		.totals = {
			.pids = load_le32(bytes + PID_TOTALS_AT),
			.first_unused_pid = unused_pid != UINT32_MAX ? unused_pid : NUMBER_NONE,
			.static_blocks = load_le64(bytes + CODE_TOTALS_AT),
			.static_insns = load_le64(bytes + CODE_TOTALS_AT + 8),
			.blocks = load_le64(bytes + CODE_TOTALS_AT + 16),
			.insns = load_le64(bytes + CODE_TOTALS_AT + 24),
		},
	};
}

static uint32_t
words_through_stop(const uint8_t *words, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		if (load_le32(words + i * sizeof(uint32_t)) == STOP_WORD)
			return i + 1;
	return count;
}

/* A Thumb halfword h is stored as 0xf7f000f0 | (h & 0xfff0) << 4 | (h & 0xf). */
static struct text
unwrap(const uint8_t *words, uint32_t count, char *halfwords)
{
	for (size_t i = 0; i < count; i++) {
		const uint32_t word = load_le32(words + i * sizeof(uint32_t));

		halfwords[2 * i] = (char)((word >> 4 & 0xf0) | (word & 0xf));
		halfwords[2 * i + 1] = (char)(word >> 12);
	}
	return (struct text){ halfwords, 2 * (size_t)count };
}

static void
read_block(struct qt_code_table *table, struct cursor *cursor, struct buffer *scratch)
{
	const uint64_t number = cursor_le64(cursor);
	const uint32_t address = cursor_le32(cursor);
	const uint32_t stored = cursor_le32(cursor);
	const size_t size = stored * sizeof(uint32_t);
	const bool is_thumb = address & 1;

	if (number != table->blocks.count)
		cursor_fail(cursor, "block %" PRIu64 " is out of order", number);
	if (stored > QT_BLOCK_LIMIT)
		cursor_fail(cursor, "a block has more than %" PRIu32 " words", QT_BLOCK_LIMIT);

	const bool is_last = !cursor_failed(cursor) && cursor_fill(cursor, size + 1) == size;
	const uint8_t *const words = cursor_take(cursor, size);

	if (words == nullptr)
		return;

	const struct qt_code code = {
		.address = address & ~UINT32_C(1),
		.insns = is_last ? words_through_stop(words, stored) : stored,
		.isa = is_thumb ? &qt_isa_thumb : &qt_isa_arm,
	};
	struct text bytes = { (const char *)words, code.insns * sizeof(uint32_t) };

	if (is_thumb)
		bytes = unwrap(words, code.insns, buffer_reserve(scratch, size));
	if (!qt_code_add(table, code, bytes, nullptr))
		cursor_fail(cursor, "there is more than 2 GB of code");
}

static void
read_blocks(struct qt_trace *trace, struct cursor *cursor)
{
	struct qt_code_table *const table = &trace->code;
	const uint8_t *const header = cursor_take(cursor, HEADER_SIZE);
	AUTO_BUFFER struct buffer scratch = {};

	if (header != nullptr)
		trace->header = decode_header(header);
	for (cursor_mark(cursor); !cursor_failed(cursor) && cursor_fill(cursor, 1) > 0;
		cursor_mark(cursor))
		read_block(table, cursor, &scratch);
	cursor_check_end(cursor);
	trace->header.static_size = cursor->record_offset;
	if (table->blocks.count < trace->header.totals.static_blocks)
		cursor_fail(cursor, "file ends, but its header counts %" PRIu64 " blocks",
			trace->header.totals.static_blocks);
	if (cursor_failed(cursor)) {
		cursor_report(cursor, trace->report, "the code is unknown from block %zu on",
			table->blocks.count);
		trace->read_states[QT_STREAM_STATIC].is_damaged = true;
	}
}

bool
qt_decode_code(struct qt_trace *trace)
{
	struct cursor cursor;

	if (!qt_stream_open(trace, QT_STREAM_STATIC, &cursor))
		return false;
	if (check_kind(&cursor, trace->report)) {
		trace->code.name = format_string("%s", input_name(cursor.input));
		read_blocks(trace, &cursor);
	}
	cursor_close(&cursor);
	return trace->code.name != nullptr;
}

static void
encode_header(const struct qt_header *header, char *bytes)
{
	const struct qt_totals *const totals = &header->totals;
	const uint64_t elapsed = header->elapsed_microseconds;

	memset(bytes, 0, HEADER_SIZE);
	if (header->has_totals)
		memcpy(bytes, ident, IDENT_SIZE);
	store_le32(bytes + VERSION_AT, VERSION);
	store_le32(bytes + START_AT, (uint32_t)(header->start_microseconds / MICROSECONDS));
	store_le32(bytes + START_AT + 4, (uint32_t)(header->start_microseconds % MICROSECONDS));
	store_le32(bytes + LOCAL_START_AT, (uint32_t)header->local_date);
	store_le32(bytes + LOCAL_START_AT + 4, (uint32_t)header->local_time);
	store_le32(bytes + PID_TOTALS_AT, (uint32_t)totals->pids);
	store_le32(bytes + PID_TOTALS_AT + 4,
		totals->first_unused_pid != NUMBER_NONE ? (uint32_t)totals->first_unused_pid :
							  UINT32_MAX);
	store_le64(bytes + CODE_TOTALS_AT, totals->static_blocks);
	store_le64(bytes + CODE_TOTALS_AT + 8, totals->static_insns);
	store_le64(bytes + CODE_TOTALS_AT + 16, totals->blocks);
	store_le64(bytes + CODE_TOTALS_AT + 24, totals->insns);
	store_le64(bytes + ELAPSED_AT, elapsed != NUMBER_NONE ? elapsed : 0);
}

static void
encode_block(struct qt_encoder *encoder, uint64_t number)
{
	constexpr size_t WORDS_AT = 16;
	const struct qt_code *const code = qt_code(encoder->trace, number);
	const bool is_thumb = code->isa == &qt_isa_thumb;
	char *at = buffer_reserve(&encoder->bytes, WORDS_AT + code->insns * sizeof(uint32_t));

	store_le64(at, number);
	store_le32(at + 8, (uint32_t)code->address | is_thumb);
	store_le32(at + 12, code->insns);
	at += WORDS_AT;
	for (size_t i = 0; i < code->insns; i++, at += sizeof(uint32_t)) {
		const uint32_t word = load_le32(qt_code_word(encoder->trace, code, i).bytes.bytes);

		store_le32(at, is_thumb ? 0xf7f000f0 | (word & 0xfff0) << 4 | (word & 0xf) : word);
	}
	buffer_commit(&encoder->bytes, at);
}

bool
qt_encode_code(struct qt_encoder *encoder)
{
	if (!qt_code_load(encoder->trace))
		return false;
	encode_header(qt_header(encoder->trace), buffer_reserve(&encoder->bytes, HEADER_SIZE));
	encoder->bytes.length += HEADER_SIZE;
	for (size_t i = 0; i < qt_code_count(encoder->trace); i++) {
		encode_block(encoder, i);
		qt_encoder_spill(encoder);
	}
	return true;
}
