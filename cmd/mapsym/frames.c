/*
 * The forms, by who prints them:
 *
 *	glibc        ./app(main+0x1c)[0x5630792991d4]   ./app(+0x11d4)[0x5630792991d4]
 *	sanitizers   #0 0x55d0c0de1131  (/srv/app+0x1131) (BuildId: 4e1f...)
 *	Android      #00 pc 0000000000001131  /lib/libb.so (main+28) (BuildId: 4e1f...)
 *	             #01 pc 00001131  /data/app/base.apk!libb.so (offset 0x5000)
 *	gdb          #1  0x00007f33dc89e130 in ?? () from /lib/libb.so
 *	systemd      #1  0x00007f33dc89e130 n/a (libb.so + 0x1130)
 *	Valgrind     by 0x4849130: ??? (in /lib/libb.so)
 *	perf         00007f33dc89e130 main+0x1c (/lib/libb.so)
 *	macOS        1   libb.dylib   0x0000000104e01131 0x104e00000 + 4401
 *	Linux        RIP: 0010:main+0x1c/0x40 [module]
 *	Windows      app.exe+0x1131   app!main+0x1c
 */
#include "frames.h"

#include <ctype.h>

#include "base/number.h"

bool
is_in_word(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_' || (byte & 0x80);
}

bool
may_be_frame(struct text line)
{
	/* The shortest frame is longer than a bare address. */
	constexpr size_t ADDRESS_LENGTH = 18;

	return line.length > ADDRESS_LENGTH || !has_hex_prefix(line) || text_has(line, '+');
}

/* What follows the first occurrence of a string; NULL bytes if there is none. */
static struct text
after(struct text text, const char *string)
{
	const char *const found = text.length > 0 ? text_find(text, string) : nullptr;

	return found != nullptr ? text_after(text, (size_t)(found - text.bytes) + strlen(string)) :
				  (struct text){};
}

static struct text
before(struct text text, const char *string)
{
	const char *const found = text.length > 0 ? text_find(text, string) : nullptr;

	return found != nullptr ? (struct text){ text.bytes, (size_t)(found - text.bytes) } : text;
}

static struct text
take_word(struct text *rest)
{
	*rest = text_trim(*rest);

	size_t length = 0;

	while (length < rest->length && !is_blank(rest->bytes[length]))
		length++;
	*rest = text_after(*rest, length);
	return (struct text){ rest->bytes - length, length };
}

/* The path or name that ends a text. */
static struct text
last_name(struct text text, const char *more_bytes)
{
	size_t start = text.length;

	while (start > 0 &&
		(is_in_word(text.bytes[start - 1]) ||
			text_has(text_of(more_bytes), text.bytes[start - 1])))
		start--;
	return text_after(text, start);
}

static struct text
last_path(struct text text)
{
	return last_name(text, "./-+~=@");
}

/* The N of "#N", and what follows it. Returns false if the line has no such number. */
static bool
take_frame_number(struct text *rest, uint64_t *number)
{
	*rest = after(*rest, "#");
	return rest->bytes != nullptr && parse_decimal(take_word(rest), number);
}

static bool
read_android(struct text rest, struct sym_reference *frame)
{
	uint64_t number;

	if (!take_frame_number(&rest, &number) || !text_is(take_word(&rest), "pc") ||
		!parse_address(take_word(&rest), &number))
		return false;
	frame->kind = SYM_LINK_ADDRESS;
	frame->is_exact = true;
	frame->module = text_trim(before(rest, " ("));
	if (!parse_address(before(after(rest, "(offset "), ")"), &frame->archive_offset))
		frame->archive_offset = 0;
	return true;
}

/* "N MODULE 0xADDRESS SYMBOL + OFFSET", with the module padded to a column. */
static bool
read_macos(struct text rest, struct sym_reference *frame)
{
	uint64_t number;

	if (!parse_decimal(take_word(&rest), &number) ||
		after(after(rest, "0x"), " + ").bytes == nullptr ||
		!(text_ends(before(rest, "0x"), "  ") || text_ends(before(rest, "0x"), "\t")))
		return false;
	frame->module = text_trim(before(rest, "0x"));
	frame->is_exact = number == 0;
	return frame->module.length > 0;
}

/* The module that ends a line: "(PATH)", "(in PATH)", or in a numbered frame "(NAME + 0x1c)". */
static struct text
closing_module(struct text line)
{
	const struct text inside = before(text_after_last(line, '('), ")");
	const struct text path = text_after(inside, text_starts(inside, "in ") ? strlen("in ") : 0);
	uint64_t number;

	if (!text_has(line, '(') || !text_ends(text_trim(line), ")"))
		return text_of("");
	if (take_frame_number(&line, &number) && after(inside, " + 0x").bytes != nullptr)
		return before(inside, " + 0x");
	/* A colon marks a source line. */
	return text_starts(path, "/") && !text_has(path, ':') ? before(path, "+0x") : text_of("");
}

/* The module in glibc's "PATH(...)[0x" or "PATH[0x", in gdb's "from PATH", or in "(PATH+0x". */
static struct text
find_module(struct text line)
{
	const struct text head = text_trim(before(line, "[0x"));
	const struct text library = after(line, ") from ");
	const struct text to_plus = before(line, "+0x");

	if (head.length < text_trim(line).length &&
		(text_ends(head, ")") || text_has(last_path(head), '/')))
		return last_path(before(head, "("));
	if (library.bytes != nullptr && text_has(library, '/'))
		return text_trim(library);
	if (to_plus.length < line.length && text_has(last_path(to_plus), '/') &&
		text_ends((struct text){ line.bytes, to_plus.length - last_path(to_plus).length },
			"("))
		return last_path(to_plus);
	return closing_module(line);
}

struct sym_reference
frame_of_line(struct text line)
{
	struct sym_reference frame = { .build_id = before(after(line, "(BuildId: "), ")") };
	struct text rest = line;
	uint64_t number;

	if (read_android(line, &frame) || read_macos(line, &frame))
		return frame;
	frame.module = find_module(line);

	/* gdb, on stopping: "0x0000000000401195 in main ()". */
	frame.is_exact = has_hex_prefix(line) && text_find(line, " in ") != nullptr;

	/* The sanitizers move their return addresses themselves. gdb, which says "in", does not. */
	if (take_frame_number(&rest, &number))
		frame.is_exact = number == 0 ||
			(text_find(rest, "+0x") != nullptr && frame.module.length > 0);
	return frame;
}

/* Whether the text before a number, or before its base, names the program counter. */
static bool
follows_program_counter(struct text text)
{
	static const char *const names[] = { "pc", "ip", "rip", "eip", "epc", "nip", "r15", "elr" };

	/* x86 puts the code segment in between. */
	if (text_ends(text, ":") &&
		last_name((struct text){ text.bytes, text.length - 1 }, "").length == 4 &&
		text_find(text, "IP: ") != nullptr)
		return true;
	while (text.length > 0 && !is_in_word(text.bytes[text.length - 1]))
		text.length--;
	if (text_ends(text, " is at"))
		text.length -= strlen(" is at");
	for (size_t i = 0; i < countof(names); i++)
		if (text_equal_in_any_case(last_name(text, ""), text_of(names[i])))
			return true;
	return false;
}

/* Take "BASE+", "BASE + ", "MODULE!BASE+" or glibc's "MODULE(+" off the end of a text. */
static void
take_base(struct text *head, struct sym_reference *reference)
{
	if (text_ends(*head, " + "))
		head->length -= strlen(" + ");
	else if (text_ends(*head, "+"))
		head->length -= text_ends(*head, "(+") ? 2 : 1;
	else
		return;
	reference->kind = SYM_OFFSET;
	reference->base = last_path(*head);

	/* A qualified name, but not a label such as "0010:". */
	while (text_ends((struct text){ head->bytes, head->length - reference->base.length }, "::"))
		reference->base = text_after(*head,
			head->length - reference->base.length - strlen("::") -
				last_name((struct text){ head->bytes,
						  head->length - reference->base.length -
							  strlen("::") },
					"")
					.length);
	head->length -= reference->base.length;

	/* A register's name may come first, as in "pc=main+0x1c". */
	if (!text_has(reference->base, '/') && text_has(reference->base, '=')) {
		head->length += reference->base.length -
			text_after_last(reference->base, '=').length;
		reference->base = text_after_last(reference->base, '=');
	}
	if (text_ends(*head, "!"))
		reference->module = last_path((struct text){ head->bytes, head->length - 1 });
}

bool
frame_read_number(struct sym_reference *reference, struct text line, size_t start, size_t end)
{
	struct text head = { line.bytes, start };
	struct text tail = text_after(line, end);

	if (reference->kind == SYM_LINK_ADDRESS)
		return text_ends(text_trim(head), "pc");
	if (text_ends(head, "(BuildId: ") ||
		(text_ends(head, "/") && text_find(last_path(head), "+0x") != nullptr))
		return false;

	/* "libxul.so@0x1a2b" is an offset, and "libxul.so!0x1a2b" an address in that library. */
	const struct text library = head.length > 0 ?
		last_path((struct text){ head.bytes, head.length - 1 }) :
		head;

	if (text_has(library, '.') && text_ends(head, "@")) {
		reference->kind = SYM_OFFSET;
		reference->base = library;
	}
	if (text_has(library, '.') && text_ends(head, "!"))
		reference->module = library;
	take_base(&head, reference);
	reference->is_exact |= follows_program_counter(head);

	/* The kernel writes "function+0x1a/0x40 [module]". */
	if (reference->kind == SYM_OFFSET && text_starts(tail, "/0x")) {
		if (!parse_address(
			    before(text_after(take_word(&tail), 1), "]"), &reference->base_size))
			reference->base_size = 0;
		if (text_starts(tail, " [") && tail.length > strlen(" [") &&
			isalpha((unsigned char)tail.bytes[strlen(" [")]))
			reference->module = before(before(after(tail, " ["), "]"), " ");
	}
	return true;
}

bool
parse_offset(struct text text, struct sym_reference *reference)
{
	const struct text tail = text_after_last(text, '+');
	const struct text offset = before(tail, "/");
	const size_t start = text.length - tail.length;

	*reference = (struct sym_reference){};
	return start > 1 && has_hex_prefix(offset) && parse_address(offset, &reference->number) &&
		frame_read_number(reference, text, start, start + offset.length);
}
