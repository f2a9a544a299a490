#include "sym/formats/elf/dwarf/file.h"

#include <libdeflate.h>
#include <signal.h>
#include <sys/mman.h>
#include <zstd.h>

#include "base/readahead.h"
#include "sym/formats/elf/dwarf/unit.h"
#include "sym/formats/elf/relocatable.h"

constexpr unsigned COMPRESSED_WITH_ZSTD = 2; /* ELFCOMPRESS_ZSTD, which older headers lack */
constexpr size_t THREAD_FROM = 64 << 10;     /* packed bytes */

static const char *const section_names[DWARF_SECTION_KINDS] = {
	[DWARF_INFO] = "info",
	[DWARF_ABBREV] = "abbrev",
	[DWARF_STR] = "str",
	[DWARF_STR_OFFSETS] = "str_offsets",
	[DWARF_LINE] = "line",
	[DWARF_LINE_STR] = "line_str",
	[DWARF_ADDR] = "addr",
	[DWARF_RANGES] = "ranges",
	[DWARF_RNGLISTS] = "rnglists",
	[DWARF_ARANGES] = "aranges",
	[DWARF_CU_INDEX] = "cu_index",
};

/* Older tools mark a compressed section by its name. */
static bool
is_named(struct text name, enum dwarf_section_kind kind, bool is_split)
{
	if (!text_starts(name, ".debug_") && !text_starts(name, ".zdebug_"))
		return false;
	name = text_after(name, strlen(name.bytes[1] == 'z' ? ".zdebug_" : ".debug_"));
	return text_starts(name, section_names[kind]) &&
		text_is(text_after(name, strlen(section_names[kind])),
			is_split && kind != DWARF_CU_INDEX ? ".dwo" : "");
}

/* Before linking, each type unit may have a section of the same name, ahead of that of the code. */
Elf_Scn *
dwarf_find_section(const struct elf_file *elf, enum dwarf_section_kind kind, bool is_split)
{
	Elf_Scn *found = nullptr;
	GElf_Shdr header;

	for (Elf_Scn *section = nullptr; (section = elf_nextscn(elf->elf, section)) != nullptr;)
		if (gelf_getshdr(section, &header) != nullptr && header.sh_type != SHT_NOBITS &&
			!(header.sh_flags & SHF_GROUP) &&
			is_named(elf_file_section_name(elf, &header), kind, is_split))
			found = section;
	return found;
}

static void
read_packing(const struct dwarf_file *file, struct dwarf_section *section)
{
	GElf_Shdr header = {};
	struct elf_bytes bytes = elf_file_bytes(file->elf, section->source, &header);
	const size_t word = gelf_fsize(file->elf->elf, ELF_T_ADDR, 1, EV_CURRENT);
	uint64_t size = bytes_left(&bytes);

	if (header.sh_flags & SHF_COMPRESSED) {
		section->packing = (unsigned)bytes_number(&bytes, 4);
		(void)bytes_take(&bytes, word - 4);
		size = bytes_number(&bytes, word);
		(void)bytes_take(&bytes, word);
	} else if (text_starts(elf_file_section_name(file->elf, &header), ".z") &&
		text_starts((struct text){ bytes.at, size }, "ZLIB")) {
		section->packing = ELFCOMPRESS_ZLIB;
		bytes.is_big_endian = true;
		(void)bytes_take(&bytes, 4);
		size = bytes_number(&bytes, 8);
	}
	section->packed = bytes_take(&bytes, bytes_left(&bytes));
	section->content = (struct text){ section->packed.bytes, size };

	/* No byte of deflate gives more than 1,032, and no zstd block of 3 more than 128 KiB. */
	const uint64_t limits[] = { 1, 1032, ZSTD_BLOCKSIZE_MAX / 3 };

	section->is_damaged = bytes.has_failed || section->packing >= countof(limits) ||
		size / limits[section->packing] > section->packed.length;
}

void
dwarf_file_open(
	struct dwarf_file *file, struct sym_table *table, const struct elf_file *elf, bool is_split)
{
	*file = (struct dwarf_file){ .table = table,
		.elf = elf,
		.is_big_endian = elf->header.e_ident[EI_DATA] == ELFDATA2MSB };
	table_init(&file->abbreviations, sizeof(void *));
	for (enum dwarf_section_kind kind = 0; kind < DWARF_SECTION_KINDS; kind++) {
		struct dwarf_section *const section = &file->sections[kind];

		section->source = dwarf_find_section(elf, kind, is_split);
		section->mapped = &elf->mapped;
		section->is_ready = section->source == nullptr;
		if (section->source != nullptr)
			read_packing(file, section);
	}
}

void
dwarf_file_close(struct dwarf_file *file)
{
	for (enum dwarf_section_kind kind = 0; kind < DWARF_SECTION_KINDS; kind++) {
		const struct dwarf_section *const section = &file->sections[kind];

		if (section->has_thread)
			(void)pthread_join(section->thread, nullptr);
		pages_free(section->pages, section->content.length + 1);
	}
	dwarf_free_units(file);
	table_free(&file->abbreviations);
}

void
dwarf_complain(struct dwarf_file *file, const char *why)
{
	if (!file->has_complained)
		report_add(file->table->report, STATUS_DAMAGED,
			"%s: cannot read its debug information: %s", file->elf->path, why);
	file->has_complained = true;
}

static bool
inflate_whole(struct text packed, char *to, size_t size)
{
	struct libdeflate_decompressor *const inflater = libdeflate_alloc_decompressor();

	if (inflater == nullptr)
		out_of_memory();

	const enum libdeflate_result result = libdeflate_zlib_decompress(
		inflater, packed.bytes, packed.length, to, size, nullptr);

	libdeflate_free_decompressor(inflater);
	return result == LIBDEFLATE_SUCCESS;
}

static void
reserve_copy(struct dwarf_section *section)
{
	if (section->pages == nullptr)
		section->pages = pages_resize(nullptr, 0, section->content.length + 1);
	section->content.bytes = section->pages;
	/* In a virtual machine, fresh huge pages can take longer to get than to fill. */
	(void)madvise(section->pages, section->content.length + 1, MADV_NOHUGEPAGE);
}

static void
unpack(struct dwarf_section *section)
{
	const struct text packed = section->packed;
	const size_t size = section->content.length;

	if (section->packing == ELFCOMPRESS_ZLIB)
		section->is_damaged = !inflate_whole(packed, section->pages, size);
	else if (section->packing == COMPRESSED_WITH_ZSTD)
		section->is_damaged = ZSTD_decompress(section->pages, size, packed.bytes,
					      packed.length) != size;
	else
		memcpy(section->pages, packed.bytes, size);
	mapped_file_release_part(section->mapped, packed);
}

static void *
unpack_on_thread(void *section)
{
	sigset_t fault;

	/*
	 * A fault that is blocked would kill the program before it could say that a file was cut.
	 */
	(void)sigemptyset(&fault);
	(void)sigaddset(&fault, SIGBUS);
	(void)pthread_sigmask(SIG_UNBLOCK, &fault, nullptr);
	unpack(section);
	return nullptr;
}

/* To get the pages is a quarter of the work, which the thread that waits can take over. */
static void
await(struct dwarf_section *section)
{
	constexpr size_t STEP = 4 << 20;

	for (size_t done = 0; done < section->content.length; done += STEP)
		(void)madvise(section->pages + done, min_u64(STEP, section->content.length - done),
			MADV_POPULATE_WRITE);
	(void)pthread_join(section->thread, nullptr);
}

void
dwarf_prefetch(struct dwarf_file *file, enum dwarf_section_kind kind)
{
	struct dwarf_section *const section = &file->sections[kind];

	if (section->is_ready || section->has_thread || section->is_damaged ||
		section->packing == 0 || section->packed.length < THREAD_FROM)
		return;
	reserve_copy(section);
	section->has_thread = thread_start(&section->thread, unpack_on_thread, section);
}

void
dwarf_load(struct dwarf_file *file, enum dwarf_section_kind kind)
{
	struct dwarf_section *const section = &file->sections[kind];
	const bool is_relocatable = file->elf->header.e_type == ET_REL;
	const char *problem = nullptr;

	if (section->has_thread) {
		await(section);
	} else if (!section->is_damaged && (section->packing != 0 || is_relocatable)) {
		reserve_copy(section);
		unpack(section);
	}
	section->has_thread = false;
	section->is_ready = true;
	if (section->is_damaged)
		problem = "a section is cut or damaged";
	else if (is_relocatable &&
		!elf_relocate(file->elf, section->source, section->pages, section->content.length))
		problem = "its relocations are damaged, or of an unknown kind";
	if (problem == nullptr)
		return;
	dwarf_complain(file, problem);
	pages_free(section->pages, section->content.length + 1);
	*section = (struct dwarf_section){ .is_ready = true };
}
