/* qtrace.static: a header, then the code of every translated block. */
#include <inttypes.h>

#include "base/memory.h"
#include "base/table.h"
#include "qtrace/streams/stream.h"

enum {
	HEADER_SIZE = 88,
	IDENT_SIZE = 16,
	VERSION_AT = 16,
	BLOCK_COUNT_AT = 48,
	VERSION = 2,
	EMULATOR_WORDS = 512, /* the most that it writes for a block */
	WORDS_LIMIT = 1 << 16,
};

/* An old instruction that stopped the emulator: the words after it in the last block never ran. */
#define STOP_WORD 0xe6c00110

#define CODE_LOST "the code is unknown from block %zu on"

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

static uint32_t
words_through_stop(const uint8_t *words, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		if (load_le32(words + i * sizeof(uint32_t)) == STOP_WORD)
			return i + 1;
	return count;
}

/* A Thumb halfword h is stored as 0xf7f000f0 | (h & 0xfff0) << 4 | (h & 0xf). */
static uint32_t
checksum_of(const uint8_t *words, uint32_t count, bool is_thumb)
{
	char halfwords[2 * EMULATOR_WORDS];

	if (!is_thumb)
		return table_hash((struct text){ (const char *)words, count * sizeof(uint32_t) });
	if (count > EMULATOR_WORDS)
		return 0;
	for (size_t i = 0; i < count; i++) {
		const uint32_t word = load_le32(words + i * sizeof(uint32_t));

		halfwords[2 * i] = (char)((word >> 4 & 0xf0) | (word & 0xf));
		halfwords[2 * i + 1] = (char)(word >> 12);
	}
	return table_hash((struct text){ halfwords, 2 * (size_t)count });
}

static void
read_block(struct qt_trace *trace, struct cursor *cursor)
{
	const uint64_t number = cursor_le64(cursor);
	const uint32_t address = cursor_le32(cursor);
	const uint32_t count = cursor_le32(cursor);
	const bool is_thumb = address & 1;

	if (number != trace->code_count)
		cursor_fail(cursor, "block %" PRIu64 " is out of order", number);
	if (count > WORDS_LIMIT)
		cursor_fail(cursor, "a block has more than %d words", WORDS_LIMIT);

	const uint8_t *const words = cursor_take(cursor, count * sizeof(uint32_t));

	if (words == NULL)
		return;

	/* Finding out whether this block is the last may move its words, so look at them first. */
	const uint32_t count_if_last = words_through_stop(words, count);
	const bool has_checksum = trace->wants_checksums && count_if_last == count;
	const uint32_t checksum = has_checksum ? checksum_of(words, count, is_thumb) : 0;
	const bool is_last = cursor_fill(cursor, 1) == 0;

	trace->code = grow(
		trace->code, &trace->code_capacity, trace->code_count + 1, sizeof(*trace->code));
	trace->code[trace->code_count++] = (struct qt_code){
		.address = address & ~UINT32_C(1),
		.insns = is_last ? count_if_last : count,
		.checksum = checksum,
		.isa = is_thumb ? &qt_isa_thumb : &qt_isa_arm,
	};
}

static void
read_blocks(struct qt_trace *trace, struct cursor *cursor)
{
	const uint8_t *const header = cursor_take(cursor, HEADER_SIZE);
	const uint64_t promised = header != NULL ? load_le64(header + BLOCK_COUNT_AT) : 0;

	for (cursor_mark(cursor); !cursor_failed(cursor) && cursor_fill(cursor, 1) > 0;
		cursor_mark(cursor))
		read_block(trace, cursor);
	cursor_check_end(cursor);
	trace->code_bytes = cursor->record_offset;
	if (trace->code_count < promised)
		cursor_fail(
			cursor, "file ends, but its header counts %" PRIu64 " blocks", promised);
	if (cursor_failed(cursor)) {
		cursor_report(cursor, trace->report, CODE_LOST, trace->code_count);
		trace->code_loss_reported = true;
	}
}

bool
qt_code_load(struct qt_trace *trace)
{
	struct cursor cursor;

	if (trace->code_path != NULL)
		return true;
	if (!qt_stream_open(trace, "static", &cursor))
		return false;
	if (check_kind(&cursor, trace->report)) {
		trace->code_path = format_string("%s", input_name(cursor.input));
		read_blocks(trace, &cursor);
	}
	cursor_close(&cursor);
	return trace->code_path != NULL;
}

const struct qt_code *
qt_code(struct qt_trace *trace, uint64_t block)
{
	if (likely(block < trace->code_count))
		return &trace->code[block];
	if (!trace->code_loss_reported)
		report_add(trace->report, STATUS_DAMAGED,
			"%s: byte %" PRIu64
			": file ends too early, or is from another run; " CODE_LOST,
			trace->code_path, trace->code_bytes, trace->code_count);
	trace->code_loss_reported = true;
	return NULL;
}
