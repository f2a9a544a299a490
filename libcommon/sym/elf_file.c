#include "sym/elf_file.h"

#include <elfutils/libdwelf.h>
#include <stdlib.h>

bool
elf_file_open(struct elf_file *file, const struct mapped_file *mapped, const char *path)
{
	(void)elf_version(EV_CURRENT);
	*file = (struct elf_file){
		.path = path, .mapped = *mapped, .elf = elf_memory(mapped->bytes, mapped->size)
	};

	/* libelf takes section headers that are cut off for none at all. */
	return gelf_getehdr(file->elf, &file->header) != nullptr &&
		elf_getshdrnum(file->elf, &file->section_count) == 0 &&
		(file->section_count > 0 || file->header.e_shoff == 0) &&
		elf_getshdrstrndx(file->elf, &file->section_names) == 0;
}

void
elf_file_close(struct elf_file *file)
{
	(void)elf_end(file->elf);
	free(file->placed);
	*file = (struct elf_file){};
}

struct text
elf_file_section_name(const struct elf_file *file, const GElf_Shdr *header)
{
	const char *const name = elf_strptr(file->elf, file->section_names, header->sh_name);

	return text_of(name != nullptr ? name : "");
}

Elf_Scn *
elf_file_section_of_type(const struct elf_file *file, GElf_Word type, GElf_Shdr *header)
{
	for (Elf_Scn *section = nullptr; (section = elf_nextscn(file->elf, section)) != nullptr;)
		if (gelf_getshdr(section, header) != nullptr && header->sh_type == type)
			return section;
	return nullptr;
}

Elf_Scn *
elf_file_section_named(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
	for (Elf_Scn *section = nullptr; (section = elf_nextscn(file->elf, section)) != nullptr;)
		if (gelf_getshdr(section, header) != nullptr &&
			text_is(elf_file_section_name(file, header), name))
			return section;
	return nullptr;
}

struct text
elf_file_content(const struct elf_file *file, Elf_Scn *section, GElf_Shdr *header)
{
	const size_t size = file->mapped.size;

	if (gelf_getshdr(section, header) == nullptr || header->sh_type == SHT_NOBITS ||
		header->sh_offset > size || header->sh_size > size - header->sh_offset)
		return (struct text){};
	return (struct text){ file->mapped.bytes + header->sh_offset, header->sh_size };
}

struct text
elf_file_content_at(const struct elf_file *file, uint64_t address)
{
	GElf_Shdr header = {};

	for (Elf_Scn *section = nullptr; (section = elf_nextscn(file->elf, section)) != nullptr;) {
		const struct text content = elf_file_content(file, section, &header);

		if ((header.sh_flags & SHF_ALLOC) && address - header.sh_addr < content.length)
			return text_after(content, address - header.sh_addr);
	}
	return (struct text){};
}

struct text
elf_file_build_id(const struct elf_file *file)
{
	const void *bytes = nullptr;
	const ssize_t length = dwelf_elf_gnu_build_id(file->elf, &bytes);

	return (struct text){ bytes, length > 0 ? (size_t)length : 0 };
}
