#include "qtrace/flow_arm.h"

#include "base/bytes.h"

/* The first pattern that fits an instruction wins. A table ends with one that fits all. */
struct pattern {
	uint32_t mask;
	uint32_t bits;
	enum qt_flow flow;
};

static const struct pattern arm[] = {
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

static const struct pattern thumb[] = {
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
static const struct pattern thumb_pairs[] = {
	{ 0xf800c000, 0xf000c000, QT_FLOW_CALL },   /* bl, blx label */
	{ 0xffd08000, 0xe8908000, QT_FLOW_RETURN }, /* ldm reg, {..., pc} */
	{ 0xffd08000, 0xe9108000, QT_FLOW_RETURN }, /* ldmdb reg, {..., pc} */
	{ 0xff7ff000, 0xf85df000, QT_FLOW_RETURN }, /* ldr pc, [sp], #n */
	{ 0xff70f000, 0xf850f000, QT_FLOW_JUMP },   /* ldr pc */
	{ 0xfff0ffe0, 0xe8d0f000, QT_FLOW_JUMP },   /* tbb, tbh */
	{ 0xffffff00, 0xf3de8f00, QT_FLOW_JUMP },   /* subs pc, lr, #n */
	{ 0, 0, QT_FLOW_DIRECT },
};

static enum qt_flow
match(const struct pattern *pattern, uint32_t instruction)
{
	while ((instruction & pattern->mask) != pattern->bits)
		pattern++;
	return pattern->flow;
}

enum qt_flow
qt_arm_flow(struct text code)
{
	const char *const last = code.bytes + code.length - sizeof(uint32_t);
	const enum qt_flow flow = match(arm, load_le32(last));
	const bool is_branch = (load_le32(last) & 0x0f000000) == 0x0a000000;
	const bool is_linked = last > code.bytes &&
		match(arm, load_le32(last - sizeof(uint32_t))) == QT_FLOW_LINK;

	if (is_linked && (is_branch || flow == QT_FLOW_JUMP || flow == QT_FLOW_RETURN))
		return QT_FLOW_MAYBE_CALL;
	return flow;
}

static uint32_t
first_halfword(struct text code)
{
	return load_le32(code.bytes) & 0xffff;
}

/* A second halfword can look like anything, so the last instruction is found from the first. */
enum qt_flow
qt_thumb_flow(struct text code)
{
	enum { HALFWORD = 2, PAIR = 4, OPENS_PAIR_FROM = 0xe800 };

	while (code.length > HALFWORD) {
		const uint32_t first = first_halfword(code);
		const size_t size = first >= OPENS_PAIR_FROM ? PAIR : HALFWORD;

		if (size == code.length)
			return match(thumb_pairs,
				first << 16 | first_halfword(text_after(code, HALFWORD)));
		code = text_after(code, size);
	}
	return match(thumb, first_halfword(code));
}
