#include "sym/formats/elf/relocatable.h"

#include "base/memory.h"
#include "base/number.h"
#include "sym/formats/elf/bytes.h"

enum operation { IGNORE, SET, ADD, SUBTRACT };

constexpr uint8_t LEB128 = UINT8_MAX; /* in place of a number of bits */

/* Those that debug sections use. Offsets into thread-local storage are never read. */
static const struct kind {
	uint16_t machine, type;
	uint8_t bits, operation;
} kinds[] = {
	{ EM_X86_64, R_X86_64_32, 32, SET },
	{ EM_X86_64, R_X86_64_64, 64, SET },
	{ EM_X86_64, R_X86_64_32S, 32, SET },
	{ EM_X86_64, R_X86_64_DTPOFF32, 0, IGNORE },
	{ EM_X86_64, R_X86_64_DTPOFF64, 0, IGNORE },
	{ EM_AARCH64, R_AARCH64_ABS32, 32, SET },
	{ EM_AARCH64, R_AARCH64_ABS64, 64, SET },
	{ EM_386, R_386_32, 32, SET },
	{ EM_386, R_386_TLS_LDO_32, 0, IGNORE },
	{ EM_ARM, R_ARM_ABS32, 32, SET },
	{ EM_ARM, R_ARM_TLS_LDO32, 0, IGNORE },
	{ EM_PPC, R_PPC_ADDR32, 32, SET },
	{ EM_PPC64, R_PPC64_ADDR32, 32, SET },
	{ EM_PPC64, R_PPC64_ADDR64, 64, SET },
	{ EM_PPC64, R_PPC64_DTPREL64, 0, IGNORE },
	{ EM_S390, R_390_32, 32, SET },
	{ EM_S390, R_390_64, 64, SET },
	{ EM_MIPS, R_MIPS_32, 32, SET },
	{ EM_RISCV, R_RISCV_32, 32, SET },
	{ EM_RISCV, R_RISCV_64, 64, SET },
	{ EM_RISCV, R_RISCV_ADD16, 16, ADD },
	{ EM_RISCV, R_RISCV_ADD32, 32, ADD },
	{ EM_RISCV, R_RISCV_ADD64, 64, ADD },
	{ EM_RISCV, R_RISCV_SUB16, 16, SUBTRACT },
	{ EM_RISCV, R_RISCV_SUB32, 32, SUBTRACT },
	{ EM_RISCV, R_RISCV_SUB64, 64, SUBTRACT },
	{ EM_RISCV, 60, LEB128, SET }, /* R_RISCV_SET_ULEB128, which older headers lack */
	{ EM_RISCV, 61, LEB128, SUBTRACT },
};

bool
elf_place_sections(struct elf_file *file)
{
	const bool is_64_bit = gelf_getclass(file->elf) == ELFCLASS64;
	uint64_t ends[] = { 0, UINT64_C(1) << (is_64_bit ? 62 : 30) };
	GElf_Shdr header;

	file->placed = allocate(file->section_count + 1, sizeof(*file->placed));
	for (size_t i = 1; i < file->section_count; i++) {
		if (gelf_getshdr(elf_getscn(file->elf, i), &header) == nullptr)
			return false;
		if (!(header.sh_flags & SHF_ALLOC))
			continue;

		uint64_t *const end = &ends[!(header.sh_flags & SHF_EXECINSTR) ||
			text_starts(elf_file_section_name(file, &header), ".init")];

		file->placed[i] = *end + -*end % max_u64(header.sh_addralign, 1);
		*end = file->placed[i] + header.sh_size;
	}
	return true;
}

static const struct kind *
kind_of(const struct elf_file *file, uint64_t type)
{
	static const struct kind none = { .operation = IGNORE };

	for (size_t i = 0; i < countof(kinds); i++)
		if (kinds[i].machine == file->header.e_machine && kinds[i].type == type)
			return &kinds[i];
	return type == 0 ? &none : nullptr;
}

static bool
apply(const struct elf_file *file, const struct kind *kind, bool has_addend, uint64_t value,
	char *place, size_t room)
{
	const bool is_big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB;
	struct elf_bytes bytes = { place, place + room, is_big_endian, false };
	const uint64_t old = kind->bits == LEB128 ? bytes_uleb128(&bytes) :
						    bytes_number(&bytes, kind->bits / 8);
	const size_t size = (size_t)(bytes.at - place);

	if (kind->operation == SUBTRACT)
		value = old - value;
	else if (kind->operation == ADD || !has_addend)
		value += old;
	for (size_t i = 0; i < size && !bytes.has_failed;
		i++, value >>= kind->bits == LEB128 ? 7 : 8)
		if (kind->bits == LEB128)
			place[i] = (char)((value & 0x7f) | (i + 1 < size ? 0x80 : 0));
		else
			place[is_big_endian ? size - 1 - i : i] = (char)value;
	return !bytes.has_failed;
}

static bool
read_relocation(Elf_Data *data, bool has_addend, int index, GElf_Rela *relocation)
{
	GElf_Rel plain;

	if (has_addend)
		return gelf_getrela(data, index, relocation) != nullptr;
	if (gelf_getrel(data, index, &plain) == nullptr)
		return false;
	*relocation = (GElf_Rela){ plain.r_offset, plain.r_info, 0 };
	return true;
}

static bool
apply_all(const struct elf_file *file, Elf_Scn *section, const GElf_Shdr *header, char *content,
	size_t size)
{
	const bool has_addend = header->sh_type == SHT_RELA;
	GElf_Shdr unused;
	Elf_Data *const data = elf_getdata(section, nullptr);
	Elf_Data *const symbols = elf_getdata(elf_getscn(file->elf, header->sh_link), nullptr);
	Elf_Data *const wide_indexes = elf_getdata(
		elf_file_section_of_type(file, SHT_SYMTAB_SHNDX, &unused), nullptr);
	GElf_Rela item;

	for (int i = 0; read_relocation(data, has_addend, i, &item); i++) {
		const struct kind *const kind = kind_of(file, GELF_R_TYPE(item.r_info));
		GElf_Sym symbol;
		size_t number;

		if (kind == nullptr || item.r_offset > size ||
			!elf_file_symbol(file, symbols, wide_indexes, (int)GELF_R_SYM(item.r_info),
				&symbol, &number) ||
			!apply(file, kind, has_addend, symbol.st_value + (uint64_t)item.r_addend,
				content + item.r_offset, size - item.r_offset))
			return false;
	}
	return data != nullptr;
}

bool
elf_relocate(const struct elf_file *file, Elf_Scn *target, char *content, size_t size)
{
	GElf_Shdr header;

	for (Elf_Scn *section = nullptr; (section = elf_nextscn(file->elf, section)) != nullptr;)
		if (gelf_getshdr(section, &header) != nullptr &&
			(header.sh_type == SHT_RELA || header.sh_type == SHT_REL) &&
			header.sh_info == elf_ndxscn(target) &&
			!apply_all(file, section, &header, content, size))
			return false;
	return true;
}
