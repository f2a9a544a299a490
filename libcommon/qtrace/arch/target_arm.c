#include <elf.h>

#include "qtrace/arch/flow.h"

const struct qt_isa qt_isa_arm = { TEXT_LITERAL("arm"), 4, qt_arm_ending,
	TEXT_LITERAL("\x00\xe0\x9d\xe8") /* ldm sp, {sp, lr, pc} */ };
const struct qt_isa qt_isa_thumb = { TEXT_LITERAL("thumb"), 2, qt_thumb_ending,
	TEXT_LITERAL("\xe5\x46\x00\xbd") /* mov sp, ip; pop {pc} */ };

#define FIXED(from, to, object, symbol) { { from, to }, TEXT_LITERAL(object), TEXT_LITERAL(symbol) }

/* The names are the ones that Android's own trace tools printed. */
static const struct qt_fixed_range fixed_ranges[] = {
	FIXED(0x00000000, 0x00000014, "(bootloader)", "(bootloader_start)"),
	FIXED(0xffff0000, 0xffff0500, "(exception vectors)", "(vector_start)"),
	FIXED(0xffff0f80, 0xffff0fa0, "(atomic ops)", "(kuser_atomic_inc)"),
	FIXED(0xffff0fa0, 0xffff0fc0, "(atomic ops)", "(kuser_atomic_dec)"),
	FIXED(0xffff0fc0, 0xffff1000, "(atomic ops)", "(kuser_cmpxchg)"),
};

static const struct qt_vector vectors[] = {
	{ 0xffff0004, "undefined", QT_CAUSE_FAULT },
	{ 0xffff0008, "swi", QT_CAUSE_SYSTEM_CALL },
	{ 0xffff000c, "prefetch-abort", QT_CAUSE_INTERRUPT },
	{ 0xffff0010, "data-abort", QT_CAUSE_FAULT },
	{ 0xffff0018, "irq", QT_CAUSE_INTERRUPT },
	{ 0xffff001c, "fiq", QT_CAUSE_INTERRUPT },
};

const struct qt_target qt_target_arm = {
	.address_digits = 8,
	.elf_machine = EM_ARM,
	.kernel_start = 0xbf000000,
	.user_helpers = { 0xffff0500, 0xffff1000 }, /* the return from a signal, and atomic ops */
	.fixed_ranges = fixed_ranges,
	.fixed_range_count = countof(fixed_ranges),
	.vectors = vectors,
	.vector_count = countof(vectors),
};
