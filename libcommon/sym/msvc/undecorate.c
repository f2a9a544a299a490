/* Tell the kinds of decoration apart, and undo those of C. */
#include "sym/msvc/undecorate.h"

#include "base/number.h"
#include "sym/msvc/grammar.h"

/* So that the hex of a constant such as __real@40000000 is not taken for a size. */
constexpr size_t SIZE_DIGIT_LIMIT = 5;

static struct text
before_first(struct text text, char byte)
{
	const char *const found = memchr(text.bytes, byte, text.length);

	return found != nullptr ? (struct text){ text.bytes, (size_t)(found - text.bytes) } : text;
}

/* What tools put after a whole name: "$0", "$rtcFrameData", ".cold". */
static bool
is_suffix(struct text text)
{
	return text.length == 0 || text.bytes[0] == '$' || text.bytes[0] == '.';
}

static bool
add_cpp_name(struct text name, struct buffer *readable)
{
	struct msvc_parser parser;

	msvc_start(&parser, name, false);
	struct text qualified = msvc_read_qualified_name(&parser);

	if (parser.missed_name) {
		msvc_finish(&parser);
		msvc_start(&parser, name, true);
		qualified = msvc_read_qualified_name(&parser);
	}

	const bool is_whole = !parser.failed && is_suffix(parser.rest);

	if (is_whole) {
		buffer_add(readable, qualified);
		buffer_add(readable, parser.rest);
	}
	msvc_finish(&parser);
	return is_whole;
}

/* Arguments fill whole stack slots. */
static bool
is_argument_size(struct text digits)
{
	uint64_t size;

	return digits.length <= SIZE_DIGIT_LIMIT && parse_decimal(digits, &size) && size % 4 == 0;
}

/* cdecl is _f, stdcall _f@8, fastcall @f@8 and vectorcall f@@8. */
static bool
add_c_name(struct text name, bool is_x86, struct buffer *readable)
{
	if (name.length < 2)
		return false;

	const bool is_fastcall = name.bytes[0] == '@';
	const bool has_underscore = name.bytes[0] == '_';
	const struct text bare = before_first(text_after(name, 1), '@');
	const struct text tail = text_after(name, 1 + bare.length);

	if (tail.length == 0) {
		if (is_x86 && has_underscore)
			buffer_add(readable, bare);
		return is_x86 && has_underscore;
	}

	const bool is_vectorcall = !is_fastcall && text_starts(tail, "@@");
	const bool has_lead = (is_fastcall || has_underscore) && bare.length > 0;
	const struct text size_and_suffix = text_after(tail, is_vectorcall ? 2 : 1);
	const struct text size = before_first(size_and_suffix, '$');

	if (!(is_vectorcall || has_lead) || !is_argument_size(size))
		return false;
	if (is_vectorcall)
		buffer_add_byte(readable, name.bytes[0]);
	buffer_add(readable, bare);
	buffer_add(readable, text_after(size_and_suffix, size.length));
	return true;
}

/* Past a run of bytes from lowest to highest and the "$" that ends it, or else start. */
static size_t
skip_field(struct text name, size_t start, char lowest, char highest)
{
	size_t end = start;

	while (end < name.length && name.bytes[end] >= lowest && name.bytes[end] <= highest)
		end++;
	return end > start && end < name.length && name.bytes[end] == '$' ? end + 1 : start;
}

/* The length of the "__imp_", "__catch$", "$unwind$" or "$chain$2$" before a C name, or 0. */
static size_t
c_prefix_length(struct text name)
{
	if (text_starts(name, "__imp_"))
		return strlen("__imp_");
	if (!text_starts(name, "__") && !text_starts(name, "$"))
		return 0;

	const size_t word = name.bytes[0] == '$' ? 1 : 2;
	const size_t after_word = skip_field(name, word, 'a', 'z');

	return after_word > word ? skip_field(name, after_word, '0', '9') : 0;
}

/* No C name holds a "?", so any word that ends like those prefixes can stand before one. */
static bool
is_cpp_prefix(struct text text)
{
	if (text.length == 0)
		return true;

	const char last = text.bytes[text.length - 1];

	return (last == '$' || last == '_') && !text_has(text, '@');
}

bool
msvc_undecorate(struct text name, bool is_x86, struct buffer *readable)
{
	if (name.length == 0)
		return false;

	const size_t old_length = readable->length;
	struct text prefix = before_first(name, '?');
	const bool is_cpp = prefix.length < name.length;

	if (!is_cpp)
		prefix.length = c_prefix_length(name);
	else if (!is_cpp_prefix(prefix))
		return false;

	const struct text inner = text_after(name, prefix.length);

	buffer_add(readable, prefix);
	if (is_cpp ? add_cpp_name(inner, readable) : add_c_name(inner, is_x86, readable))
		return true;
	readable->length = old_length;
	return false;
}
