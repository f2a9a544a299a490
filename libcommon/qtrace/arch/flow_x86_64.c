#include "base/bytes.h"
#include "qtrace/arch/flow.h"

/* The first two bytes after any prefixes, the opcode on top. */
static const struct qt_pattern patterns[] = {
	{ 0xff00, 0xe800, QT_FLOW_CALL },   /* call label */
	{ 0xff38, 0xff10, QT_FLOW_CALL },   /* call *operand */
	{ 0xfe00, 0xc200, QT_FLOW_RETURN }, /* ret, ret $n */
	{ 0xff38, 0xff20, QT_FLOW_JUMP },   /* jmp *operand */
	{ 0, 0, QT_FLOW_DIRECT },
};

/* mov $15, %rax or %eax; syscall */
static const struct text sigreturns[] = {
	TEXT_LITERAL("\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05"),
	TEXT_LITERAL("\xb8\x0f\x00\x00\x00\x0f\x05"),
};

static bool
is_prefix(char byte)
{
	return (byte & 0xf0) == 0x40 ||
		text_has(text_of("\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3"), byte);
}

static int64_t
bytes_to_target(struct text instruction, uint32_t start)
{
	if ((start & 0xf000) == 0x7000 || (start & 0xfc00) == 0xe000 || (start & 0xff00) == 0xeb00)
		return qt_signed_field(start, 0, 8); /* jcc, loop, jrcxz, jmp */
	if ((start & 0xff00) == 0xe900)              /* jmp */
		return qt_signed_field(load_le32(instruction.bytes + 1), 0, 32);
	if ((start & 0xfff0) == 0x0f80) /* jcc */
		return qt_signed_field(load_le32(instruction.bytes + 2), 0, 32);
	return 0;
}

struct qt_ending
qt_x86_64_ending(struct text code, struct text last_word)
{
	if (qt_code_ends(code, sigreturns, countof(sigreturns)))
		return (struct qt_ending){ QT_FLOW_SIGRETURN, 0 };
	while (last_word.length > 1 && is_prefix(last_word.bytes[0]))
		last_word = text_after(last_word, 1);

	const uint32_t start = (uint32_t)(load_be64(last_word.bytes) >> 48);

	return (struct qt_ending){ qt_match(patterns, start), bytes_to_target(last_word, start) };
}
