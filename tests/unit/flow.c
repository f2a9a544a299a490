/* The bytes are from the assemblers of clang and GNU. */
#include <err.h>

#include "base/bytes.h"
#include "qtrace/arch/target.h"

struct example {
	const char *source;
	struct text code;
	enum qt_flow flow;
	int branch;
};

static const struct example arm[] = {
	{ "bl .", TEXT_LITERAL("\xfe\xff\xff\xeb"), QT_FLOW_CALL, 0 },
	{ "blx .", TEXT_LITERAL("\xfe\xff\xff\xfa"), QT_FLOW_CALL, 0 },
	{ "blx r3", TEXT_LITERAL("\x33\xff\x2f\xe1"), QT_FLOW_CALL, 0 },
	{ "bleq .", TEXT_LITERAL("\xfe\xff\xff\x0b"), QT_FLOW_MAYBE_CALL, 0 },
	{ "blxne ip", TEXT_LITERAL("\x3c\xff\x2f\x11"), QT_FLOW_MAYBE_CALL, 0 },
	{ "mov lr, pc; ldr pc, [r3, #8]", TEXT_LITERAL("\x0f\xe0\xa0\xe1\x08\xf0\x93\xe5"),
		QT_FLOW_MAYBE_CALL, 0 },
	{ "movne lr, pc; bxne r2", TEXT_LITERAL("\x0f\xe0\xa0\x11\x12\xff\x2f\x11"),
		QT_FLOW_MAYBE_CALL, 0 },
	{ "mov lr, pc; sub pc, r3, #63", TEXT_LITERAL("\x0f\xe0\xa0\xe1\x3f\xf0\x43\xe2"),
		QT_FLOW_MAYBE_CALL, 0 },
	{ "mov lr, pc", TEXT_LITERAL("\x0f\xe0\xa0\xe1"), QT_FLOW_LINK, 0 },
	{ "mov lr, pc; add r0, r0, #1", TEXT_LITERAL("\x0f\xe0\xa0\xe1\x01\x00\x80\xe2"),
		QT_FLOW_DIRECT, 0 },
	{ "bx lr", TEXT_LITERAL("\x1e\xff\x2f\xe1"), QT_FLOW_RETURN, 0 },
	{ "moveq pc, lr", TEXT_LITERAL("\x0e\xf0\xa0\x01"), QT_FLOW_RETURN, 0 },
	{ "pop {r4, pc}", TEXT_LITERAL("\x10\x80\xbd\xe8"), QT_FLOW_RETURN, 0 },
	{ "ldmdb fp, {fp, sp, pc}", TEXT_LITERAL("\x00\xa8\x1b\xe9"), QT_FLOW_RETURN, 0 },
	{ "ldr pc, [sp], #4", TEXT_LITERAL("\x04\xf0\x9d\xe4"), QT_FLOW_RETURN, 0 },
	{ "bx ip", TEXT_LITERAL("\x1c\xff\x2f\xe1"), QT_FLOW_JUMP, 0 },
	{ "ldr pc, [ip, #16]!", TEXT_LITERAL("\x10\xf0\xbc\xe5"), QT_FLOW_JUMP, 0 },
	{ "ldrls pc, [pc, r0, lsl #2]", TEXT_LITERAL("\x00\xf1\x9f\x97"), QT_FLOW_JUMP, 0 },
	{ "addls pc, pc, lr, lsl #2", TEXT_LITERAL("\x0e\xf1\x8f\x90"), QT_FLOW_JUMP, 0 },
	{ "subs pc, lr, #4", TEXT_LITERAL("\x04\xf0\x5e\xe2"), QT_FLOW_JUMP, 0 },
	{ "rfeia sp!", TEXT_LITERAL("\x00\x0a\xbd\xf8"), QT_FLOW_JUMP, 0 },
	{ "svc #0", TEXT_LITERAL("\x00\x00\x00\xef"), QT_FLOW_DIRECT, 0 },
	{ "push {r4, pc}", TEXT_LITERAL("\x10\x80\x2d\xe9"), QT_FLOW_DIRECT, 0 },
	{ "str pc, [r0]", TEXT_LITERAL("\x00\xf0\x80\xe5"), QT_FLOW_DIRECT, 0 },
	{ "msr cpsr_c, r0", TEXT_LITERAL("\x00\xf0\x21\xe1"), QT_FLOW_DIRECT, 0 },
	{ "nop", TEXT_LITERAL("\x00\xf0\x20\xe3"), QT_FLOW_DIRECT, 0 },
	{ "pld [r0]", TEXT_LITERAL("\x00\xf0\xd0\xf5"), QT_FLOW_DIRECT, 0 },
	{ "smmul r0, r1, r2", TEXT_LITERAL("\x11\xf2\x50\xe7"), QT_FLOW_DIRECT, 0 },
	{ "uadd8 r0, r1, r2", TEXT_LITERAL("\x92\x0f\x51\xe6"), QT_FLOW_DIRECT, 0 },
	{ "b .-4000", TEXT_LITERAL("\x16\xfc\xff\xea"), QT_FLOW_DIRECT, -4004 },
	{ "bne .+20", TEXT_LITERAL("\x03\x00\x00\x1a"), QT_FLOW_DIRECT, 16 },
	{ "mov r7, #173; svc #0", TEXT_LITERAL("\xad\x70\xa0\xe3\x00\x00\x00\xef"),
		QT_FLOW_SIGRETURN, 0 },
};

static const struct example thumb[] = {
	{ "bl .", TEXT_LITERAL("\xff\xf7\xfe\xff"), QT_FLOW_CALL, 0 },
	{ "its first half", TEXT_LITERAL("\xff\xf7"), QT_FLOW_DIRECT, 0 },
	{ "its second half", TEXT_LITERAL("\xfe\xff"), QT_FLOW_CALL, 0 },
	{ "blx .", TEXT_LITERAL("\xff\xf7\xfe\xef"), QT_FLOW_CALL, 0 },
	{ "blx r3", TEXT_LITERAL("\x98\x47"), QT_FLOW_CALL, 0 },
	{ "bx lr", TEXT_LITERAL("\x70\x47"), QT_FLOW_RETURN, 0 },
	{ "mov pc, lr", TEXT_LITERAL("\xf7\x46"), QT_FLOW_RETURN, 0 },
	{ "pop {r4, pc}", TEXT_LITERAL("\x10\xbd"), QT_FLOW_RETURN, 0 },
	{ "pop {r4, r8, pc}", TEXT_LITERAL("\xbd\xe8\x10\x81"), QT_FLOW_RETURN, 0 },
	{ "ldr pc, [sp], #4", TEXT_LITERAL("\x5d\xf8\x04\xfb"), QT_FLOW_RETURN, 0 },
	{ "bx r1", TEXT_LITERAL("\x08\x47"), QT_FLOW_JUMP, 0 },
	{ "mov pc, r3", TEXT_LITERAL("\x9f\x46"), QT_FLOW_JUMP, 0 },
	{ "add pc, r3", TEXT_LITERAL("\x9f\x44"), QT_FLOW_JUMP, 0 },
	{ "ldr.w pc, [r3, r0, lsl #2]", TEXT_LITERAL("\x53\xf8\x20\xf0"), QT_FLOW_JUMP, 0 },
	{ "tbb [pc, r0]", TEXT_LITERAL("\xdf\xe8\x00\xf0"), QT_FLOW_JUMP, 0 },
	{ "tbh [pc, r0, lsl #1]", TEXT_LITERAL("\xdf\xe8\x10\xf0"), QT_FLOW_JUMP, 0 },
	{ "subs pc, lr, #4", TEXT_LITERAL("\xde\xf3\x04\x8f"), QT_FLOW_JUMP, 0 },
	{ "pop {r4}", TEXT_LITERAL("\x10\xbc"), QT_FLOW_DIRECT, 0 },
	{ "cmp r7, r8", TEXT_LITERAL("\x47\x45"), QT_FLOW_DIRECT, 0 },
	{ "ldr.w r4, [r0, #0x770]", TEXT_LITERAL("\xd0\xf8\x70\x47"), QT_FLOW_DIRECT, 0 },
	{ "mul r0, r8, r9; bx lr", TEXT_LITERAL("\x08\xfb\x09\xf0\x70\x47"), QT_FLOW_RETURN, 0 },
	{ "b .-2000", TEXT_LITERAL("\x16\xe4"), QT_FLOW_DIRECT, -2002 },
	{ "bne .-200", TEXT_LITERAL("\x9a\xd1"), QT_FLOW_DIRECT, -202 },
	{ "cbz r1, .+100", TEXT_LITERAL("\x81\xb3"), QT_FLOW_DIRECT, 98 },
	{ "b.w .-5000000", TEXT_LITERAL("\x3b\xf7\x5e\xb2"), QT_FLOW_DIRECT, -5000004 },
	{ "b.w .+9000000", TEXT_LITERAL("\x95\xf0\x1e\x9a"), QT_FLOW_DIRECT, 8999996 },
	{ "beq.w .-300000", TEXT_LITERAL("\x36\xf4\x0e\x8e"), QT_FLOW_DIRECT, -300004 },
	{ "beq.w .+600000", TEXT_LITERAL("\x12\xf0\xde\x8b"), QT_FLOW_DIRECT, 599996 },
	{ "svc #0", TEXT_LITERAL("\x00\xdf"), QT_FLOW_DIRECT, 0 },
	{ "dmb ish", TEXT_LITERAL("\xbf\xf3\x5b\x8f"), QT_FLOW_DIRECT, 0 },
	{ "mov.w r7, #119; svc #0", TEXT_LITERAL("\x4f\xf0\x77\x07\x00\xdf"), QT_FLOW_SIGRETURN,
		0 },
};

static const struct example aarch64[] = {
	{ "bl .", TEXT_LITERAL("\x00\x00\x00\x94"), QT_FLOW_CALL, 0 },
	{ "blr x3", TEXT_LITERAL("\x60\x00\x3f\xd6"), QT_FLOW_CALL, 0 },
	{ "blraa x3, x4", TEXT_LITERAL("\x64\x08\x3f\xd7"), QT_FLOW_CALL, 0 },
	{ "ret", TEXT_LITERAL("\xc0\x03\x5f\xd6"), QT_FLOW_RETURN, 0 },
	{ "retaa", TEXT_LITERAL("\xff\x0b\x5f\xd6"), QT_FLOW_RETURN, 0 },
	{ "br x17", TEXT_LITERAL("\x20\x02\x1f\xd6"), QT_FLOW_JUMP, 0 },
	{ "b .-4000", TEXT_LITERAL("\x18\xfc\xff\x17"), QT_FLOW_DIRECT, -4004 },
	{ "b.ne .+40", TEXT_LITERAL("\x41\x01\x00\x54"), QT_FLOW_DIRECT, 36 },
	{ "cbnz x0, .-400", TEXT_LITERAL("\x80\xf3\xff\xb5"), QT_FLOW_DIRECT, -404 },
	{ "tbz x1, #63, .-8", TEXT_LITERAL("\xc1\xff\xff\xb6"), QT_FLOW_DIRECT, -12 },
	{ "svc #0", TEXT_LITERAL("\x01\x00\x00\xd4"), QT_FLOW_DIRECT, 0 },
	{ "mov x8, #139; svc #0", TEXT_LITERAL("\x68\x11\x80\xd2\x01\x00\x00\xd4"),
		QT_FLOW_SIGRETURN, 0 },
};

static const struct example x86_64[] = {
	{ "call .", TEXT_LITERAL("\xe8\xfb\xff\xff\xff"), QT_FLOW_CALL, 0 },
	{ "call *%r11", TEXT_LITERAL("\x41\xff\xd3"), QT_FLOW_CALL, 0 },
	{ "call *8(%rip)", TEXT_LITERAL("\xff\x15\x08\x00\x00\x00"), QT_FLOW_CALL, 0 },
	{ "addr32 call .", TEXT_LITERAL("\xe8\xfb\xff\xff\xff"), QT_FLOW_CALL, 0 },
	{ "ret", TEXT_LITERAL("\xc3"), QT_FLOW_RETURN, 0 },
	{ "rep ret", TEXT_LITERAL("\xf3\xc3"), QT_FLOW_RETURN, 0 },
	{ "ret $8", TEXT_LITERAL("\xc2\x08\x00"), QT_FLOW_RETURN, 0 },
	{ "notrack jmp *%rax", TEXT_LITERAL("\x3e\xff\xe0"), QT_FLOW_JUMP, 0 },
	{ "jmp *8(%rip)", TEXT_LITERAL("\xff\x25\x08\x00\x00\x00"), QT_FLOW_JUMP, 0 },
	{ "jmp .-20", TEXT_LITERAL("\xeb\xea"), QT_FLOW_DIRECT, -22 },
	{ "jmp .-2000", TEXT_LITERAL("\xe9\x2b\xf8\xff\xff"), QT_FLOW_DIRECT, -2005 },
	{ "jne .+20", TEXT_LITERAL("\x75\x12"), QT_FLOW_DIRECT, 18 },
	{ "jne .+2000", TEXT_LITERAL("\x0f\x85\xca\x07\x00\x00"), QT_FLOW_DIRECT, 1994 },
	{ "jrcxz .-6", TEXT_LITERAL("\xe3\xf8"), QT_FLOW_DIRECT, -8 },
	{ "incl (%rax)", TEXT_LITERAL("\xff\x00"), QT_FLOW_DIRECT, 0 },
	{ "pushq 8(%rip)", TEXT_LITERAL("\xff\x35\x08\x00\x00\x00"), QT_FLOW_DIRECT, 0 },
	{ "syscall", TEXT_LITERAL("\x0f\x05"), QT_FLOW_DIRECT, 0 },
	{ "mov $15, %rax; syscall", TEXT_LITERAL("\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05"),
		QT_FLOW_SIGRETURN, 0 },
};

static void
check(const struct qt_isa *isa, const struct example *examples, size_t count)
{
	for (const struct example *example = examples; example < examples + count; example++) {
		char bytes[2 * SLACK] = {};

		memcpy(bytes, example->code.bytes, example->code.length);

		const struct text code = { bytes, example->code.length };
		/* An x86 example is one instruction, or its ending does not depend on the last. */
		const size_t last = isa->word_size > 1 ? code.length - isa->word_size : 0;
		const struct qt_ending ending = isa->ending(code, text_after(code, last));

		if (ending.flow != example->flow || ending.branch != example->branch)
			errx(1, "%.*s: %s", TEXT_FORMAT(isa->name), example->source);
	}
}

int
main(void)
{
	check(&qt_isa_arm, arm, countof(arm));
	check(&qt_isa_thumb, thumb, countof(thumb));
	check(&qt_isa_aarch64, aarch64, countof(aarch64));
	check(&qt_isa_x86_64, x86_64, countof(x86_64));
	return 0;
}
