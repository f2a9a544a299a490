#include "heap/relocations.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/sort.h"

constexpr int SECTION_RELR = 19; /* SHT_RELR, which older headers lack */

static const struct machine {
	unsigned number;
	unsigned relative, absolute, got_entry, copy;
} machines[] = {
	{ EM_X86_64, R_X86_64_RELATIVE, R_X86_64_64, R_X86_64_GLOB_DAT, R_X86_64_COPY },
	{ EM_386, R_386_RELATIVE, R_386_32, R_386_GLOB_DAT, R_386_COPY },
	{ EM_ARM, R_ARM_RELATIVE, R_ARM_ABS32, R_ARM_GLOB_DAT, R_ARM_COPY },
	{ EM_AARCH64, R_AARCH64_RELATIVE, R_AARCH64_ABS64, R_AARCH64_GLOB_DAT, R_AARCH64_COPY },
	{ EM_PPC, R_PPC_RELATIVE, R_PPC_ADDR32, R_PPC_GLOB_DAT, R_PPC_COPY },
	{ EM_PPC64, R_PPC64_RELATIVE, R_PPC64_ADDR64, R_PPC64_GLOB_DAT, R_PPC64_COPY },
	{ EM_S390, R_390_RELATIVE, R_390_64, R_390_GLOB_DAT, R_390_COPY },
	{ EM_NONE, 0, 0, 0, 0 },
};

struct reader {
	struct relocations *relocations;
	const struct elf_file *file;
	const struct heap_space *space;
	const struct machine *machine;
	Elf_Data *symbols;
	size_t strings;
};

static void
add(struct relocations *relocations, struct relocation relocation)
{
	vec_push(&relocations->items, relocation);
}

/* NULL if there is no such symbol. */
static const char *
get_symbol(const struct reader *reader, int index, GElf_Sym *symbol)
{
	if (gelf_getsym(reader->symbols, index, symbol) == nullptr)
		return nullptr;
	return elf_strptr(reader->file->elf, reader->strings, symbol->st_name);
}

static void
read_exports(const struct reader *reader)
{
	struct table *const exports = &reader->relocations->exports;
	const char *name;
	GElf_Sym symbol;

	for (int i = 1; (name = get_symbol(reader, i, &symbol)) != nullptr; i++) {
		if (symbol.st_value == 0)
			continue;

		struct exported *const entry = table_get(exports, text_of(name));
		const bool has_versions = entry->address != 0 && entry->address != symbol.st_value;

		entry->is_stub = symbol.st_shndx == SHN_UNDEF;
		entry->address = has_versions || GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC ?
			NUMBER_UNKNOWN :
			symbol.st_value;
	}
}

static void
read_entry(const struct reader *reader, GElf_Rela entry, bool has_addend)
{
	const struct machine *const machine = reader->machine;
	const uint64_t type = GELF_R_TYPE(entry.r_info);
	GElf_Sym symbol;
	struct relocation relocation = {
		.address = entry.r_offset,
		.size = reader->space->word_size,
		.addend = (uint64_t)entry.r_addend,
		.symbol = get_symbol(reader, (int)GELF_R_SYM(entry.r_info), &symbol),
		.kind = RELOCATION_OTHER,
		.adds_content = !has_addend && type != machine->got_entry,
	};

	if (type == 0)
		return;
	if (type == machine->relative)
		relocation.kind = RELOCATION_RELATIVE;
	else if (relocation.symbol != nullptr && type == machine->copy)
		relocation.size = symbol.st_size;
	else if (relocation.symbol != nullptr &&
		(type == machine->absolute || type == machine->got_entry))
		relocation.kind = RELOCATION_SYMBOL;
	add(reader->relocations, relocation);
}

/* An even word is an address. An odd one is a bitmap of the words that come next. */
static void
read_packed(const struct reader *reader, const Elf_Data *data)
{
	const size_t word = reader->space->word_size;
	uint64_t next = 0;

	for (size_t at = 0; data != nullptr && at + word <= data->d_size; at += word) {
		const uint64_t entry = heap_decode_word(reader->space, (char *)data->d_buf + at);
		const bool is_bitmap = entry & 1;
		const uint64_t first = is_bitmap ? next : entry;

		for (uint64_t bits = is_bitmap ? entry >> 1 : 1; bits != 0; bits &= bits - 1)
			add(reader->relocations,
				(struct relocation){ first + (size_t)__builtin_ctzg(bits) * word,
					word, .kind = RELOCATION_RELATIVE, .adds_content = true });
		next = first + (is_bitmap ? 8 * word - 1 : 1) * word;
	}
}

static void
add_unknown(const struct reader *reader, uint64_t address, uint64_t size)
{
	add(reader->relocations, (struct relocation){ address, size, .kind = RELOCATION_OTHER });
}

/* The linker also writes to this section, and to the head of the GOT, without being told to. */
static void
read_dynamic(const struct reader *reader, Elf_Data *data, const GElf_Shdr *header)
{
	const size_t word = reader->space->word_size;
	GElf_Dyn entry;

	add_unknown(reader, header->sh_addr, header->sh_size);
	for (int i = 0; gelf_getdyn(data, i, &entry) != nullptr; i++) {
		reader->relocations->is_program |= entry.d_tag == DT_DEBUG;
		reader->relocations->loads_itself &= entry.d_tag != DT_NEEDED;
		if (entry.d_tag == DT_PLTGOT)
			add_unknown(reader, entry.d_un.d_ptr + word, 2 * word);
	}
}

static void
read_section(const struct reader *reader, Elf_Scn *section, const GElf_Shdr *header)
{
	GElf_Rela with_addend;
	GElf_Rel plain;

	if (header->sh_type == SHT_DYNAMIC)
		read_dynamic(reader, elf_getdata(section, nullptr), header);
	if (header->sh_type == SECTION_RELR)
		read_packed(reader, elf_rawdata(section, nullptr));
	if (header->sh_type != SHT_RELA && header->sh_type != SHT_REL)
		return;

	Elf_Data *const data = elf_getdata(section, nullptr);

	for (int i = 0; gelf_getrela(data, i, &with_addend) != nullptr; i++)
		read_entry(reader, with_addend, true);
	for (int i = 0; gelf_getrel(data, i, &plain) != nullptr; i++)
		read_entry(reader, (GElf_Rela){ plain.r_offset, plain.r_info, 0 }, false);
}

struct relocations *
relocations_read(const struct elf_file *file, const struct heap_space *space)
{
	struct relocations *const relocations = allocate(1, sizeof(*relocations));
	struct reader reader = { relocations, file, space, machines, nullptr, 0 };
	GElf_Shdr header = {};

	while (reader.machine->number != EM_NONE &&
		reader.machine->number != file->header.e_machine)
		reader.machine++;
	reader.symbols = elf_getdata(elf_file_section_of_type(file, SHT_DYNSYM, &header), nullptr);
	reader.strings = header.sh_link;
	table_init(&relocations->exports, sizeof(struct exported));
	relocations->loads_itself = file->header.e_entry != 0;
	read_exports(&reader);
	for (Elf_Scn *section = nullptr; (section = elf_nextscn(file->elf, section)) != nullptr;)
		if (gelf_getshdr(section, &header) != nullptr && (header.sh_flags & SHF_ALLOC))
			read_section(&reader, section, &header);
	sort_items(relocations->items.at, relocations->items.count, sizeof(*relocations->items.at));
	return relocations;
}

void
relocations_free(struct relocations *relocations)
{
	if (relocations == nullptr)
		return;
	table_free(&relocations->exports);
	free(relocations->items.at);
	free(relocations);
}

size_t
relocations_above(const struct relocations *relocations, uint64_t address)
{
	const struct relocation *const items = relocations->items.at;
	const size_t above = sorted_above(items, relocations->items.count, sizeof(*items), address);

	return above - (above > 0 && address - items[above - 1].address < items[above - 1].size);
}

struct exported
relocations_export(const struct relocations *relocations, const char *symbol)
{
	const struct exported *const entry = table_look_up(&relocations->exports, text_of(symbol));

	return entry != nullptr ? *entry : (struct exported){ NUMBER_NONE, false };
}
