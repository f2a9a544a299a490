#include "sym/formats/elf/dwarf/unit.h"

#include <dwarf.h>

#include "base/sort.h"

constexpr int VARIABLE_SIZE = -1;
constexpr int REFERENCES_LIMIT = 16;

struct specification {
	uint64_t constant;
	uint16_t form;
	uint8_t attribute;
	int8_t size; /* of its value */
};

struct abbreviation {
	uint64_t code;
	uint32_t first, count; /* of its specifications */
	int size;              /* of all its values */
	uint16_t tag;
	bool has_children;
	bool is_variable; /* with a location */
	bool is_code;     /* an inlined call, or a function that has addresses */
};

/* A table is read only as far as it is used, which for most units is their first entry. */
struct abbreviations {
	struct elf_bytes rest;
	struct dwarf_sizes sizes;
	VEC(struct abbreviation) list;
	VEC(struct specification) specifications;
};

static enum dwarf_attribute
attribute_of(uint64_t name)
{
	switch (name) {
	case DW_AT_name:
		return AT_NAME;
	case DW_AT_linkage_name:
	case DW_AT_MIPS_linkage_name:
		return AT_LINKAGE_NAME;
	case DW_AT_abstract_origin:
	case DW_AT_specification:
		return AT_ORIGIN;
	case DW_AT_low_pc:
		return AT_LOW_PC;
	case DW_AT_high_pc:
		return AT_HIGH_PC;
	case DW_AT_ranges:
		return AT_RANGES;
	case DW_AT_call_file:
		return AT_CALL_FILE;
	case DW_AT_call_line:
		return AT_CALL_LINE;
	case DW_AT_decl_file:
		return AT_DECL_FILE;
	case DW_AT_location:
		return AT_LOCATION;
	case DW_AT_stmt_list:
		return AT_STMT_LIST;
	case DW_AT_comp_dir:
		return AT_COMP_DIR;
	case DW_AT_str_offsets_base:
		return AT_STR_OFFSETS_BASE;
	case DW_AT_addr_base:
	case DW_AT_GNU_addr_base:
		return AT_ADDR_BASE;
	case DW_AT_rnglists_base:
		return AT_RNGLISTS_BASE;
	case DW_AT_GNU_ranges_base:
		return AT_SPLIT_RANGES_BASE;
	case DW_AT_dwo_name:
	case DW_AT_GNU_dwo_name:
		return AT_DWO_NAME;
	case DW_AT_GNU_dwo_id:
		return AT_DWO_ID;
	default:
		return AT_OTHER;
	}
}

static int
size_of_form(uint64_t form, struct dwarf_sizes sizes)
{
	switch (form) {
	case DW_FORM_flag_present:
	case DW_FORM_implicit_const:
		return 0;
	case DW_FORM_data1:
	case DW_FORM_flag:
	case DW_FORM_ref1:
	case DW_FORM_strx1:
	case DW_FORM_addrx1:
		return 1;
	case DW_FORM_data2:
	case DW_FORM_ref2:
	case DW_FORM_strx2:
	case DW_FORM_addrx2:
		return 2;
	case DW_FORM_strx3:
	case DW_FORM_addrx3:
		return 3;
	case DW_FORM_data4:
	case DW_FORM_ref4:
	case DW_FORM_ref_sup4:
	case DW_FORM_strx4:
	case DW_FORM_addrx4:
		return 4;
	case DW_FORM_data8:
	case DW_FORM_ref8:
	case DW_FORM_ref_sig8:
	case DW_FORM_ref_sup8:
		return 8;
	case DW_FORM_data16:
		return 16;
	case DW_FORM_addr:
		return sizes.address;
	case DW_FORM_ref_addr:
		return sizes.version == 2 ? sizes.address : sizes.offset;
	case DW_FORM_strp:
	case DW_FORM_line_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_sec_offset:
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_GNU_strp_alt:
		return sizes.offset;
	default:
		return VARIABLE_SIZE;
	}
}

static ALWAYS_INLINE struct dwarf_value
read_variable(struct elf_bytes *bytes, unsigned form)
{
	struct dwarf_value value = { .form = form };

	switch (form) {
	case DW_FORM_sdata:
		value.number = bytes_leb128(bytes, true);
		break;
	case DW_FORM_udata:
	case DW_FORM_ref_udata:
	case DW_FORM_strx:
	case DW_FORM_addrx:
	case DW_FORM_loclistx:
	case DW_FORM_rnglistx:
	case DW_FORM_GNU_addr_index:
	case DW_FORM_GNU_str_index:
		value.number = bytes_uleb128(bytes);
		break;
	case DW_FORM_string:
		value.string = bytes_string(bytes).bytes;
		break;
	case DW_FORM_block:
	case DW_FORM_exprloc:
		value.string = bytes->at;
		(void)bytes_take(bytes, bytes_uleb128(bytes));
		break;
	case DW_FORM_block1:
		value.string = bytes->at;
		(void)bytes_take(bytes, bytes_byte(bytes));
		break;
	case DW_FORM_block2:
	case DW_FORM_block4:
		(void)bytes_take(bytes, bytes_number(bytes, form == DW_FORM_block2 ? 2 : 4));
		break;
	default:
		bytes_fail(bytes);
	}
	return value;
}

struct dwarf_value
dwarf_read_value(struct elf_bytes *bytes, unsigned form, struct dwarf_sizes sizes)
{
	if (form == DW_FORM_indirect)
		form = (unsigned)bytes_uleb128(bytes);

	const int size = size_of_form(form, sizes);

	return size == VARIABLE_SIZE ?
		read_variable(bytes, form) :
		(struct dwarf_value){ .number = bytes_number(bytes, (uint64_t)size), .form = form };
}

static bool
read_abbreviation(struct abbreviations *table)
{
	struct elf_bytes *const bytes = &table->rest;
	struct abbreviation item = { .code = bytes_uleb128(bytes),
		.first = (uint32_t)table->specifications.count };

	if (item.code == 0) {
		bytes_fail(bytes);
		return false;
	}
	item.tag = (uint16_t)bytes_uleb128(bytes);
	item.has_children = bytes_byte(bytes);
	item.is_code = item.tag == DW_TAG_inlined_subroutine;
	for (;; item.count++) {
		const uint64_t name = bytes_uleb128(bytes);
		const uint16_t form = (uint16_t)bytes_uleb128(bytes);
		const int size = size_of_form(form, table->sizes);

		if (form == 0)
			break;
		vec_push(&table->specifications,
			(struct specification){
				form == DW_FORM_implicit_const ? bytes_leb128(bytes, true) : 0,
				form, (uint8_t)attribute_of(name), (int8_t)size });
		item.size = size < 0 || item.size < 0 ? VARIABLE_SIZE : item.size + size;
		item.is_variable |= item.tag == DW_TAG_variable && name == DW_AT_location;
		item.is_code |= item.tag == DW_TAG_subprogram &&
			(name == DW_AT_low_pc || name == DW_AT_ranges);
	}
	/* A longer one could only be meant to waste time. */
	if (item.count > UINT8_MAX)
		bytes_fail(bytes);
	if (!bytes->has_failed)
		vec_push(&table->list, item);
	return !bytes->has_failed;
}

static const struct abbreviation *
search_abbreviations(struct abbreviations *table, uint64_t code)
{
	while (table->list.count < code && read_abbreviation(table))
		if (table->list.at[table->list.count - 1].code == code)
			return &table->list.at[table->list.count - 1];
	for (size_t i = 0; i < table->list.count || read_abbreviation(table); i++)
		if (table->list.at[i].code == code)
			return &table->list.at[i];
	return nullptr;
}

/* Compilers number them from 1. */
static ALWAYS_INLINE const struct abbreviation *
find_abbreviation(struct abbreviations *table, uint64_t code)
{
	if (likely(code - 1 < table->list.count && table->list.at[code - 1].code == code))
		return &table->list.at[code - 1];
	return search_abbreviations(table, code);
}

static struct abbreviations *
abbreviations_of(const struct dwarf_unit *unit)
{
	const uint64_t key[] = { unit->abbreviations_offset, unit->sizes.version,
		unit->sizes.offset, unit->sizes.address };
	struct abbreviations **const table = (struct abbreviations **)table_get(
		&unit->file->abbreviations, (struct text){ (const char *)key, sizeof(key) });

	if (*table == nullptr) {
		*table = allocate(1, sizeof(**table));
		(*table)->rest = dwarf_bytes(unit->file, DWARF_ABBREV, unit->abbreviations_offset);
		(*table)->sizes = unit->sizes;
	}
	return *table;
}

static ALWAYS_INLINE void
read_values(const struct abbreviations *table, const struct abbreviation *abbreviation,
	struct elf_bytes *bytes, struct dwarf_entry *entry)
{
	for (uint32_t i = 0; i < abbreviation->count; i++) {
		const struct specification *const item =
			&table->specifications.at[abbreviation->first + i];
		struct dwarf_value value = { .number = item->constant, .form = item->form };

		if (item->size >= 0 && (entry == nullptr || item->attribute == AT_OTHER)) {
			(void)bytes_take(bytes, (uint64_t)item->size);
			continue;
		}
		if (item->size > 0)
			value.number = bytes_number(bytes, (uint64_t)item->size);
		else if (unlikely(item->form == DW_FORM_indirect))
			value = dwarf_read_value(bytes, item->form, table->sizes);
		else if (item->size < 0)
			value = read_variable(bytes, item->form);
		if (entry != nullptr) {
			entry->values[item->attribute] = value;
			entry->present |= 1U << item->attribute;
		}
	}
}

static bool
read_entry(const struct dwarf_unit *unit, struct elf_bytes *bytes, struct dwarf_entry *entry)
{
	const struct abbreviation *const abbreviation = find_abbreviation(
		unit->abbreviations, bytes_uleb128(bytes));

	entry->present = entry->tag = 0;
	if (abbreviation == nullptr) {
		bytes_fail(bytes);
		return false;
	}
	entry->tag = abbreviation->tag;
	entry->has_children = abbreviation->has_children;
	read_values(unit->abbreviations, abbreviation, bytes, entry);
	return !bytes->has_failed;
}

bool
dwarf_next_code(const struct dwarf_unit *unit, struct dwarf_walk *walk, struct dwarf_entry *entry)
{
	struct abbreviations *const table = unit->abbreviations;
	struct elf_bytes bytes = walk->rest;
	int64_t depth = walk->next_depth;
	int64_t lowest_depth = depth;
	bool is_found = false;

	while (!is_found && bytes_left(&bytes) > 0) {
		const char *const start = bytes.at;
		const uint64_t code = bytes_uleb128(&bytes);

		if (code == 0) {
			lowest_depth -= depth-- == lowest_depth;
			continue;
		}

		const struct abbreviation *const abbreviation = find_abbreviation(table, code);

		if (unlikely(abbreviation == nullptr)) {
			bytes_fail(&bytes);
			break;
		}
		is_found = walk->wants_variables ? abbreviation->is_variable :
						   abbreviation->is_code;
		if (is_found) {
			entry->present = 0;
			entry->tag = abbreviation->tag;
			walk->depth = depth;
			walk->reference = unit->offset + (uint64_t)(start - unit->start);
			read_values(table, abbreviation, &bytes, entry);
		} else if (abbreviation->size >= 0) {
			(void)bytes_take(&bytes, (uint64_t)abbreviation->size);
		} else {
			read_values(table, abbreviation, &bytes, nullptr);
		}
		depth += abbreviation->has_children;
	}
	walk->rest = bytes;
	walk->next_depth = depth;
	walk->lowest_depth = lowest_depth;
	return is_found && !bytes.has_failed;
}

bool
dwarf_read_unit(struct dwarf_file *file, struct elf_bytes *rest, struct dwarf_unit *unit)
{
	if (rest->has_failed)
		return false;
	*unit = (struct dwarf_unit){
		.offset = (uint64_t)(rest->at - dwarf_content(file, DWARF_INFO).bytes),
		.start = rest->at,
		.file = file,
		.type = DW_UT_compile,
	};

	struct dwarf_sizes *const sizes = &unit->sizes;
	struct elf_bytes bytes = bytes_record(rest, &sizes->offset);

	sizes->version = (uint8_t)min_u64(bytes_number(&bytes, 2), UINT8_MAX);
	if (sizes->version >= 5) {
		unit->type = bytes_byte(&bytes);
		sizes->address = bytes_byte(&bytes);
	}
	unit->abbreviations_offset = bytes_number(&bytes, sizes->offset);
	if (sizes->version < 5)
		sizes->address = bytes_byte(&bytes);
	if (unit->type != DW_UT_compile && unit->type != DW_UT_partial)
		unit->id = bytes_number(&bytes, 8);
	if (unit->type == DW_UT_type || unit->type == DW_UT_split_type)
		(void)bytes_take(&bytes, sizes->offset);
	unit->entries = bytes;
	return !bytes.has_failed && sizes->version >= 2 && sizes->version <= 5 &&
		sizes->address >= 1 && sizes->address <= 8;
}

void
dwarf_list_units(struct dwarf_file *file)
{
	struct elf_bytes rest = dwarf_bytes(file, DWARF_INFO, 0);
	struct dwarf_unit unit;

	if (file->has_listed_units)
		return;
	file->has_listed_units = true;
	/* Some linkers pad the section with zeros. */
	while (bytes_left(&rest) >= 4 && !rest.has_failed)
		if (load_le32(rest.at) == 0)
			(void)bytes_take(&rest, 4);
		else if (dwarf_read_unit(file, &rest, &unit))
			vec_push(&file->units, unit);
		else
			dwarf_complain(file, "a unit is damaged, or of an unknown version");
}

void
dwarf_free_units(struct dwarf_file *file)
{
	const struct table *const tables = &file->abbreviations;

	for (uint32_t id = 0; (id = table_next(tables, id)) != 0;) {
		struct abbreviations *const table = *(struct abbreviations **)table_value(
			tables, id);

		free(table->list.at);
		free(table->specifications.at);
		free(table);
	}
	free(file->units.at);
}

struct elf_bytes
dwarf_read_root(struct dwarf_unit *unit, struct dwarf_entry *root)
{
	struct elf_bytes bytes = unit->entries;

	if (unit->abbreviations == nullptr)
		unit->abbreviations = abbreviations_of(unit);
	if (!read_entry(unit, &bytes, root))
		dwarf_complain(unit->file, "a unit is damaged");
	unit->id = dwarf_number(root, AT_DWO_ID, unit->id);
	unit->str_offsets_base = dwarf_number(root, AT_STR_OFFSETS_BASE, unit->str_offsets_base);
	unit->addr_base = dwarf_number(root, AT_ADDR_BASE, 0);
	unit->rnglists_base = dwarf_number(root, AT_RNGLISTS_BASE, unit->rnglists_base);
	unit->split_ranges_base = dwarf_number(root, AT_SPLIT_RANGES_BASE, 0);
	unit->low_pc = dwarf_has(root, AT_LOW_PC) ? root->values[AT_LOW_PC] :
						    (struct dwarf_value){ .form = DW_FORM_addr };
	return bytes;
}

static struct text
string_at(struct dwarf_file *file, enum dwarf_section_kind kind, uint64_t offset)
{
	if (file == nullptr)
		return (struct text){};

	struct elf_bytes bytes = dwarf_bytes(file, kind, offset);
	const struct text string = bytes_string(&bytes);

	if (bytes.has_failed)
		dwarf_complain(file, "a name lies outside its section");
	return string;
}

struct text
dwarf_string(const struct dwarf_unit *unit, struct dwarf_value value)
{
	switch (value.form) {
	case DW_FORM_string:
		return value.string != nullptr ? text_of(value.string) : (struct text){};
	case DW_FORM_strp:
		return string_at(unit->file, DWARF_STR, value.number);
	case DW_FORM_line_strp:
		return string_at(unit->file, DWARF_LINE_STR, value.number);
	case DW_FORM_strp_sup:
	case DW_FORM_GNU_strp_alt:
		return string_at(unit->file->shared, DWARF_STR, value.number);
	case DW_FORM_strx:
	case DW_FORM_strx1:
	case DW_FORM_strx2:
	case DW_FORM_strx3:
	case DW_FORM_strx4:
	case DW_FORM_GNU_str_index:
		return string_at(unit->file, DWARF_STR,
			dwarf_table_item(unit->file, DWARF_STR_OFFSETS,
				unit->str_offsets_base + value.number * unit->sizes.offset,
				unit->sizes.offset));
	default:
		return (struct text){};
	}
}

/* Turn a reference into an offset in a file's .debug_info. Returns NULL if it leads nowhere. */
static struct dwarf_file *
follow(const struct dwarf_unit *unit, struct dwarf_value value, uint64_t *offset)
{
	*offset = value.number;
	if (value.form >= DW_FORM_ref1 && value.form <= DW_FORM_ref_udata)
		*offset += unit->offset;
	else if (value.form == DW_FORM_GNU_ref_alt || value.form == DW_FORM_ref_sup4 ||
		value.form == DW_FORM_ref_sup8)
		return unit->file->shared;
	else if (value.form != DW_FORM_ref_addr)
		return nullptr;
	return unit->file;
}

static bool
holds(const struct dwarf_unit *unit, uint64_t offset)
{
	return offset - unit->offset < (uint64_t)(unit->entries.end - unit->start);
}

static const struct dwarf_unit *
unit_at(struct dwarf_file *file, uint64_t offset)
{
	dwarf_list_units(file);

	const size_t above = sorted_above(
		file->units.at, file->units.count, sizeof(*file->units.at), offset);
	struct dwarf_entry root;

	if (above == 0 || !holds(&file->units.at[above - 1], offset)) {
		dwarf_complain(file, "a reference leads outside its section");
		return nullptr;
	}
	if (file->units.at[above - 1].abbreviations == nullptr)
		(void)dwarf_read_root(&file->units.at[above - 1], &root);
	return &file->units.at[above - 1];
}

bool
dwarf_read_local_origin(const struct dwarf_unit *unit, struct dwarf_entry *entry)
{
	struct elf_bytes bytes = unit->entries;
	uint64_t offset;

	if (!dwarf_has(entry, AT_ORIGIN) ||
		follow(unit, entry->values[AT_ORIGIN], &offset) != unit->file ||
		!holds(unit, offset))
		return false;
	bytes.at = unit->start + (offset - unit->offset);
	return read_entry(unit, &bytes, entry);
}

struct text
dwarf_function_name(const struct dwarf_unit *unit, uint64_t offset)
{
	struct dwarf_file *file = unit->file;
	struct text name = {};
	struct dwarf_entry entry;

	for (int i = 0; file != nullptr && i < REFERENCES_LIMIT; i++) {
		if (file != unit->file || !holds(unit, offset))
			unit = unit_at(file, offset);
		if (unit == nullptr)
			break;

		struct elf_bytes bytes = unit->entries;

		bytes.at = unit->start + (offset - unit->offset);
		if (!read_entry(unit, &bytes, &entry)) {
			dwarf_complain(file, "a reference leads to no entry");
			break;
		}
		if (dwarf_has(&entry, AT_LINKAGE_NAME))
			return dwarf_string(unit, entry.values[AT_LINKAGE_NAME]);
		if (dwarf_has(&entry, AT_NAME) && name.bytes == nullptr)
			name = dwarf_string(unit, entry.values[AT_NAME]);
		file = dwarf_has(&entry, AT_ORIGIN) ?
			follow(unit, entry.values[AT_ORIGIN], &offset) :
			nullptr;
	}
	return name;
}
