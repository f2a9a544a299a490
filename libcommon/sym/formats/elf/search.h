/* Look for a file that belongs to an ELF file. Inside the root, every path resolves within it. */
#pragma once

#include "io/input.h"
#include "sym/elf_file.h"
#include "sym/table.h"

/* All zeros is none. */
struct elf_companion {
	struct elf_file elf;
	struct mapped_file mapped;
	struct buffer unpacked; /* instead, if it came out of a section */
};

void elf_companion_close(struct elf_companion *);

struct elf_search {
	struct sym_table *table;
	const char *owner; /* the path of the file that names it */
	struct elf_companion *found;
	bool (*belongs)(const struct elf_companion *, void *argument);
	void *argument;
};

/*
 * Each of these opens the file if it is there and belongs, and warns if it is there but does not.
 */

/* An absolute path is under the root, and any other starts beside the owner. */
[[nodiscard]] bool elf_search_link(const struct elf_search *, const char *path);

/* Beside the owner, the name of a file with a suffix added. */
[[nodiscard]] bool elf_search_suffix(
	const struct elf_search *, const char *file, const char *suffix);

/* A relative path, from the current directory, if there is no root. */
[[nodiscard]] bool elf_search_here(const struct elf_search *, const char *path);

[[nodiscard]] bool elf_search_build_id(const struct elf_search *, struct text id);

/* A path under /usr/lib/debug, in the unpacked package that the owner is in. */
[[nodiscard]] bool elf_search_debug_tree(const struct elf_search *, const char *path);

/* Find a program's debug file by its build id or its debug link. */
[[nodiscard]] bool elf_open_debug_file(
	struct elf_companion *, const struct elf_file *program, struct sym_table *);

/* If a stripped program names its debug file, note that it was not found. */
void elf_miss_debug_file(const struct elf_file *program, struct sym_table *);

/* A file's name, without its directory or .zst. */
static inline struct text
elf_plain_name(const char *path)
{
	return input_unpacked_name(path_base(text_of(path)));
}
