/* The inside of struct heap_files: the mapped files, and where the ELF ones were loaded. */
#pragma once

#include "base/arena.h"
#include "heap/files.h"
#include "heap/relocations.h"

struct heap_file {
	struct text name;
	uint32_t first_region;
	struct range member;       /* where in an APK the library is; else empty */
	struct sym_module *binary; /* NULL until it is first needed */
	struct elf_file elf;       /* all zeros for a file of another kind */
	GElf_Phdr *segments;
	size_t segment_count;
	struct relocations *relocations; /* once they are needed */
	struct heap_module *module;      /* the last of them, or NULL */
};

/* One loading of an ELF file. */
struct heap_module {
	struct heap_file *file;

	uint64_t bias;
	struct range range; /* to the end of its .bss */
};

/* What goes with each region of the space. */
struct region_link {
	struct heap_file *file; /* that it maps, or else the last one below it */
	struct heap_module *module;
	uint32_t next_of_file; /* or RANGE_MAP_NONE */
};

struct heap_files {
	struct heap_space *space;
	struct sym_resolver *resolver;
	const char *root;
	struct heap_file *files;
	size_t count;
	struct region_link *links;
	struct sym_module *last_missing; /* see heap_files_take_missing */
	struct arena arena;
};

/* Find a file, check it against the space and place its modules. Returns whether it is usable. */
bool heap_file_load(struct heap_files *, struct heap_file *);
void heap_file_unload(struct heap_file *);

static ALWAYS_INLINE struct region_link *
heap_link_of(const struct heap_files *files, const struct sym_region *region)
{
	return &files->links[region - files->space->regions.at];
}

static ALWAYS_INLINE struct heap_place
heap_place_at(struct heap_files *files, uint64_t address)
{
	const struct sym_region *const region = heap_region_at(files->space, address);

	if (region == nullptr)
		return (struct heap_place){};

	const struct region_link *const link = heap_link_of(files, region);

	if (unlikely(link->file != nullptr && link->file->binary == nullptr))
		(void)heap_file_load(files, link->file);
	if (link->module == nullptr || !range_holds(link->module->range, address))
		return (struct heap_place){ region, nullptr };
	return (struct heap_place){ region, link->module };
}
