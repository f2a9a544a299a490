#include "sym/formats/sections.h"

#include <ctype.h>

/* The length of the first of the prefixes that a name has, or 0. */
static size_t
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
	static const char *const never[] = { ".debug", ".zdebug", ".comment", ".stab", ".symtab",
		".strtab", ".shstrtab", ".ARM.attributes", ".riscv.attributes", ".gnu.attributes",
		".gnu.build", ".mdebug", ".xt.", ".xtensa.info", "/DISCARD/", ".tbss", nullptr };
	static const char *const not_at_0[] = { ".note", ".line", ".pdr", ".rel", ".gnu_",
		".gdb_index", ".llvm", ".GCC.", ".stack_sizes", ".BTF", ".ctf", ".defmt", nullptr };

	return match_prefix(name, never) == 0 &&
		(address != 0 || match_prefix(name, not_at_0) == 0);
}

void
sections_begin(struct output_sections *sections, struct sym_table *table, struct text name,
	struct range range)
{
	sections->is_loaded = is_loaded(name, range.from);
	sections->has_name_table |= text_is(name, ".shstrtab");
	if (sections->is_loaded && range.from < range.to && !sections->has_link_base) {
		table->facts.link_base = page_of(range.from);
		sections->has_link_base = true;
	}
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
	return holds_literals(name) ? text_of("") : name;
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
