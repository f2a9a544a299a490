/* The format is in the Linux Standard Base, under "Exception Frames". */
#include "sym/formats/elf/frames.h"

#include <dwarf.h>

#include "sym/formats/elf/bytes.h"
#include "sym/formats/elf/search.h"
#include "sym/formats/format.h"

struct frames {
	struct sym_table *table;
	struct elf_bytes section;
	uint64_t address; /* of the section */
	unsigned pointer_size;
	struct range_map named;
	struct text file_name;
};

static uint64_t
read_encoded(const struct frames *frames, struct elf_bytes *bytes, unsigned encoding)
{
	const bool is_signed = encoding & DW_EH_PE_signed;
	const unsigned format = encoding & 7;
	const unsigned size = format == DW_EH_PE_absptr ? frames->pointer_size : 1U << format >> 1;

	if (format == DW_EH_PE_uleb128)
		return bytes_leb128(bytes, is_signed);

	const uint64_t sign = is_signed && size < 8 ? UINT64_C(1) << (8 * size) >> 1 : 0;

	return (bytes_number(bytes, size) ^ sign) - sign;
}

/* How the records that share a common entry write their addresses, or DW_EH_PE_omit. */
static unsigned
read_encoding(const struct frames *frames, uint64_t offset)
{
	struct elf_bytes rest = frames->section;
	uint8_t unused;

	(void)bytes_take(&rest, offset);

	struct elf_bytes bytes = bytes_record(&rest, &unused);
	const uint64_t id = bytes_number(&bytes, 4);
	const uint8_t version = bytes_byte(&bytes);
	const struct text letters = bytes_string(&bytes);

	if (bytes.has_failed || id != 0 || (letters.length > 0 && letters.bytes[0] != 'z'))
		return DW_EH_PE_omit;
	(void)bytes_uleb128(&bytes); /* the factors for code and data */
	(void)bytes_uleb128(&bytes);
	(void)(version == 1 ? bytes_byte(&bytes) : bytes_uleb128(&bytes)); /* the return register */
	(void)bytes_uleb128(&bytes); /* the size of what the letters describe */
	for (size_t i = 1; i < letters.length; i++) {
		const bool has_encoding = text_has(text_of("LPR"), letters.bytes[i]);
		const unsigned encoding = has_encoding ? bytes_byte(&bytes) : 0;

		if (letters.bytes[i] == 'R')
			return bytes.has_failed ? DW_EH_PE_omit : encoding;
		if (letters.bytes[i] == 'P')
			(void)read_encoded(frames, &bytes, encoding);
	}
	return DW_EH_PE_absptr;
}

/* For now, a symbol without one ends with its section. */
static bool
has_size(const struct sym_table *table, const struct sym_entry *entry)
{
	for (size_t i = 0; i < table->code.count; i++)
		if (table->code.at[i].to == entry->end)
			return false;
	return true;
}

/* The stubs of a .plt share one record, and the section's name says more. */
static void
map_named_code(struct frames *frames)
{
	const struct sym_table *const table = frames->table;
	struct range_list list = {};

	for (size_t i = 0; i < table->entry_count; i++) {
		const struct sym_entry *const entry = &table->entries[i];

		if (entry->is_last_resort ? text_find(sym_entry_name(entry), "plt") != nullptr :
					    entry->is_code && has_size(table, entry))
			range_list_add(
				&list, (struct ranked_range){ entry->start, entry->end, 0, 0 });
	}
	range_map_build(&frames->named, &list);
}

static struct text
name_of(const struct frames *frames, uint64_t start)
{
	const uint64_t offset = start - frames->table->facts.link_base;
	const size_t digits = 16 - (size_t)__builtin_clzg(offset | 1) / 4;
	const size_t length = frames->file_name.length + strlen("+0x") + digits;
	char *const name = arena_allocate(&frames->table->arena, length + 1);
	char *at = stpcpy(mempcpy(name, frames->file_name.bytes, frames->file_name.length), "+0x");

	for (size_t i = digits; i-- > 0;)
		*at++ = "0123456789abcdef"[offset >> 4 * i & 15];
	return (struct text){ name, length };
}

static void
add_record(const struct frames *frames, struct elf_bytes *record, unsigned encoding)
{
	struct sym_table *const table = frames->table;
	const uint64_t here = frames->address + (uint64_t)(record->at - frames->section.at);
	const unsigned base = encoding & 0xf0;
	const uint64_t pointer = read_encoded(frames, record, encoding) +
		(base == DW_EH_PE_pcrel ? here : 0);
	const uint64_t start = (frames->pointer_size == 4 ? (uint32_t)pointer : pointer) &
		~(uint64_t)table->facts.has_thumb;
	const uint64_t size = read_encoded(frames, record, encoding);

	if (record->has_failed || (base != DW_EH_PE_pcrel && base != DW_EH_PE_absptr) ||
		size == 0 || !sym_holds_code(table, start) ||
		!sym_holds_code(table, start + size - 1) ||
		range_map_find(&frames->named, start) != RANGE_MAP_NONE)
		return;

	struct sym_entry *const entry = sym_add(
		table, start, sym_end_of(start, size), SYM_ELF_CODE, name_of(frames, start));

	entry->is_code = entry->is_function = entry->is_last_resort = true;
}

void
elf_add_frames(struct sym_table *table, const struct elf_file *file)
{
	GElf_Shdr header = {};
	struct frames frames = {
		.table = table,
		.section = elf_file_bytes(
			file, elf_file_section_named(file, ".eh_frame", &header), &header),
		.pointer_size = gelf_getclass(file->elf) == ELFCLASS32 ? 4 : 8,
		.file_name = elf_plain_name(table->path),
	};
	uint64_t common_offset = UINT64_MAX;
	unsigned encoding = DW_EH_PE_omit;

	if (frames.section.has_failed)
		return;
	frames.address = header.sh_addr;
	map_named_code(&frames);
	for (struct elf_bytes rest = frames.section; bytes_left(&rest) > 0;) {
		uint8_t unused;
		struct elf_bytes record = bytes_record(&rest, &unused);
		const uint64_t here = (uint64_t)(record.at - frames.section.at);
		const uint64_t back = bytes_number(&record, 4); /* 0 in a common entry */

		if (back == 0)
			continue;
		if (here - back != common_offset)
			encoding = read_encoding(&frames, common_offset = here - back);
		add_record(&frames, &record, encoding);
	}
	range_map_free(&frames.named);
}
