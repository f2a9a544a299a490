#include "sym/formats/sections.h"

#include <ctype.h>

#include "sym/formats/storage.h"

size_t
match_prefix(struct text name, const char *const prefixes[])
{
	for (; *prefixes != nullptr; prefixes++)
		if (text_starts(name, *prefixes))
			return strlen(*prefixes);
	return 0;
}

/* Sections that are not loaded all start at 0, where they would collide with real code. */
static bool
is_loaded(struct text name, uint64_t address)
{
	/* .tbss is loaded, but takes no room: it overlaps what follows it. */
	static const char *const never[] = { ".debug", ".zdebug", ".comment", ".stab", "SHDR",
		".symtab", ".strtab", ".shstrtab", ".ARM.attributes", ".riscv.attributes",
		".gnu.attributes", ".gnu.build", ".mdebug", ".xt.", ".xtensa.info", "/DISCARD/",
		".tbss", nullptr };
	static const char *const not_at_0[] = { ".note", ".line", ".pdr", ".rel", ".gnu_",
		".gdb_index", ".llvm", ".GCC.", ".stack_sizes", ".BTF", ".ctf", ".defmt", nullptr };

	return match_prefix(name, never) == 0 &&
		(address != 0 || match_prefix(name, not_at_0) == 0);
}

void
sections_begin(struct output_sections *sections, struct sym_table *table, struct text name,
	struct range range, uint64_t load_address)
{
	const enum storage storage = storage_of(name);
	const bool is_tbss = text_starts(name, ".tbss");

	/* Whatever else stands at 0 after the variables is a note of some tool. */
	sections->is_loaded = is_loaded(name, range.from) &&
		!(sections->has_zeros && storage == STORAGE_UNKNOWN && range.from == 0 &&
			load_address == 0);
	sections->has_zeros |= storage == STORAGE_ZEROS;
	sections->has_name_table |= text_is(name, ".shstrtab");
	if (sections->is_loaded && range.from < range.to && !sections->has_link_base) {
		table->facts.link_base = page_of(range.from);
		sections->has_link_base = true;
	}
	/* mold lists the file's headers as if they were sections. */
	sections->is_in_image = (sections->is_loaded || is_tbss) && range.from < range.to &&
		!text_is(name, "EHDR") && !text_is(name, "PHDR");
	if (sections->is_in_image)
		sym_add_section(table,
			(struct sym_section){ .range = range,
				.load_address = load_address,
				.name = name,
				.is_apart = is_tbss });
}

struct sym_input
section_input(struct range range, struct text name, struct text file)
{
	const bool is_internal = text_is(file, "<internal>");
	struct sym_input input = { .range = range, .name = name, .owner = section_owner(name) };

	sym_input_set_file(
		&input, is_internal || text_is(file, "linker stubs") ? text_of("") : file);
	/* LLD merges the literals of all objects into a section of its own. */
	if (section_holds_literals(name) || (is_internal && text_starts(name, ".rodata")))
		input.content = SYM_LITERALS;
	return input;
}

void
sections_add_input(const struct output_sections *sections, struct sym_table *table,
	struct range range, struct text name, struct text file)
{
	if (sections->is_in_image && (table->options.flags & SYM_IMAGE))
		sym_add_input(table, section_input(range, name, file));
}

bool
split_input_name(struct text text, struct text *file, struct text *name)
{
	const char *const split = text_find(text, ":(");

	if (split == nullptr)
		return false;
	*file = (struct text){ text.bytes, (size_t)(split - text.bytes) };
	*name = text_after(text, file->length + 2);
	name->length -= text_ends(*name, ")");
	return true;
}

bool
section_is_code(struct text name)
{
	static const char *const code[] = { ".text", ".plt", ".iplt", ".RamFunc", ".ramfunc",
		nullptr };

	return match_prefix(name, code) > 0 || text_is(name, ".init") || text_is(name, ".fini");
}

static struct text
without_final_digits(struct text text)
{
	while (text.length > 0 && isdigit((unsigned char)text.bytes[text.length - 1]))
		text.length--;
	return text;
}

/* Sections of merged strings and constants end in "str1.1" or "cst8". */
static bool
holds_literals(struct text name)
{
	struct text stem = without_final_digits(name);

	if (stem.length == name.length)
		return false;
	if (text_ends(stem, ".")) {
		stem.length--;
		return text_ends(without_final_digits(stem), "str") &&
			without_final_digits(stem).length < stem.length;
	}
	return text_is(stem, "cst") || text_ends(stem, ".cst");
}

bool
section_holds_literals(struct text name)
{
	static const char *const names[] = { ".conststring", ".rodata..L.str", ".rodata..L__func__",
		"__cstring", "__literal", "** merge ", nullptr };

	return holds_literals(name) || match_prefix(name, names) > 0 ||
		text_ends(name, ".string") || text_is(name, ".rodata.str") ||
		text_is(name, ".rodata.cst") || text_find(name, ".str1.") != nullptr;
}

struct text
section_owner(struct text name)
{
	static const char *const kinds[] = { ".text", ".data", ".bss", ".rodata", ".sdata", ".sbss",
		nullptr };
	static const char *const qualifiers[] = { "startup", "unlikely", "hot", "exit",
		"rel.ro.local", "rel.ro", "rel.local", "rel", nullptr };
	const size_t kind = match_prefix(name, kinds);

	/* MinGW has "$" for the second dot. */
	if (kind == 0 || kind == name.length ||
		(name.bytes[kind] != '.' && name.bytes[kind] != '$'))
		return text_of("");
	name = text_after(name, kind + 1);

	const size_t qualifier = match_prefix(name, qualifiers);

	if (qualifier == name.length)
		return text_of("");
	if (qualifier > 0 && (name.bytes[qualifier] == '.' || name.bytes[qualifier] == '$'))
		name = text_after(name, qualifier + 1);
	return holds_literals(name) || text_starts(name, "str1.") ? text_of("") : name;
}

bool
is_assignment(struct text text)
{
	const char *const end = text.bytes + text.length;

	/* Its operator stands between spaces, which that of "operator+=(int)" does not. */
	for (const char *at = text.bytes; (at = memchr(at, '=', (size_t)(end - at))) != nullptr;
		at++) {
		const char *start = at;

		while (start > text.bytes && text_has(text_of("+-*/<>&|"), start[-1]))
			start--;
		if (start > text.bytes && start[-1] == ' ' && at + 1 < end && at[1] == ' ')
			return true;
	}
	return text_starts(text, "ASSERT (");
}
