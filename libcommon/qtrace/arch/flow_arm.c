#include "base/bytes.h"
#include "qtrace/arch/flow.h"

/* Branches count from pc, which is 8 bytes past an ARM instruction and 4 past a Thumb one. */
constexpr int WORD = 4;
constexpr int HALFWORD = 2;
constexpr int PAIR = 4;

static const struct qt_pattern arm[] = {
	{ 0xfe000000, 0xfa000000, QT_FLOW_CALL },       /* blx label */
	{ 0xfe500000, 0xf8100000, QT_FLOW_JUMP },       /* rfe */
	{ 0xf0000000, 0xf0000000, QT_FLOW_DIRECT },     /* the others that take no condition */
	{ 0xff000000, 0xeb000000, QT_FLOW_CALL },       /* bl */
	{ 0x0f000000, 0x0b000000, QT_FLOW_MAYBE_CALL }, /* bl with a condition */
	{ 0xfffffff0, 0xe12fff30, QT_FLOW_CALL },       /* blx reg */
	{ 0x0ffffff0, 0x012fff30, QT_FLOW_MAYBE_CALL }, /* blx reg with a condition */
	{ 0x0fffffff, 0x01a0e00f, QT_FLOW_LINK },       /* mov lr, pc */
	{ 0x0fffffff, 0x012fff1e, QT_FLOW_RETURN },     /* bx lr */
	{ 0x0fffffff, 0x01a0f00e, QT_FLOW_RETURN },     /* mov pc, lr */
	{ 0x0e108000, 0x08108000, QT_FLOW_RETURN },     /* ldm reg, {..., pc} */
	{ 0x0e5ff000, 0x041df000, QT_FLOW_RETURN },     /* ldr pc, [sp], #n */
	{ 0x0fffffc0, 0x012fff00, QT_FLOW_JUMP },       /* bx reg, bxj reg */
	{ 0x0e000010, 0x06000010, QT_FLOW_DIRECT }, /* media instructions, which look like ldr */
	{ 0x0c50f000, 0x0410f000, QT_FLOW_JUMP },   /* ldr pc */
	{ 0x0e000090, 0x00000090, QT_FLOW_DIRECT }, /* multiplies, and loads of other sizes */
	{ 0x0d800000, 0x01000000, QT_FLOW_DIRECT }, /* comparisons, msr and hints */
	{ 0x0c00f000, 0x0000f000, QT_FLOW_JUMP },   /* arithmetic into pc */
	{ 0, 0, QT_FLOW_DIRECT },
};

static const struct qt_pattern thumb[] = {
	{ 0xe800, 0xe800, QT_FLOW_CALL }, /* the half of a bl or blx that a page boundary cut off */
	{ 0xff87, 0x4780, QT_FLOW_CALL }, /* blx reg */
	{ 0xffff, 0x4770, QT_FLOW_RETURN }, /* bx lr */
	{ 0xffff, 0x46f7, QT_FLOW_RETURN }, /* mov pc, lr */
	{ 0xff00, 0xbd00, QT_FLOW_RETURN }, /* pop {..., pc} */
	{ 0xff87, 0x4700, QT_FLOW_JUMP },   /* bx reg */
	{ 0xfd87, 0x4487, QT_FLOW_JUMP },   /* add pc, reg; mov pc, reg */
	{ 0, 0, QT_FLOW_DIRECT },
};

/* With the first halfword on top. */
static const struct qt_pattern thumb_pairs[] = {
	{ 0xf800c000, 0xf000c000, QT_FLOW_CALL },   /* bl, blx label */
	{ 0xffd08000, 0xe8908000, QT_FLOW_RETURN }, /* ldm reg, {..., pc} */
	{ 0xffd08000, 0xe9108000, QT_FLOW_RETURN }, /* ldmdb reg, {..., pc} */
	{ 0xff7ff000, 0xf85df000, QT_FLOW_RETURN }, /* ldr pc, [sp], #n */
	{ 0xff70f000, 0xf850f000, QT_FLOW_JUMP },   /* ldr pc */
	{ 0xfff0ffe0, 0xe8d0f000, QT_FLOW_JUMP },   /* tbb, tbh */
	{ 0xffffff00, 0xf3de8f00, QT_FLOW_JUMP },   /* subs pc, lr, #n */
	{ 0, 0, QT_FLOW_DIRECT },
};

/* mov r7, #119 or #173; svc #0 */
static const struct text arm_sigreturns[] = {
	TEXT_LITERAL("\x77\x70\xa0\xe3\x00\x00\x00\xef"),
	TEXT_LITERAL("\xad\x70\xa0\xe3\x00\x00\x00\xef"),
	TEXT_LITERAL("\x77\x70\xa0\xe3\x77\x00\x90\xef"), /* with the old ABI's number in the svc */
	TEXT_LITERAL("\xad\x70\xa0\xe3\xad\x00\x90\xef"),
};

static const struct text thumb_sigreturns[] = {
	TEXT_LITERAL("\x77\x27\x00\xdf"),
	TEXT_LITERAL("\xad\x27\x00\xdf"),
	TEXT_LITERAL("\x4f\xf0\x77\x07\x00\xdf"), /* with mov.w */
	TEXT_LITERAL("\x4f\xf0\xad\x07\x00\xdf"),
};

struct qt_ending
qt_arm_ending(struct text code, struct text last_word)
{
	const uint32_t instruction = load_le32(last_word.bytes);
	const enum qt_flow flow = qt_match(arm, instruction);
	const bool is_branch = flow == QT_FLOW_DIRECT && qt_field(instruction, 24, 4) == 0xa;
	const bool is_linked = code.length > WORD &&
		qt_match(arm, load_le32(last_word.bytes - WORD)) == QT_FLOW_LINK;

	if (qt_code_ends(code, arm_sigreturns, countof(arm_sigreturns)))
		return (struct qt_ending){ QT_FLOW_SIGRETURN, 0 };
	if (is_linked && (is_branch || flow == QT_FLOW_JUMP || flow == QT_FLOW_RETURN))
		return (struct qt_ending){ QT_FLOW_MAYBE_CALL, 0 };
	return (struct qt_ending){ flow,
		is_branch ? (qt_signed_field(instruction, 0, 24) + 1) * WORD : 0 };
}

static struct qt_ending
halfword_ending(uint32_t instruction)
{
	int64_t halfwords = -1;

	if ((instruction & 0xf000) == 0xd000 && qt_field(instruction, 8, 4) < 0xe) /* bcc */
		halfwords = qt_signed_field(instruction, 0, 8);
	else if ((instruction & 0xf800) == 0xe000) /* b */
		halfwords = qt_signed_field(instruction, 0, 11);
	else if ((instruction & 0xf500) == 0xb100) /* cbz, cbnz */
		halfwords = qt_field(instruction, 9, 1) << 5 | qt_field(instruction, 3, 5);
	return (struct qt_ending){ qt_match(thumb, instruction), (halfwords + 1) * HALFWORD };
}

/* The bits of a wide branch's offset are called S, J1, J2 and two immediates. */
static struct qt_ending
pair_ending(uint32_t instruction)
{
	const uint32_t s = qt_field(instruction, 26, 1);
	const uint32_t j1 = qt_field(instruction, 13, 1);
	const uint32_t j2 = qt_field(instruction, 11, 1);
	const uint32_t low = qt_field(instruction, 0, 11);
	int64_t halfwords = 0;

	if ((instruction & 0xf800d000) == 0xf0009000) /* b.w */
		halfwords = qt_signed_field(s << 23 | (j1 ^ s ^ 1) << 22 | (j2 ^ s ^ 1) << 21 |
				qt_field(instruction, 16, 10) << 11 | low,
			0, 24);
	else if ((instruction & 0xf800d000) == 0xf0008000 && qt_field(instruction, 22, 4) < 0xe)
		halfwords = qt_signed_field(/* bcc.w */
			s << 19 | j2 << 18 | j1 << 17 | qt_field(instruction, 16, 6) << 11 | low, 0,
			20);
	return (struct qt_ending){ qt_match(thumb_pairs, instruction), halfwords * HALFWORD };
}

static uint32_t
first_halfword(struct text code)
{
	return load_le32(code.bytes) & 0xffff;
}

/* A second halfword can look like anything, so the last instruction is found from the first. */
struct qt_ending
qt_thumb_ending(struct text code, struct text last_word)
{
	constexpr int OPENS_PAIR_FROM = 0xe800;

	(void)last_word;
	if (qt_code_ends(code, thumb_sigreturns, countof(thumb_sigreturns)))
		return (struct qt_ending){ QT_FLOW_SIGRETURN, 0 };
	while (code.length > HALFWORD) {
		const uint32_t first = first_halfword(code);
		const size_t size = first >= OPENS_PAIR_FROM ? PAIR : HALFWORD;

		if (size == code.length)
			return pair_ending(
				first << 16 | first_halfword(text_after(code, HALFWORD)));
		code = text_after(code, size);
	}
	return halfword_ending(first_halfword(code));
}
