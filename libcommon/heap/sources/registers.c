#include "heap/sources/registers.h"

#include <elf.h>

#include "base/compiler.h"

static const uint8_t x86_64_dwarf[] = { 10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0, 16 };
static const uint8_t i386_dwarf[] = { 6, 1, 2, 0, 15, 5, 3, 4, 12 };

static const struct register_set sets[] = {
	{ EM_X86_64, 16, 19, 4, 0, countof(x86_64_dwarf), x86_64_dwarf,
		"r15 r14 r13 r12 rbp rbx r11 r10 r9 r8 rax rcx rdx rsi rdi orig_rax rip cs eflags "
		"rsp ss fs_base gs_base ds es fs gs" },
	{ EM_386, 12, 15, 5, 0, countof(i386_dwarf), i386_dwarf,
		"ebx ecx edx esi edi ebp eax ds es fs gs orig_eax eip cs eflags esp ss" },
	{ EM_AARCH64, 32, 31, 29, 30, 32, nullptr,
		"x0 x1 x2 x3 x4 x5 x6 x7 x8 x9 x10 x11 x12 x13 x14 x15 x16 x17 x18 x19 x20 x21 x22 "
		"x23 x24 x25 x26 x27 x28 x29 x30 sp pc cpsr" },
	{ EM_ARM, 15, 13, 11, 14, 16, nullptr,
		"r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 r11 r12 sp lr pc cpsr orig_r0" },
};

const struct register_set *
register_set_of(unsigned machine)
{
	for (const struct register_set *set = sets; set < sets + countof(sets); set++)
		if (set->machine == machine)
			return set;
	return nullptr;
}
