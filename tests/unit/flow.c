/* The bytes are from clang's assembler. */
#include <err.h>

#include "base/bytes.h"
#include "qtrace/target.h"

struct example {
	const char *source;
	struct text code;
	enum qt_flow flow;
};

static const struct example arm[] = {
	{ "bl .", TEXT_LITERAL("\xfe\xff\xff\xeb"), QT_FLOW_CALL },
	{ "blx .", TEXT_LITERAL("\xfe\xff\xff\xfa"), QT_FLOW_CALL },
	{ "blx r3", TEXT_LITERAL("\x33\xff\x2f\xe1"), QT_FLOW_CALL },
	{ "bleq .", TEXT_LITERAL("\xfe\xff\xff\x0b"), QT_FLOW_MAYBE_CALL },
	{ "blxne ip", TEXT_LITERAL("\x3c\xff\x2f\x11"), QT_FLOW_MAYBE_CALL },
	{ "mov lr, pc; ldr pc, [r3, #8]", TEXT_LITERAL("\x0f\xe0\xa0\xe1\x08\xf0\x93\xe5"),
		QT_FLOW_MAYBE_CALL },
	{ "movne lr, pc; bxne r2", TEXT_LITERAL("\x0f\xe0\xa0\x11\x12\xff\x2f\x11"),
		QT_FLOW_MAYBE_CALL },
	{ "mov lr, pc; sub pc, r3, #63", TEXT_LITERAL("\x0f\xe0\xa0\xe1\x3f\xf0\x43\xe2"),
		QT_FLOW_MAYBE_CALL },
	{ "mov lr, pc", TEXT_LITERAL("\x0f\xe0\xa0\xe1"), QT_FLOW_LINK },
	{ "mov lr, pc; add r0, r0, #1", TEXT_LITERAL("\x0f\xe0\xa0\xe1\x01\x00\x80\xe2"),
		QT_FLOW_DIRECT },
	{ "bx lr", TEXT_LITERAL("\x1e\xff\x2f\xe1"), QT_FLOW_RETURN },
	{ "moveq pc, lr", TEXT_LITERAL("\x0e\xf0\xa0\x01"), QT_FLOW_RETURN },
	{ "pop {r4, pc}", TEXT_LITERAL("\x10\x80\xbd\xe8"), QT_FLOW_RETURN },
	{ "ldmdb fp, {fp, sp, pc}", TEXT_LITERAL("\x00\xa8\x1b\xe9"), QT_FLOW_RETURN },
	{ "ldr pc, [sp], #4", TEXT_LITERAL("\x04\xf0\x9d\xe4"), QT_FLOW_RETURN },
	{ "bx ip", TEXT_LITERAL("\x1c\xff\x2f\xe1"), QT_FLOW_JUMP },
	{ "ldr pc, [ip, #16]!", TEXT_LITERAL("\x10\xf0\xbc\xe5"), QT_FLOW_JUMP },
	{ "ldrls pc, [pc, r0, lsl #2]", TEXT_LITERAL("\x00\xf1\x9f\x97"), QT_FLOW_JUMP },
	{ "addls pc, pc, lr, lsl #2", TEXT_LITERAL("\x0e\xf1\x8f\x90"), QT_FLOW_JUMP },
	{ "subs pc, lr, #4", TEXT_LITERAL("\x04\xf0\x5e\xe2"), QT_FLOW_JUMP },
	{ "rfeia sp!", TEXT_LITERAL("\x00\x0a\xbd\xf8"), QT_FLOW_JUMP },
	{ "b .", TEXT_LITERAL("\xfe\xff\xff\xea"), QT_FLOW_DIRECT },
	{ "svc #0", TEXT_LITERAL("\x00\x00\x00\xef"), QT_FLOW_DIRECT },
	{ "push {r4, pc}", TEXT_LITERAL("\x10\x80\x2d\xe9"), QT_FLOW_DIRECT },
	{ "str pc, [r0]", TEXT_LITERAL("\x00\xf0\x80\xe5"), QT_FLOW_DIRECT },
	{ "msr cpsr_c, r0", TEXT_LITERAL("\x00\xf0\x21\xe1"), QT_FLOW_DIRECT },
	{ "nop", TEXT_LITERAL("\x00\xf0\x20\xe3"), QT_FLOW_DIRECT },
	{ "pld [r0]", TEXT_LITERAL("\x00\xf0\xd0\xf5"), QT_FLOW_DIRECT },
	{ "smmul r0, r1, r2", TEXT_LITERAL("\x11\xf2\x50\xe7"), QT_FLOW_DIRECT },
	{ "uadd8 r0, r1, r2", TEXT_LITERAL("\x92\x0f\x51\xe6"), QT_FLOW_DIRECT },
};

static const struct example thumb[] = {
	{ "bl .", TEXT_LITERAL("\xff\xf7\xfe\xff"), QT_FLOW_CALL },
	{ "its first half", TEXT_LITERAL("\xff\xf7"), QT_FLOW_DIRECT },
	{ "its second half", TEXT_LITERAL("\xfe\xff"), QT_FLOW_CALL },
	{ "blx .", TEXT_LITERAL("\xff\xf7\xfe\xef"), QT_FLOW_CALL },
	{ "blx r3", TEXT_LITERAL("\x98\x47"), QT_FLOW_CALL },
	{ "bx lr", TEXT_LITERAL("\x70\x47"), QT_FLOW_RETURN },
	{ "mov pc, lr", TEXT_LITERAL("\xf7\x46"), QT_FLOW_RETURN },
	{ "pop {r4, pc}", TEXT_LITERAL("\x10\xbd"), QT_FLOW_RETURN },
	{ "pop {r4, r8, pc}", TEXT_LITERAL("\xbd\xe8\x10\x81"), QT_FLOW_RETURN },
	{ "ldr pc, [sp], #4", TEXT_LITERAL("\x5d\xf8\x04\xfb"), QT_FLOW_RETURN },
	{ "bx r1", TEXT_LITERAL("\x08\x47"), QT_FLOW_JUMP },
	{ "mov pc, r3", TEXT_LITERAL("\x9f\x46"), QT_FLOW_JUMP },
	{ "add pc, r3", TEXT_LITERAL("\x9f\x44"), QT_FLOW_JUMP },
	{ "ldr.w pc, [r3, r0, lsl #2]", TEXT_LITERAL("\x53\xf8\x20\xf0"), QT_FLOW_JUMP },
	{ "tbb [pc, r0]", TEXT_LITERAL("\xdf\xe8\x00\xf0"), QT_FLOW_JUMP },
	{ "tbh [pc, r0, lsl #1]", TEXT_LITERAL("\xdf\xe8\x10\xf0"), QT_FLOW_JUMP },
	{ "subs pc, lr, #4", TEXT_LITERAL("\xde\xf3\x04\x8f"), QT_FLOW_JUMP },
	{ "b .", TEXT_LITERAL("\xfe\xe7"), QT_FLOW_DIRECT },
	{ "b.w .", TEXT_LITERAL("\xff\xf7\xfe\xbf"), QT_FLOW_DIRECT },
	{ "beq.w .", TEXT_LITERAL("\x3f\xf4\xfe\xaf"), QT_FLOW_DIRECT },
	{ "pop {r4}", TEXT_LITERAL("\x10\xbc"), QT_FLOW_DIRECT },
	{ "cmp r7, r8", TEXT_LITERAL("\x47\x45"), QT_FLOW_DIRECT },
	{ "ldr.w r4, [r0, #0x770]", TEXT_LITERAL("\xd0\xf8\x70\x47"), QT_FLOW_DIRECT },
	{ "mul r0, r8, r9; bx lr", TEXT_LITERAL("\x08\xfb\x09\xf0\x70\x47"), QT_FLOW_RETURN },
};

static void
check(const struct qt_isa *isa, const struct example *examples, size_t count)
{
	for (const struct example *example = examples; example < examples + count; example++) {
		char bytes[2 * SLACK] = { 0 };

		memcpy(bytes, example->code.bytes, example->code.length);
		if (isa->flow((struct text){ bytes, example->code.length }) != example->flow)
			errx(1, "%.*s: %s", TEXT_FORMAT(isa->name), example->source);
	}
}

int
main(void)
{
	check(&qt_isa_arm, arm, COUNT_OF(arm));
	check(&qt_isa_thumb, thumb, COUNT_OF(thumb));
	return 0;
}
