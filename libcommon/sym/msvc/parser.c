#include "sym/msvc/parser.h"

constexpr size_t NUMBER_SIZE = sizeof("-18446744073709551615");

struct number {
	uint64_t magnitude;
	bool is_negative;
};

void
msvc_start(struct msvc_parser *parser, struct text name, bool is_old_style)
{
	/* Field by field, as clearing the scratch space would take long. */
	parser->rest = name;
	parser->references = &parser->outermost;
	parser->is_old_style = is_old_style;
	parser->failed = parser->missed_name = false;
	parser->depth = 0;
	parser->printed_bytes = 0;
	parser->overflow = (struct arena){};
	parser->outermost.name_count = parser->outermost.parameter_count = 0;
	parser->outermost.certain_count = MSVC_REFERENCES;
}

void
msvc_finish(struct msvc_parser *parser)
{
	arena_free(&parser->overflow);
}

struct text
msvc_fail(struct msvc_parser *parser)
{
	parser->failed = true;
	parser->rest.length = 0;
	return MSVC_NOTHING;
}

bool
msvc_descend(struct msvc_parser *parser)
{
	if (parser->failed || parser->depth == MSVC_DEPTH_LIMIT) {
		msvc_fail(parser);
		return false;
	}
	parser->depth++;
	return true;
}

static char *
reserve(struct msvc_parser *parser, size_t size)
{
	const size_t start = parser->printed_bytes;

	if (parser->failed || size > MSVC_TEXT_LIMIT || start + size > MSVC_MEMORY_LIMIT) {
		msvc_fail(parser);
		return nullptr;
	}
	parser->printed_bytes += size;
	if (parser->printed_bytes <= sizeof(parser->scratch))
		return parser->scratch + start;
	return arena_allocate(&parser->overflow, size);
}

static bool
wants_space_after(char byte)
{
	const bool is_letter = (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');

	return is_letter || (byte >= '0' && byte <= '9') || byte == '>';
}

struct text
msvc_print(struct msvc_parser *parser, const char *pattern, const struct text *texts)
{
	const struct text *measured = texts;
	size_t size = 0;

	for (const char *mark = pattern; *mark != '\0'; mark++)
		size += *mark == '%' ? measured++->length : 1;

	char *const bytes = reserve(parser, size);
	size_t length = 0;

	if (bytes == nullptr)
		return MSVC_NOTHING;
	for (const char *mark = pattern; *mark != '\0'; mark++) {
		if (*mark == '%') {
			if (texts->length > 0)
				memcpy(bytes + length, texts->bytes, texts->length);
			length += texts++->length;
		} else if (*mark != '|') {
			bytes[length++] = *mark;
		} else if (length > 0 && wants_space_after(bytes[length - 1])) {
			bytes[length++] = ' ';
		}
	}
	return (struct text){ bytes, length };
}

struct text
msvc_append(struct msvc_parser *parser, struct text list, struct text item)
{
	return list.length == 0 ? item : MSVC_PRINT(parser, "%, %", list, item);
}

const char *
msvc_take_code(struct msvc_parser *parser, const struct msvc_code *table)
{
	const int first = msvc_peek(parser, 0);

	for (const struct msvc_code *row = table; row->code[0] != '\0'; row++)
		if (row->code[0] == first && msvc_take(parser, row->code))
			return row->meaning;
	return nullptr;
}

struct text
msvc_read_code(struct msvc_parser *parser, const struct msvc_code *table)
{
	const char *const meaning = msvc_take_code(parser, table);

	return meaning != nullptr ? text_of(meaning) : msvc_fail(parser);
}

struct text
msvc_read_word(struct msvc_parser *parser)
{
	const char *const start = parser->rest.bytes;
	const char *const end = memchr(start, '@', parser->rest.length);

	if (end == nullptr || end == start)
		return msvc_fail(parser);

	const struct text word = { start, (size_t)(end - start) };

	parser->rest = text_after(parser->rest, word.length + 1);
	return word;
}

/* The digits 0 to 9 stand for 1 to 10. Other counts are hex in the letters A to P, and an "@". */
uint64_t
msvc_read_count(struct msvc_parser *parser)
{
	int digit = msvc_take_range(parser, '0', '9');
	uint64_t count = 0;

	if (digit >= 0)
		return (uint64_t)digit + 1;
	while (count >> 60 == 0 && (digit = msvc_take_range(parser, 'A', 'P')) >= 0)
		count = count << 4 | (uint64_t)digit;
	msvc_expect(parser, "@");
	return count;
}

static struct number
read_signed(struct msvc_parser *parser)
{
	const bool is_negative = msvc_take(parser, "?");

	return (struct number){ msvc_read_count(parser), is_negative };
}

static struct text
print_number(struct msvc_parser *parser, struct number number)
{
	char *const bytes = reserve(parser, NUMBER_SIZE);
	size_t start = NUMBER_SIZE;

	if (bytes == nullptr)
		return MSVC_NOTHING;
	do
		bytes[--start] = (char)('0' + number.magnitude % 10);
	while ((number.magnitude /= 10) > 0);
	if (number.is_negative)
		bytes[--start] = '-';
	return (struct text){ bytes + start, NUMBER_SIZE - start };
}

struct text
msvc_read_number(struct msvc_parser *parser)
{
	return print_number(parser, read_signed(parser));
}

struct text
msvc_read_offsets(struct msvc_parser *parser, struct text list, unsigned count)
{
	while (count-- > 0) {
		struct number offset = read_signed(parser);

		if (offset.magnitude >> 31 == 1)
			offset = (struct number){ (uint32_t)-offset.magnitude, true };
		list = msvc_append(parser, list, print_number(parser, offset));
	}
	return list;
}
