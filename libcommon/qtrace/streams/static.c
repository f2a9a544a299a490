/* qtrace.static: a header, then the code of every translated block. */
#include <inttypes.h>

#include "base/memory.h"
#include "qtrace/streams/stream.h"

enum {
	HEADER_SIZE = 88,
	IDENT_SIZE = 16,
	VERSION_AT = 16,
	START_AT = 20,
	PID_TOTALS_AT = 36,
	CODE_TOTALS_AT = 48,
	ELAPSED_AT = 80,
	VERSION = 2,
};

/* An old instruction that stopped the emulator: the words after it in the last block never ran. */
#define STOP_WORD 0xe6c00110

/* The emulator leaves the identifier blank, and post_trace fills it in. */
static bool
check_kind(struct cursor *cursor, struct report *report)
{
	static const char blank[IDENT_SIZE];
	static const char ident[IDENT_SIZE] = "qemu_trace_file";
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
		.start_microseconds = load_le32(bytes + START_AT) * UINT64_C(1000000) +
			load_le32(bytes + START_AT + 4),
		.elapsed_microseconds = elapsed > 0 ? elapsed : NUMBER_NONE,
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

	if (number != table->count)
		cursor_fail(cursor, "block %" PRIu64 " is out of order", number);
	if (stored > QT_BLOCK_LIMIT)
		cursor_fail(cursor, "a block has more than %" PRIu32 " words", QT_BLOCK_LIMIT);

	const bool is_last = !cursor_failed(cursor) && cursor_fill(cursor, size + 1) == size;
	const uint8_t *const words = cursor_take(cursor, size);

	if (words == NULL)
		return;

	const struct qt_code code = {
		.address = address & ~UINT32_C(1),
		.insns = is_last ? words_through_stop(words, stored) : stored,
		.isa = is_thumb ? &qt_isa_thumb : &qt_isa_arm,
	};
	struct text bytes = { (const char *)words, code.insns * sizeof(uint32_t) };

	if (is_thumb)
		bytes = unwrap(words, code.insns, buffer_reserve(scratch, size));
	if (!qt_code_add(table, code, bytes, NULL))
		cursor_fail(cursor, "there is more than 2 GB of code");
}

static void
read_blocks(struct qt_trace *trace, struct cursor *cursor)
{
	struct qt_code_table *const table = &trace->code;
	const uint8_t *const header = cursor_take(cursor, HEADER_SIZE);
	struct buffer scratch = { 0 };

	if (header != NULL)
		trace->header = decode_header(header);
	for (cursor_mark(cursor); !cursor_failed(cursor) && cursor_fill(cursor, 1) > 0;
		cursor_mark(cursor))
		read_block(table, cursor, &scratch);
	buffer_free(&scratch);
	cursor_check_end(cursor);
	table->stream_size = cursor->record_offset;
	if (table->count < trace->header.totals.static_blocks)
		cursor_fail(cursor, "file ends, but its header counts %" PRIu64 " blocks",
			trace->header.totals.static_blocks);
	if (cursor_failed(cursor)) {
		cursor_report(cursor, trace->report, "the code is unknown from block %zu on",
			table->count);
		trace->extents[QT_STREAM_STATIC].is_damaged = true;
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
	return trace->code.name != NULL;
}
