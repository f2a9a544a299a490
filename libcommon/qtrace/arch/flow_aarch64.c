#include "base/bytes.h"
#include "qtrace/arch/flow.h"

constexpr int WORD = 4;

static const struct qt_pattern patterns[] = {
	{ 0xfc000000, 0x94000000, QT_FLOW_CALL },   /* bl */
	{ 0xfefff000, 0xd63f0000, QT_FLOW_CALL },   /* blr, also with an authenticated pointer */
	{ 0xfffff000, 0xd65f0000, QT_FLOW_RETURN }, /* ret, likewise */
	{ 0xfefff000, 0xd61f0000, QT_FLOW_JUMP },   /* br, likewise */
	{ 0, 0, QT_FLOW_DIRECT },
};

/* mov x8, #139; svc #0 */
static const struct text sigreturn = TEXT_LITERAL("\x68\x11\x80\xd2\x01\x00\x00\xd4");

/* From the instruction's own address. */
static int64_t
words_to_target(uint32_t instruction)
{
	if ((instruction & 0xfc000000) == 0x14000000) /* b */
		return qt_signed_field(instruction, 0, 26);
	if ((instruction & 0xff000000) == 0x54000000 ||   /* b.cond */
		(instruction & 0x7e000000) == 0x34000000) /* cbz, cbnz */
		return qt_signed_field(instruction, 5, 19);
	if ((instruction & 0x7e000000) == 0x36000000) /* tbz, tbnz */
		return qt_signed_field(instruction, 5, 14);
	return 1;
}

struct qt_ending
qt_aarch64_ending(struct text code, struct text last_word)
{
	const uint32_t instruction = load_le32(last_word.bytes);

	if (qt_code_ends(code, &sigreturn, 1))
		return (struct qt_ending){ QT_FLOW_SIGRETURN, 0 };
	return (struct qt_ending){ qt_match(patterns, instruction),
		(words_to_target(instruction) - 1) * WORD };
}
