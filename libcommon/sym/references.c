/* Look up the references of a crash log; see given_files.h. */
#include <inttypes.h>

#include "base/number.h"
#include "sym/given_state.h"
#include "sym/module_name.h"
#include "sym/zip_member.h"

static bool
has_build_id(const struct sym_given_file *file, struct text hex)
{
	const struct text id = sym_facts(file->table)->build_id;
	uint64_t byte;

	for (size_t i = 0; i < id.length && 2 * id.length == hex.length; i++)
		if (!parse_hex((struct text){ hex.bytes + 2 * i, 2 }, &byte) ||
			byte != (uint8_t)id.bytes[i])
			return false;
	return id.length > 0 && 2 * id.length == hex.length;
}

/* The given file with a build id, or else the only one with a name. */
static struct sym_given_file *
find_given(const struct sym_given_files *given, struct text name, struct text build_id)
{
	struct sym_given_file *found = nullptr;
	size_t namesakes = 0;

	for (struct sym_given_file *file = given->files.at;
		file < given->files.at + given->given_count; file++) {
		if (has_build_id(file, build_id))
			return file;
		if (sym_same_module(sym_facts(file->table)->module, text_after_last(name, '!'))) {
			found = file;
			namesakes++;
		}
	}
	return namesakes == 1 || build_id.length > 0 ? found : nullptr;
}

static struct sym_module *
open_module(const struct sym_given_files *given, struct text name, uint64_t archive_offset)
{
	struct sym_module *const module = sym_resolver_add(given->resolver);
	struct text member = name;
	struct text path;

	(void)text_split(&member, '!', &path);
	if (text_starts(path, "./"))
		path = text_after(path, strlen("./"));
	(void)sym_module_try(module, given->root, path);
	module->options.flags |= SYM_CODE_POINTERS;
	if (sym_module_open(module) && (member.bytes != nullptr || archive_offset > 0))
		sym_module_enter_zip(module, member, archive_offset);
	return module;
}

static struct sym_given_file *
find_named(struct sym_given_files *given, struct text name, uint64_t archive_offset)
{
	AUTO_FREE char *const key = format_string(
		"%.*s:%" PRIu64, TEXT_FORMAT(name), archive_offset);
	size_t *const number = table_get(&given->named, text_of(key));

	if (*number == 0) {
		struct sym_module *const module = open_module(given, name, archive_offset);

		vec_push(&given->files,
			(struct sym_given_file){
				.placement = { module, .id = (uint32_t)given->files.count },
				.table = sym_module_table(module) });
		*number = given->files.count;
	}
	return &given->files.at[*number - 1];
}

/* NULL if there is no such file, or it cannot be used, which is counted. */
static struct sym_given_file *
find_file(struct sym_given_files *given, struct text name, const struct sym_reference *reference)
{
	struct sym_given_file *const file = given->given_count > 0 ?
		find_given(given, name, reference->build_id) :
		find_named(given, name, reference->archive_offset);

	if (file == nullptr)
		return nullptr;
	if (file->table == nullptr) {
		/* Without a slash, the name may be a function's. */
		file->placement.module->unresolved[SYM_UNUSABLE] += text_has(name, '/');
		return nullptr;
	}
	/* Only an ELF file can be expected to have the id. */
	if (reference->build_id.length > 0 && sym_facts(file->table)->elf_machine != 0 &&
		!has_build_id(file, reference->build_id)) {
		file->placement.module->unresolved[SYM_DIFFERS]++;
		return nullptr;
	}
	return file;
}

/* The one file, of those in a range, that has the function. */
static struct sym_given_file *
find_function(struct sym_given_file *files, size_t count, const struct sym_reference *reference,
	uint64_t *address)
{
	struct sym_given_file *found = nullptr;
	struct sym_symbol symbol;
	size_t namesakes = 0;

	for (struct sym_given_file *file = files; file < files + count; file++) {
		const size_t fitting = sym_find_name(
			&file->names, file->table, reference->base, reference->base_size, &symbol);

		if (fitting > 0) {
			found = file;
			*address = symbol.start + file->placement.bias + reference->number;
			namesakes += fitting;
			/* A return address may be just past the end. */
			if (reference->number > symbol.end - symbol.start)
				found = nullptr;
		} else if (reference->base_size > 0 &&
			sym_find_name(&file->names, file->table, reference->base, 0, &symbol) > 0) {
			file->placement.module->unresolved[SYM_DIFFERS]++;
		}
	}
	return namesakes == 1 ? found : nullptr;
}

/* The file in which the base is a function that holds the offset, or NULL. */
static struct sym_given_file *
place_in_function(
	struct sym_given_files *given, const struct sym_reference *reference, uint64_t *address)
{
	if (reference->module.length == 0)
		return find_function(given->files.at, given->given_count, reference, address);

	struct sym_given_file *const file = find_file(given, reference->module, reference);

	return file != nullptr ? find_function(file, 1, reference, address) : nullptr;
}

/* The file that holds an offset, or NULL. */
static struct sym_given_file *
place_offset(
	struct sym_given_files *given, const struct sym_reference *reference, uint64_t *address)
{
	const bool may_be_module = reference->base_size == 0 &&
		(reference->module.length == 0 || text_equal(reference->module, reference->base));
	struct sym_given_file *const file = may_be_module ?
		find_file(given, reference->base, reference) :
		nullptr;

	if (file == nullptr)
		return may_be_module && reference->module.length > 0 ?
			nullptr :
			place_in_function(given, reference, address);

	/* A program is often named after one of its functions, such as main. */
	const bool is_file_name = text_has(reference->base, '/') || text_has(reference->base, '.');

	if (is_file_name || find_function(file, 1, reference, address) == nullptr)
		*address = sym_facts(file->table)->link_base + file->placement.bias +
			reference->number;
	return file;
}

bool
sym_given_address_of(
	struct sym_given_files *given, const struct sym_reference *reference, uint64_t *address)
{
	given->reference_count++;
	return place_offset(given, reference, address) != nullptr;
}

struct sym_location
sym_given_resolve(struct sym_given_files *given, const struct sym_reference *reference)
{
	struct sym_location location = SYM_NOWHERE;
	const struct sym_given_file *file = nullptr;
	uint64_t address = reference->number;

	given->reference_count++;
	if (reference->kind == SYM_OFFSET)
		file = place_offset(given, reference, &address);
	else if (reference->module.length > 0)
		file = find_file(given, reference->module, reference);
	else
		for (size_t i = 0; file == nullptr && i < given->given_count; i++)
			if (!given->files.at[i].is_unplaced &&
				sym_locate_one(given->files.at[i].placement.module,
					given->files.at[i].placement.bias, address)
						.table != nullptr)
				file = &given->files.at[i];
	if (file == nullptr)
		return location;
	/* Nobody has said where a file that only the text names was loaded, if it can move. */
	if (reference->kind == SYM_ADDRESS && given->given_count == 0 &&
		sym_facts(file->table)->link_base == 0)
		return location;

	struct sym_placement placement = file->placement;

	placement.is_exact = reference->is_exact;
	if (reference->kind == SYM_LINK_ADDRESS)
		address += placement.bias;
	sym_locate(&placement, 1, &address, 1, &location);
	return location;
}
