#include "sym/formats/elf/dwarf/variables.h"

#include <dwarf.h>

#include "base/sort.h"
#include "sym/formats/elf/dwarf/lines.h"

/* Returns 0, where the linker also puts discarded variables, unless it is just an address. */
static uint64_t
address_of(const struct dwarf_unit *unit, struct dwarf_value location)
{
	struct elf_bytes bytes = unit->entries;
	uint64_t address = 0;

	if (location.form != DW_FORM_exprloc && location.form != DW_FORM_block1)
		return 0;
	bytes.at = location.string;

	const uint64_t length = location.form == DW_FORM_block1 ? bytes_byte(&bytes) :
								  bytes_uleb128(&bytes);
	const char *const start = bytes.at;
	const uint8_t operation = bytes_byte(&bytes);

	if (operation == DW_OP_addr)
		address = bytes_number(&bytes, unit->sizes.address);
	else if (operation == DW_OP_addrx)
		address = dwarf_table_item(unit->file, DWARF_ADDR,
			unit->addr_base + bytes_uleb128(&bytes) * unit->sizes.address,
			unit->sizes.address);
	return (uint64_t)(bytes.at - start) == length ? address : 0;
}

/* A definition leaves out its file if that is its declaration's. */
static uint32_t
file_of(const struct dwarf_unit *unit, struct dwarf_lines *lines, struct dwarf_entry entry)
{
	if (!dwarf_has(&entry, AT_DECL_FILE) && !dwarf_read_local_origin(unit, &entry))
		return 0;
	return dwarf_file_id(lines, dwarf_number(&entry, AT_DECL_FILE, UINT64_MAX));
}

static void
add_unit(struct sym_image *image, struct dwarf_unit *unit)
{
	struct dwarf_entry entry;
	struct dwarf_lines lines;
	struct dwarf_walk walk = { .rest = dwarf_read_root(unit, &entry), .wants_variables = true };
	const bool has_files = dwarf_lines_open(&lines, unit, &entry);

	while (has_files && dwarf_next_code(unit, &walk, &entry)) {
		const uint64_t address = address_of(unit, entry.values[AT_LOCATION]);

		if (address > 1)
			vec_push(&image->variables,
				(struct sym_variable){ address, file_of(unit, &lines, entry) });
	}
	dwarf_lines_close(&lines);
}

void
dwarf_add_variables(struct dwarf_file *file)
{
	struct sym_image *const image = &file->table->image;

	for (size_t i = 0; i < file->units.count; i++)
		if (file->units.at[i].type == DW_UT_compile)
			add_unit(image, &file->units.at[i]);
	if (image->variables.count > 0)
		sort_items(
			image->variables.at, image->variables.count, sizeof(*image->variables.at));
}
