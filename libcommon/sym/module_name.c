#include "sym/module_name.h"

#include <ctype.h>

struct module_name {
	struct text stem;
	const char *kind; /* its extension, or NULL */
};

/* Take off the first of these endings that the name has, and return it. */
static const char *
take_ending(struct text *name, const char *const endings[])
{
	for (; *endings != nullptr; endings++) {
		const struct text ending = text_of(*endings);

		if (name->length > ending.length &&
			text_equal_in_any_case(
				text_after(*name, name->length - ending.length), ending)) {
			name->length -= ending.length;
			return *endings;
		}
	}
	return nullptr;
}

static struct module_name
parse(struct text path)
{
	static const char *const of_symbols[] = { ".zst", ".gz", ".map", ".sym", ".pdb", ".debug",
		nullptr };
	static const char *const of_programs[] = { ".exe", ".dll", ".sys", ".so", ".dylib", ".elf",
		".ko", nullptr };
	struct text name = path_base(path);
	const char *const version = text_find(name, ".so.");

	if (version != nullptr)
		name.length = (size_t)(version - name.bytes) + strlen(".so");
	while (take_ending(&name, of_symbols) != nullptr)
		continue;

	const char *const kind = take_ending(&name, of_programs);

	return (struct module_name){ name, kind };
}

/* WinDbg and Linux spell a module's dashes as underscores. */
static int
fold(char byte)
{
	return byte == '-' ? '_' : tolower((unsigned char)byte);
}

bool
sym_same_module(struct text a, struct text b)
{
	const struct module_name one = parse(a);
	const struct module_name other = parse(b);

	if (one.stem.length != other.stem.length ||
		(one.kind != nullptr && other.kind != nullptr && one.kind != other.kind))
		return false;
	for (size_t i = 0; i < one.stem.length; i++)
		if (fold(one.stem.bytes[i]) != fold(other.stem.bytes[i]))
			return false;
	return true;
}
