#include "record/plugin/imports.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The first object is the executable. */
static int
take_first(struct dl_phdr_info *info, size_t, void *program)
{
	*(struct dl_phdr_info *)program = *info;
	return 1;
}

static struct dl_phdr_info
find_program(void)
{
	struct dl_phdr_info program = {};

	(void)dl_iterate_phdr(take_first, &program);
	return program;
}

static void *
at(uint64_t address)
{
	return (void *)address; /* NOLINT(performance-no-int-to-ptr): ELF gives numbers */
}

/* The loader has added the base to those that are addresses. 0 if there is none. */
static uint64_t
dynamic_value(int64_t tag)
{
	for (const Elf64_Dyn *entry = _r_debug.r_map->l_ld; entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag == tag)
			return entry->d_un.d_val;
	return 0;
}

static bool
redirect_in(const Elf64_Rela relocations[], size_t size, const char *name, any_function *to)
{
	const Elf64_Sym *const symbols = at(dynamic_value(DT_SYMTAB));
	const char *const strings = at(dynamic_value(DT_STRTAB));
	const uint64_t page_size = (uint64_t)getpagesize();
	bool is_done = false;

	for (size_t i = 0; i < size / sizeof(*relocations); i++) {
		const size_t symbol = ELF64_R_SYM(relocations[i].r_info);
		const uint64_t slot = _r_debug.r_map->l_addr + relocations[i].r_offset;

		if (symbol == 0 || strcmp(strings + symbols[symbol].st_name, name) != 0 ||
			mprotect(at(slot - slot % page_size), page_size, PROT_READ | PROT_WRITE) !=
				0)
			continue;
		*(any_function **)at(slot) = to;
		is_done = true;
	}
	return is_done;
}

/* Code that was compiled with -fno-plt has its slots among the other relocations. */
bool
imports_redirect(const char *name, any_function *to)
{
	return redirect_in(at(dynamic_value(DT_JMPREL)), dynamic_value(DT_PLTRELSZ), name, to) ||
		redirect_in(at(dynamic_value(DT_RELA)), dynamic_value(DT_RELASZ), name, to);
}

bool
imports_program_has(const char *string)
{
	const struct dl_phdr_info program = find_program();

	for (size_t i = 0; i < program.dlpi_phnum; i++) {
		const Elf64_Phdr *const segment = &program.dlpi_phdr[i];

		if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) &&
			memmem(at(program.dlpi_addr + segment->p_vaddr), segment->p_filesz, string,
				strlen(string)) != nullptr)
			return true;
	}
	return false;
}
