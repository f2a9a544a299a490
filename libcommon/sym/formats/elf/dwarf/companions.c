#include "sym/formats/elf/dwarf/companions.h"

#include <dwarf.h>

#include "sym/formats/elf/search.h"

struct companion {
	struct elf_companion found;
	struct dwarf_file dwarf;
	bool is_open;
	struct companion *older;
};

/* What a split file must hold. */
struct wanted_unit {
	struct companion *companion;
	const struct dwarf_unit *skeleton;
	struct dwarf_unit *unit; /* to be filled in */
};

static struct companion *
add_companion(struct dwarf_companions *companions)
{
	struct companion *const companion = allocate(1, sizeof(*companion));

	companion->older = companions->newest;
	return companions->newest = companion;
}

static void
open_dwarf(struct companion *companion, struct sym_table *table, bool is_split)
{
	dwarf_file_open(&companion->dwarf, table, &companion->found.elf, is_split);
	companion->is_open = true;
}

static void
close_dwarf(struct companion *companion)
{
	if (companion->is_open)
		dwarf_file_close(&companion->dwarf);
	companion->is_open = false;
}

void
dwarf_companions_close(struct dwarf_companions *companions)
{
	for (struct companion *next = companions->newest, *older; next != nullptr; next = older) {
		older = next->older;
		close_dwarf(next);
		elf_companion_close(&next->found);
		free(next);
	}
}

/* The path and id in GNU's section, or in that of DWARF 5. A shared file has only the id there. */
static struct text
read_link(const struct elf_file *elf, struct text *id)
{
	GElf_Shdr header;
	Elf_Scn *const gnu = elf_file_section_named(elf, ".gnu_debugaltlink", &header);
	struct elf_bytes bytes = elf_file_bytes(elf,
		gnu != nullptr ? gnu : elf_file_section_named(elf, ".debug_sup", &header), &header);

	(void)bytes_take(&bytes, gnu != nullptr ? 0 : 3); /* the version, and a flag */

	const struct text path = bytes_string(&bytes);

	*id = bytes_take(&bytes, gnu != nullptr ? bytes_left(&bytes) : bytes_uleb128(&bytes));
	return path;
}

static bool
has_id(const struct elf_companion *found, void *argument)
{
	const struct text *const wanted = argument;
	struct text id;

	return text_equal(elf_file_build_id(&found->elf), *wanted) ||
		(read_link(&found->elf, &id).length == 0 && text_equal(id, *wanted));
}

void
dwarf_open_shared(struct dwarf_companions *companions, struct dwarf_file *file)
{
	struct text id;
	const struct text path = read_link(file->elf, &id);

	if (path.length == 0)
		return;

	struct companion *const companion = add_companion(companions);
	struct elf_search search = { file->table, file->elf->path, &companion->found, has_id, &id };

	if (elf_search_link(&search, path.bytes) || elf_search_build_id(&search, id) ||
		elf_search_debug_tree(&search, path.bytes) ||
		elf_search_link(&search, path_base(path).bytes)) {
		open_dwarf(companion, file->table, false);
		file->shared = &companion->dwarf;
	} else {
		report_add(file->table->report, STATUS_OK,
			"%s: without its shared debug file %s, some names are unknown",
			file->elf->path, path.bytes);
	}
}

/* Where a unit's parts start in the sections of a package. In a .dwo file they all start at 0. */
struct parts {
	uint64_t abbreviations, str_offsets, rnglists;
};

static bool
read_split_unit(const struct wanted_unit *wanted, struct elf_bytes *rest, struct parts parts)
{
	struct dwarf_unit *const unit = wanted->unit;
	struct dwarf_entry root;

	if (!dwarf_read_unit(&wanted->companion->dwarf, rest, unit) ||
		unit->type == DW_UT_split_type)
		return false;

	const uint64_t length_size = unit->sizes.offset == 8 ? 12 : 4;

	unit->skeleton = wanted->skeleton;
	unit->abbreviations_offset += parts.abbreviations;
	unit->str_offsets_base = parts.str_offsets +
		(unit->sizes.version >= 5 ? length_size + 4 : 0);
	unit->rnglists_offset = parts.rnglists;
	unit->rnglists_base = parts.rnglists + length_size + 8;
	return !dwarf_read_root(unit, &root).has_failed && unit->id == wanted->skeleton->id;
}

/* The index is a hash table of ids, and a row of offsets for each: section 7.3.5.3. */
static bool
find_in_package(const struct wanted_unit *wanted)
{
	struct dwarf_file *const file = &wanted->companion->dwarf;
	struct elf_bytes index = dwarf_bytes(file, DWARF_CU_INDEX, 0);
	const bool is_gnu = bytes_number(&index, 4) == 2;
	const uint64_t columns = bytes_number(&index, 4);
	const uint64_t rows = bytes_number(&index, 4);
	const uint64_t slots = bytes_number(&index, 4);
	const uint64_t id = wanted->skeleton->id;
	uint64_t row = 0;

	(void)bytes_take(&index, 12 * slots);
	for (uint64_t i = 0; i < slots && !index.has_failed; i++) {
		const uint64_t slot = (id + i * (id >> 32 | 1)) & (slots - 1);
		const uint64_t held = dwarf_table_item(
			file, DWARF_CU_INDEX, 16 + 8 * slots + 4 * slot, 4);

		if (held == 0 || dwarf_table_item(file, DWARF_CU_INDEX, 16 + 8 * slot, 8) == id) {
			row = held;
			break;
		}
	}
	if (row == 0 || row > rows || columns > DW_SECT_RNGLISTS)
		return false;

	struct elf_bytes kinds = index;
	uint64_t starts[DW_SECT_RNGLISTS + 1] = {};

	(void)bytes_take(&index, 4 * columns * row);
	for (uint64_t i = 0; i < columns; i++) {
		const uint64_t kind = bytes_number(&kinds, 4);

		starts[kind < countof(starts) ? kind : 0] = bytes_number(&index, 4);
	}

	struct elf_bytes rest = dwarf_bytes(file, DWARF_INFO, starts[DW_SECT_INFO]);

	return !index.has_failed &&
		read_split_unit(wanted, &rest,
			(struct parts){ starts[DW_SECT_ABBREV], starts[DW_SECT_STR_OFFSETS],
				is_gnu ? 0 : starts[DW_SECT_RNGLISTS] });
}

static bool
holds_unit(const struct elf_companion *, void *argument)
{
	const struct wanted_unit *const wanted = argument;

	open_dwarf(wanted->companion, wanted->skeleton->file->table, true);
	for (struct elf_bytes rest = dwarf_bytes(&wanted->companion->dwarf, DWARF_INFO, 0);
		bytes_left(&rest) > 0;)
		if (read_split_unit(wanted, &rest, (struct parts){}))
			return true;
	close_dwarf(wanted->companion);
	return false;
}

/* It has no id of its own, but each of its units has. */
static bool
is_package(const struct elf_companion *found, void *)
{
	return dwarf_find_section(&found->elf, DWARF_CU_INDEX, true) != nullptr;
}

/* It is named after the program, or after its debug file. */
static struct companion *
open_package(struct dwarf_companions *companions, const struct dwarf_file *file)
{
	struct companion *const package = add_companion(companions);
	const char *const owners[] = { file->table->path, file->elf->path };

	for (size_t i = 0; i < countof(owners) * countof(owners); i++) {
		const struct elf_search search = { file->table, owners[i / countof(owners)],
			&package->found, is_package, nullptr };

		if (elf_search_suffix(&search, owners[i % countof(owners)], ".dwp")) {
			open_dwarf(package, file->table, true);
			return package;
		}
	}
	return nullptr;
}

struct dwarf_unit *
dwarf_open_split(struct dwarf_companions *companions, const struct dwarf_unit *skeleton,
	const struct dwarf_entry *root)
{
	struct sym_table *const table = skeleton->file->table;

	if (!companions->has_sought_package)
		companions->package = open_package(companions, skeleton->file);
	companions->has_sought_package = true;

	struct wanted_unit wanted = { companions->package, skeleton,
		arena_allocate(&table->arena, sizeof(struct dwarf_unit)) };

	if (wanted.companion != nullptr && find_in_package(&wanted))
		return wanted.unit;

	const struct text name = dwarf_string(skeleton, root->values[AT_DWO_NAME]);
	const struct text directory = dwarf_has(root, AT_COMP_DIR) && !text_starts(name, "/") ?
		dwarf_string(skeleton, root->values[AT_COMP_DIR]) :
		(struct text){};

	if (name.length == 0)
		return nullptr;
	wanted.companion = add_companion(companions);

	const struct elf_search search = { table, table->path, &wanted.companion->found, holds_unit,
		&wanted };
	AUTO_FREE char *const path = directory.length > 0 ?
		format_string("%s/%s", directory.bytes, name.bytes) :
		format_string("%s", name.bytes);

	if (elf_search_link(&search, path) || elf_search_link(&search, name.bytes) ||
		elf_search_link(&search, path_base(name).bytes) || elf_search_here(&search, path))
		return wanted.unit;

	AUTO_FREE char *const why = format_string("%s is missing, and in no .dwp file", path);

	dwarf_complain(skeleton->file, why);
	return nullptr;
}
