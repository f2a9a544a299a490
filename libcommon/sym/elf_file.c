#include "sym/elf_file.h"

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

static struct text
build_id_among(Elf_Data *notes)
{
	GElf_Nhdr note;
	size_t name;
	size_t id;

	for (size_t at = 0;
		notes != nullptr && (at = gelf_getnote(notes, at, &note, &name, &id)) > 0;)
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
			memcmp((const char *)notes->d_buf + name, ELF_NOTE_GNU, note.n_namesz) == 0)
			return (struct text){ (const char *)notes->d_buf + id, note.n_descsz };
	return (struct text){};
}

/* libdw has this too, but to load it would add a fifth to a short run. */
struct text
elf_file_build_id(const struct elf_file *file)
{
	struct text id = {};
	GElf_Shdr header;
	GElf_Phdr segment;

	for (Elf_Scn *section = nullptr;
		id.length == 0 && (section = elf_nextscn(file->elf, section)) != nullptr;)
		if (gelf_getshdr(section, &header) != nullptr && header.sh_type == SHT_NOTE)
			id = build_id_among(elf_getdata(section, nullptr));
	for (int i = 0; id.length == 0 && elf_nextscn(file->elf, nullptr) == nullptr &&
		gelf_getphdr(file->elf, i, &segment) != nullptr;
		i++)
		if (segment.p_type == PT_NOTE)
			id = build_id_among(elf_getdata_rawchunk(file->elf,
				(int64_t)segment.p_offset, segment.p_filesz,
				segment.p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR));
	return id;
}
