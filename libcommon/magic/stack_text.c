#include "magic/stack_text.h"

#include <ctype.h>

#include "base/number.h"
#include "magic/magic.h"

/* What tells is at the start of a line, and folded stacks can be very long. */
constexpr size_t SEARCH_LIMIT = 256;

bool
is_perf_address(struct text line, struct text word)
{
	const size_t start = (size_t)(word.bytes - line.bytes);
	uint64_t address;

	if (word.length > PERF_ADDRESS_WIDTH || start + word.length <= PERF_ADDRESS_WIDTH ||
		!parse_hex(word, &address))
		return false;

	const size_t padding = PERF_ADDRESS_WIDTH + 1 - word.length;

	return text_trim((struct text){ word.bytes - padding, padding }).length == 0;
}

bool
is_perf_time(struct text word)
{
	struct text seconds;
	uint64_t number;

	if (!text_ends(word, ":"))
		return false;
	word.length--;
	return text_split(&word, '.', &seconds) && word.length >= strlen("000100") &&
		parse_decimal(seconds, &number) && parse_decimal(word, &number);
}

static bool
is_of_perf(struct text line)
{
	const bool is_indented = is_blank(line.bytes[0]);
	struct text rest = text_trim(line);
	struct text word;
	uint64_t address;

	if (text_has(rest, '\t'))
		return false;
	/* A frame that has lost its indentation. */
	if (rest.length > PERF_ADDRESS_WIDTH && rest.bytes[PERF_ADDRESS_WIDTH] == ' ' &&
		text_ends(rest, ")") &&
		parse_hex((struct text){ rest.bytes, PERF_ADDRESS_WIDTH }, &address))
		return true;
	while (text_split(&rest, ' ', &word) && !text_has(word, ';'))
		if (is_perf_time(word) ||
			(is_indented && is_perf_address(line, word) &&
				(line.bytes[0] == '\t' || rest.bytes != nullptr)))
			return true;
	return false;
}

static bool
is_of_bpftrace(struct text line)
{
	size_t at = 1;

	if (text_starts(line, "Attach") && text_find(line, " probe") != nullptr)
		return !isdigit((unsigned char)line.bytes[line.length - 1]);
	while (at < line.length &&
		(isalnum((unsigned char)line.bytes[at]) || line.bytes[at] == '_'))
		at++;
	return line.bytes[0] == '@' && text_starts(text_after(line, at), "[") &&
		!text_has(line, '\t') &&
		(!text_has(line, ']') || text_find(line, "]: ") != nullptr);
}

/* Frames, and the number under them, are indented. */
static bool
is_of_dtrace(struct text line, struct text above)
{
	const struct text words = text_trim(line);
	uint64_t number;

	if (text_starts(line, "CPU ") && text_ends(words, " FUNCTION:NAME"))
		return true;
	return text_starts(line, "  ") && !text_has(line, '\t') &&
		((text_has(line, '`') && !text_has(words, ' ')) ||
			(text_starts(above, "  ") && parse_decimal(words, &number)));
}

enum stack_text
magic_stack_text(struct text lines)
{
	struct text above = text_of("");
	struct text line;

	/* A linker map has padded addresses too. */
	if (magic_advice(lines, FILE_ROWS, nullptr) != nullptr)
		return STACK_TEXT_OTHER;
	for (; text_split(&lines, '\n', &line); above = line) {
		line.length = (size_t)min_u64(line.length, SEARCH_LIMIT);
		if (line.length == 0 || line.bytes[0] == '#')
			continue;
		if (is_of_bpftrace(line))
			return STACK_TEXT_BPFTRACE;
		if (is_of_perf(line))
			return STACK_TEXT_PERF;
		if (is_of_dtrace(line, above))
			return STACK_TEXT_DTRACE;
	}
	return STACK_TEXT_OTHER;
}
