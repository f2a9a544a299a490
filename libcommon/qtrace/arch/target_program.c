/* Linux programs as user-mode QEMU runs them: there is no kernel, and no code outside mappings. */
#include <elf.h>

#include "qtrace/arch/flow.h"

const struct qt_isa qt_isa_aarch64 = { TEXT_LITERAL("aarch64"), 4, qt_aarch64_ending,
	TEXT_LITERAL("\xff\x63\x24\x8b\xc0\x03\x5f\xd6") /* add sp, sp, x4; ret */ };
const struct qt_isa qt_isa_x86_64 = { TEXT_LITERAL("x86-64"), 1, qt_x86_64_ending,
	TEXT_LITERAL("\x48\x89\xcc\x59\xff\xe1") /* mov rsp, rcx; pop rcx; jmp rcx */ };

const struct qt_target *
qt_target_of_program(unsigned elf_machine)
{
	static const struct qt_target targets[] = {
		{ .address_digits = 8, .elf_machine = EM_ARM, .kernel_start = UINT64_MAX },
		{ .address_digits = 16, .elf_machine = EM_AARCH64, .kernel_start = UINT64_MAX },
		{ .address_digits = 16, .elf_machine = EM_X86_64, .kernel_start = UINT64_MAX },
	};

	for (size_t i = 0; i < countof(targets); i++)
		if (targets[i].elf_machine == elf_machine)
			return &targets[i];
	return nullptr;
}
