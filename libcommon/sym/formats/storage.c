#include "sym/formats/storage.h"

#include "sym/formats/sections.h"

enum storage
storage_of(struct text name)
{
	static const char *const zeros[] = { ".bss", ".sbss", ".lbss", ".tbss", ".dynbss",
		".dynsbss", "COMMON", "LARGE_COMMON", ".common", ".scommon", ".tcommon", ".noinit",
		".heap", ".stack", ".relro_padding", ".copyrel", "** common", "__libc_freeres_ptrs",
		"heap", "stack", nullptr };
	static const char *const variables[] = { ".data", ".sdata", ".ldata", ".tdata", ".tls",
		".got", ".igot", ".dynamic", ".init_array", ".fini_array", ".preinit_array",
		".ctors", ".dtors", ".jcr", ".tm_clone_table", ".toc", ".idata", nullptr };
	static const char *const constants[] = { ".rodata", ".srodata", ".lrodata", ".rdata",
		".eh_frame", ".sframe", ".gcc_except_table", ".note", ".ARM.ex", ".rel", ".dyn",
		".gnu.hash", ".gnu.version", ".hash", ".interp", ".pdata", ".xdata", ".rsrc",
		nullptr };

	if (match_prefix(name, zeros) > 0 || text_ends(name, ".bss"))
		return STORAGE_ZEROS;
	if (match_prefix(name, variables) > 0)
		return STORAGE_VARIABLE;
	return section_is_code(name) || match_prefix(name, constants) > 0 ? STORAGE_CONSTANT :
									    STORAGE_UNKNOWN;
}

void
storage_apply(struct sym_section *section, enum storage storage)
{
	section->in_flash = storage != STORAGE_ZEROS;
	section->in_ram = storage >= STORAGE_VARIABLE;
	if (!section->in_flash)
		section->load_address = NUMBER_NONE;
}

/* A single input that has contents makes the whole section stored. */
static enum storage
storage_of_inputs(const struct sym_image *image, const struct sym_section *section)
{
	enum storage storage = STORAGE_UNKNOWN;
	size_t zeros = 0;

	for (size_t i = 0; i < section->input_count; i++) {
		const enum storage own = storage_of(
			image->inputs.at[section->first_input + i].name);

		zeros += own == STORAGE_ZEROS;
		if (own != STORAGE_ZEROS && own > storage)
			storage = own;
	}
	return zeros == section->input_count ? STORAGE_ZEROS : storage;
}

/* After a section that is not loaded, GNU ld gives the next one the same load address. */
static bool
takes_no_load_space(const struct sym_image *image, size_t index)
{
	const struct sym_section *const section = &image->sections.at[index];

	return index + 1 < image->sections.count && section->load_address != section->range.from &&
		section[1].load_address == section->load_address;
}

void
storage_infer(struct sym_image *image)
{
	enum storage storage = STORAGE_CONSTANT;
	uint64_t last_end = 0;

	for (size_t i = 0; i < image->sections.count; i++) {
		struct sym_section *const section = &image->sections.at[i];
		const enum storage before = storage;

		storage = takes_no_load_space(image, i) ? STORAGE_ZEROS : storage_of(section->name);
		if (storage == STORAGE_UNKNOWN)
			storage = storage_of_inputs(image, section);
		/* Sections of one kind stand together. */
		if (storage == STORAGE_UNKNOWN)
			storage = before >= STORAGE_VARIABLE &&
					page_of(section->range.from - last_end) == 0 ?
				STORAGE_VARIABLE :
				STORAGE_CONSTANT;
		storage_apply(section, storage);
		last_end = section->range.to;
	}
	sym_mark_copied_sections(image);
}

void
storage_copy(const struct sym_image *map, const struct sym_image *file)
{
	size_t next = 0;

	for (size_t i = 0; i < map->sections.count; i++) {
		struct sym_section *const section = &map->sections.at[i];

		/* Both mostly list them in the same order. */
		for (size_t tried = 0; tried < file->sections.count; tried++) {
			const struct sym_section twin =
				file->sections.at[next++ % file->sections.count];

			if (twin.range.from != section->range.from ||
				twin.range.to != section->range.to ||
				!text_equal(twin.name, section->name))
				continue;
			section->load_address = twin.load_address;
			section->bytes = twin.bytes;
			section->alignment = twin.alignment;
			section->in_flash = twin.in_flash;
			section->in_ram = twin.in_ram;
			break;
		}
	}
}

/* Attributes after a ! are those that a region must not have. */
static bool
is_read_only(const struct memory_region *region)
{
	struct text rest = region->attributes;
	struct text wanted;

	(void)text_split(&rest, '!', &wanted);
	return wanted.length > 0 && !text_has(wanted, 'w');
}

void
storage_place(struct sym_image *image, const struct memory_region regions[], size_t count)
{
	for (size_t i = 0; i < image->sections.count; i++) {
		struct sym_section *const section = &image->sections.at[i];
		size_t index = 0;

		while (index < count && !range_holds(regions[index].range, section->range.from))
			index++;
		if (index == count)
			continue;
		section->region = regions[index].name;
		/* Such as .init_array, which is marked writable even where it stays in flash. */
		if (is_read_only(&regions[index]) && section->load_address == section->range.from &&
			text_ends(section->name, "_array"))
			section->in_ram = false;
	}
}
