#include "qtrace/qtz/section.h"

#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/records.h"

constexpr size_t TEXT_COUNT_LIMIT = 1 << 19;

/* How a number is stored. */
enum coding {
	PLAIN = 'p',
	RISING = 'r',   /* as its gain on the one before it */
	CHANGING = 'c', /* as its signed difference from that */
	OPTIONAL = 'o', /* plus 2, which makes NUMBER_NONE 0 */
};

static const struct layout {
	struct text codings;
	bool has_texts;
} layouts[QTZ_KIND_COUNT] = {
	[QTZ_CODE] = { TEXT_LITERAL("cpp"), true },
	[QTZ_STRAYS] = { TEXT_LITERAL("r"), false },
	[QTZ_RAW_EXCEPTIONS] = { TEXT_LITERAL("rrppppp"), false },
	[QTZ_EVENTS] = { TEXT_LITERAL("rpooooo"), true },
	[QTZ_CALLS] = { TEXT_LITERAL("rppp"), false },
	[QTZ_LOADS] = { TEXT_LITERAL("rc"), false },
	[QTZ_STORES] = { TEXT_LITERAL("rc"), false },
	[QTZ_DEXLIST] = { TEXT_LITERAL(""), true },
	[QTZ_FACTS] = { TEXT_LITERAL("oooooopoooooo"), false },
	[QTZ_FAULTS] = { TEXT_LITERAL("p"), true },
	[QTZ_AMENDMENTS] = { TEXT_LITERAL("pp"), true },
	[QTZ_INDEX] = { TEXT_LITERAL("rrr"), false },
	[QTZ_TRAPS] = { TEXT_LITERAL("rcppopppppppp"), true },
	[QTZ_COUNTS] = { TEXT_LITERAL("rcp"), false },
	[QTZ_NAMES] = { TEXT_LITERAL("cp"), true },
	[QTZ_OMISSIONS] = { TEXT_LITERAL("p"), true },
	[QTZ_LOAD_SIZES] = { TEXT_LITERAL("p"), false },
	[QTZ_STORE_SIZES] = { TEXT_LITERAL("p"), false },
};

/* Texts take two columns: their counts and lengths, and their bytes. */
static size_t
column_count(enum qtz_kind kind)
{
	if (kind == QTZ_PATH)
		return QTZ_PATH_COLUMNS;
	return layouts[kind].codings.length + (layouts[kind].has_texts ? 2 : 0);
}

static uint64_t
encode(enum coding coding, uint64_t number, uint64_t previous)
{
	switch (coding) {
	case RISING:
		return number - previous;
	case CHANGING:
		return qtz_zigzag(number - previous);
	case OPTIONAL:
		return number - NUMBER_NONE;
	default:
		return number;
	}
}

static ALWAYS_INLINE uint64_t
decode(enum coding coding, struct qtz_column *column, uint64_t previous)
{
	switch (coding) {
	case RISING:
		return previous + qtz_take_up_to(column, QT_TIME_LIMIT - previous);
	case CHANGING:
		return previous + qtz_unzigzag(qtz_take(column));
	case OPTIONAL:
		return qtz_take(column) + NUMBER_NONE;
	default:
		return qtz_take(column);
	}
}

void
qtz_draft_add(struct qtz_draft *draft, const struct qtz_record *record)
{
	const struct layout *const layout = &layouts[draft->kind];
	struct buffer *const lengths = &draft->columns[layout->codings.length];

	for (size_t i = 0; i < layout->codings.length; i++) {
		qtz_put(&draft->columns[i],
			encode((enum coding)layout->codings.bytes[i], record->numbers[i],
				draft->previous[i]));
		draft->previous[i] = record->numbers[i];
	}
	if (!layout->has_texts)
		return;
	qtz_put(lengths, record->text_count);
	for (size_t i = 0; i < record->text_count; i++) {
		qtz_put(lengths, record->texts[i].length);
		buffer_add(lengths + 1, record->texts[i]);
	}
}

/* A column at a time, which is several times quicker than a record at a time. */
void
qtz_draft_numbers(struct qtz_draft *draft, size_t index, const uint64_t numbers[], size_t count)
{
	const enum coding coding = (enum coding)layouts[draft->kind].codings.bytes[index];
	char *at = buffer_reserve(&draft->columns[index], count * QTZ_NUMBER_LIMIT);
	uint64_t previous = draft->previous[index];

	for (size_t i = 0; i < count; previous = numbers[i++])
		at = qtz_store(at, encode(coding, numbers[i], previous));
	buffer_commit(&draft->columns[index], at);
	draft->previous[index] = previous;
}

size_t
qtz_draft_size(const struct qtz_draft *draft)
{
	size_t size = 0;

	for (size_t i = 0; i < column_count(draft->kind); i++)
		size += draft->columns[i].length;
	return size;
}

/* With its parameters in range, zstd can only fail for want of memory. */
static void
compress(ZSTD_CCtx *zstd, struct text bytes, ZSTD_EndDirective directive, struct buffer *frame)
{
	ZSTD_inBuffer in = { bytes.bytes, bytes.length, 0 };
	size_t unflushed;

	do {
		const size_t room = ZSTD_CStreamOutSize();
		ZSTD_outBuffer out = { buffer_reserve(frame, room), room, 0 };

		unflushed = ZSTD_compressStream2(zstd, &out, &in, directive);
		if (ZSTD_isError(unflushed))
			out_of_memory();
		frame->length += out.pos;
	} while (in.pos < in.size || (directive != ZSTD_e_continue && unflushed > 0));
}

void
qtz_draft_pack(const struct qtz_draft *draft, ZSTD_CCtx *zstd, struct buffer *frame)
{
	constexpr int OWN_BLOCK_FROM = 256;
	const size_t count = column_count(draft->kind);
	AUTO_BUFFER struct buffer lengths = {};

	for (size_t i = 0; i < count; i++)
		qtz_put(&lengths, draft->columns[i].length);
	(void)ZSTD_CCtx_setPledgedSrcSize(zstd, lengths.length + qtz_draft_size(draft));
	compress(zstd, buffer_text(&lengths), ZSTD_e_continue, frame);

	/* Ending zstd's block with the column gives each its own code tables. */
	for (size_t i = 0; i < count; i++) {
		const struct text column = buffer_text(&draft->columns[i]);
		const ZSTD_EndDirective directive = column.length >= OWN_BLOCK_FROM ?
			ZSTD_e_flush :
			ZSTD_e_continue;

		compress(zstd, column, i + 1 < count ? directive : ZSTD_e_end, frame);
	}
}

void
qtz_draft_clear(struct qtz_draft *draft)
{
	for (size_t i = 0; i < QTZ_COLUMNS_LIMIT; i++)
		draft->columns[i].length = 0;
	memset(draft->previous, 0, sizeof(draft->previous));
}

void
qtz_draft_free(struct qtz_draft *draft)
{
	for (size_t i = 0; i < QTZ_COLUMNS_LIMIT; i++)
		buffer_free(&draft->columns[i]);
}

bool
qtz_section_unpack(struct qtz_section *section, enum qtz_kind kind, struct text frame)
{
	const unsigned long long size = ZSTD_getFrameContentSize(frame.bytes, frame.length);
	const size_t count = column_count(kind);
	uint64_t lengths[QTZ_COLUMNS_LIMIT];

	section->kind = kind;
	memset(section->columns, 0, sizeof(section->columns));
	memset(section->previous, 0, sizeof(section->previous));
	if (size > QTZ_SECTION_LIMIT)
		return false;

	uint8_t *const bytes = (uint8_t *)buffer_reserve(&section->bytes, (size_t)size);
	struct qtz_column whole = { bytes, bytes + size, false };

	if (ZSTD_decompress(bytes, (size_t)size, frame.bytes, frame.length) != size)
		return false;
	for (size_t i = 0; i < count; i++)
		lengths[i] = qtz_take(&whole);
	for (size_t i = 0; i < count; i++) {
		section->columns[i].at = (const uint8_t *)qtz_take_bytes(&whole, lengths[i]).bytes;
		section->columns[i].end = whole.at;
	}
	return !whole.has_failed && qtz_left(&whole) == 0;
}

void
qtz_section_free(struct qtz_section *section)
{
	buffer_free(&section->bytes);
	free(section->texts);
}

static void
take_texts(struct qtz_section *section, struct qtz_column *lengths, struct qtz_record *record)
{
	record->text_count = (size_t)qtz_take_up_to(
		lengths, min_u64(qtz_left(lengths), TEXT_COUNT_LIMIT));
	record->texts = section->texts = grow(
		section->texts, &section->text_capacity, record->text_count, sizeof(struct text));
	for (size_t i = 0; i < record->text_count; i++)
		section->texts[i] = qtz_take_bytes(lengths + 1, qtz_take(lengths));
}

bool
qtz_section_next(struct qtz_section *section, struct qtz_record *record)
{
	const struct layout *const layout = &layouts[section->kind];
	struct qtz_column *const columns = section->columns;

	if (qtz_left(&columns[0]) == 0)
		return false;
	for (size_t i = 0; i < layout->codings.length; i++)
		record->numbers[i] = section->previous[i] = decode(
			(enum coding)layout->codings.bytes[i], &columns[i], section->previous[i]);
	if (layout->has_texts)
		take_texts(section, &columns[layout->codings.length], record);
	for (size_t i = 0; i < column_count(section->kind); i++)
		if (columns[i].has_failed)
			return false;
	return true;
}

size_t
qtz_section_numbers(struct qtz_section *section, size_t index, uint64_t numbers[], size_t limit)
{
	const enum coding coding = (enum coding)layouts[section->kind].codings.bytes[index];
	struct qtz_column column = section->columns[index];
	uint64_t number = section->previous[index];
	size_t count = 0;

	while (count < limit && column.at < column.end)
		numbers[count++] = number = decode(coding, &column, number);
	section->columns[index] = column;
	section->previous[index] = number;
	return column.has_failed ? 0 : count;
}

bool
qtz_section_is_used_up(const struct qtz_section *section)
{
	for (size_t i = 0; i < QTZ_COLUMNS_LIMIT; i++)
		if (section->columns[i].has_failed || qtz_left(&section->columns[i]) > 0)
			return false;
	return true;
}
