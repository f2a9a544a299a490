#include "record/names.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "sym/elf_file.h"
#include "sym/symtab.h"

struct mapping {
	const void *owner;
	struct range range;
	uint64_t file_offset;
};

/* What tells one version of a file from another. */
struct identity {
	uint64_t device, inode, size, seconds, nanoseconds;
};

struct file {
	char *path;
	struct identity identity;
	struct mapped_file mapped;
	struct buffer build_id;
	VEC(struct mapping) mappings;
};

struct rec_names {
	struct table files; /* pointers to them, by identity and path */
	struct report ignored;
};

struct rec_names *
rec_names_open(void)
{
	struct rec_names *const names = allocate(1, sizeof(*names));

	table_init(&names->files, sizeof(struct file *));
	return names;
}

static struct file *
file_at(const struct rec_names *names, uint32_t id)
{
	return *(struct file **)table_value(&names->files, id);
}

void
rec_names_close(struct rec_names *names)
{
	for (uint32_t id = 0; (id = table_next(&names->files, id)) != 0;) {
		struct file *const file = file_at(names, id);

		mapped_file_close(&file->mapped);
		buffer_free(&file->build_id);
		free(file->mappings.at);
		free(file->path);
		free(file);
	}
	table_free(&names->files);
	report_free(&names->ignored);
	free(names);
}

/* All zeros for what is no regular file. */
static struct identity
identify(const char *path)
{
	struct stat info;

	if (stat(path, &info) != 0 || !S_ISREG(info.st_mode))
		return (struct identity){};
	return (struct identity){ info.st_dev, info.st_ino, (uint64_t)info.st_size,
		(uint64_t)info.st_mtim.tv_sec, (uint64_t)info.st_mtim.tv_nsec };
}

static struct file *
open_file(struct rec_names *names, const char *path, struct identity identity)
{
	struct file *const file = allocate(1, sizeof(*file));
	struct elf_file elf = {};

	*file = (struct file){ .path = format_string("%s", path), .identity = identity };
	if (identity.size > 0 && mapped_file_open(&file->mapped, path, &names->ignored) &&
		elf_file_open(&elf, &file->mapped, path))
		buffer_add(&file->build_id, elf_file_build_id(&elf));
	else
		file->identity = (struct identity){};
	elf_file_close(&elf);
	return file;
}

struct text
rec_names_map(struct rec_names *names, const void *owner, struct text path, struct range range,
	uint64_t file_offset)
{
	AUTO_FREE char *const string = format_string("%.*s", TEXT_FORMAT(path));
	const struct identity identity = identify(string);
	AUTO_BUFFER struct buffer key = {};

	buffer_add(&key, (struct text){ (const char *)&identity, sizeof(identity) });
	buffer_add(&key, path);

	struct file **const file = (struct file **)table_get(&names->files, buffer_text(&key));

	if (*file == nullptr)
		*file = open_file(names, string, identity);
	vec_push(&(*file)->mappings, (struct mapping){ owner, range, file_offset });
	return buffer_text(&(*file)->build_id);
}

/*
 * NULL if it has none, or has been written over. One that was deleted or replaced is still mapped.
 */
static struct sym_table *
read_symbols(struct rec_names *names, const struct file *file, unsigned flags)
{
	const struct identity now = identify(file->path);
	const struct identity *const then = &file->identity;

	if (then->size == 0 ||
		(now.device == then->device && now.inode == then->inode &&
			memcmp(&now, then, sizeof(now)) != 0))
		return nullptr;
	return sym_open_mapped(file->path, &file->mapped,
		&(struct sym_options){ .flags = SYM_CODE_ONLY | flags }, &names->ignored);
}

static uint32_t
symbol_at(const struct sym_table *table, const struct mapping *mapping, uint64_t address,
	uint64_t *bias)
{
	const uint64_t offset = address - mapping->range.from + mapping->file_offset;
	uint64_t link_address;

	if (!sym_address_of_offset(table, offset, &link_address))
		return SYM_NONE;
	*bias = link_address - offset;
	return range_map_find(sym_ranges(table), link_address);
}

static char *
describe_in(struct rec_names *names, const struct file *file, const struct mapping *mapping,
	uint64_t address)
{
	struct sym_table *const table = read_symbols(names, file, 0);
	uint64_t bias;
	const uint32_t symbol = table != nullptr ? symbol_at(table, mapping, address, &bias) :
						   SYM_NONE;
	const struct text name = symbol != SYM_NONE ? sym_name(table, symbol) : (struct text){};
	char *const description = name.bytes != nullptr ?
		format_string("%.*s in %s", TEXT_FORMAT(name), file->path) :
		format_string("%s", file->path);

	sym_close(table);
	return description;
}

char *
rec_names_describe(struct rec_names *names, const void *owner, uint64_t address)
{
	for (uint32_t id = 0; (id = table_next(&names->files, id)) != 0;) {
		const struct file *const file = file_at(names, id);

		for (size_t i = 0; i < file->mappings.count; i++)
			if (file->mappings.at[i].owner == owner &&
				range_holds(file->mappings.at[i].range, address))
				return describe_in(names, file, &file->mappings.at[i], address);
	}
	return format_string("generated code");
}

/* Add each symbol in which a block starts. Another process's block does no harm. */
static void
mark_symbols(const struct file *file, const struct sym_table *table,
	const struct rec_numbering *numbering, struct table *symbols, uint64_t *bias)
{
	struct table seen;

	table_init(&seen, 0);
	for (size_t i = 0; i < file->mappings.count; i++) {
		const struct mapping *const mapping = &file->mappings.at[i];
		const size_t before = seen.count;

		(void)table_intern(&seen,
			(struct text){ (const char *)&mapping->range, sizeof(mapping->range) });
		for (size_t block = 1; seen.count > before && block < numbering->by_number.count;
			block++) {
			const uint64_t address = numbering->by_number.at[block].code.address;
			const uint64_t symbol = range_holds(mapping->range, address) ?
				symbol_at(table, mapping, address, bias) :
				SYM_NONE;

			if (symbol != SYM_NONE)
				(void)table_intern(symbols, table_number_key(&symbol));
		}
	}
	table_free(&seen);
}

static void
write_file(const struct file *file, struct sym_table *table, const struct rec_numbering *numbering)
{
	struct qt_named_file named = { text_of(file->path), buffer_text(&file->build_id), 0, 0 };
	struct table symbols;

	table_init(&symbols, 0);
	mark_symbols(file, table, numbering, &symbols, &named.bias);
	if (named.build_id.length == 0)
		named.checksum = XXH3_64bits(file->mapped.bytes, file->mapped.size);
	qtz_write_named_file(numbering->writer, &named);
	for (uint32_t id = 0; (id = table_next(&symbols, id)) != 0;) {
		uint64_t number;

		memcpy(&number, table_key(&symbols, id).bytes, sizeof(number));

		const struct sym_symbol symbol = sym_get(table, (uint32_t)number);
		const struct text name = sym_name(table, (uint32_t)number);

		if (name.bytes != nullptr)
			qtz_write_function(numbering->writer,
				&(struct qt_function){ { symbol.start, symbol.end }, name });
	}
	table_free(&symbols);
}

void
rec_names_write(struct rec_names *names, const struct rec_numbering *numbering)
{
	for (uint32_t id = 0; (id = table_next(&names->files, id)) != 0;) {
		struct sym_table *const table = read_symbols(
			names, file_at(names, id), SYM_MANGLED);

		if (table != nullptr)
			write_file(file_at(names, id), table, numbering);
		sym_close(table);
	}
}
