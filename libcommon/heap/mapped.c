/* Find a mapped file, and make sure that it is the one that was mapped. */
#include "heap/mapped.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "heap/compare.h"
#include "heap/sources/memory.h"
#include "heap/sources/source.h"
#include "io/input.h"
#include "os/proc.h"

#define DELETED " (deleted)"

/* The kernel writes a newline as \012, and leaves a real \012 as it is. */
static bool
try_name(const struct heap_files *files, struct heap_file *file, struct text name)
{
	const struct heap_process *const process = files->space->process;
	AUTO_FREE char *const root = files->root == nullptr && process != nullptr ?
		proc_path(process->pid, "root") :
		format_string("%s", files->root != nullptr ? files->root : "");
	AUTO_BUFFER struct buffer path = {};

	if (sym_module_try(file->binary, root, name))
		return true;
	while (name.length > 0) {
		const bool is_newline = text_starts(name, "\\012");

		buffer_add(&path, (struct text){ is_newline ? "\n" : name.bytes, 1 });
		name = text_after(name, is_newline ? strlen("\\012") : 1);
	}
	return text_has(buffer_text(&path), '\n') &&
		sym_module_try(file->binary, root, buffer_text(&path));
}

static bool
try_process(
	const struct heap_process *process, struct heap_file *file, const struct sym_region *region)
{
	AUTO_FREE char *const path = proc_mapped_file(
		process->pid, region_range(region), region->inode);

	return sym_module_try(file->binary, "", text_of(path));
}

/* *is_stand_in is set if the mapped file was deleted, and this one has its name. */
static bool
find(struct heap_files *files, struct heap_file *file, bool *is_stand_in)
{
	const struct heap_process *const process = files->space->process;
	const struct sym_region *const region = &files->space->regions.at[file->first_region];
	const bool is_deleted = text_ends(file->name, DELETED);
	struct text name = file->name;

	if (try_name(files, file, name))
		return true;
	name.length -= is_deleted ? strlen(DELETED) : 0;
	if (process != nullptr && try_process(process, file, region)) {
		file->binary->origin = format_string("%.*s", TEXT_FORMAT(name));
		return true;
	}
	*is_stand_in = is_deleted;
	return is_deleted && try_name(files, file, name);
}

/* Returns what is wrong, or NULL. A saved map does not tell its word size, but its files do. */
static const char *
open_elf(struct heap_space *space, struct heap_file *file)
{
	const GElf_Ehdr *const header = &file->elf.header;
	size_t count;

	const struct mapped_file bytes = sym_module_bytes(file->binary);

	if (!elf_file_open(&file->elf, &bytes, file->binary->path) ||
		elf_getphdrnum(file->elf.elf, &count) != 0)
		return "the ELF file is cut or damaged";
	file->segments = allocate(count, sizeof(*file->segments));
	for (size_t i = 0; i < count; i++) {
		GElf_Phdr *const segment = &file->segments[file->segment_count];

		if (gelf_getphdr(file->elf.elf, (int)i, segment) == nullptr)
			return "the ELF file is cut or damaged";
		file->segment_count += segment->p_type == PT_LOAD;
	}

	const unsigned word_size = header->e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
	const bool is_big_endian = header->e_ident[EI_DATA] == ELFDATA2MSB;

	if (!space->knows_words) {
		space->word_size = word_size;
		space->is_big_endian = is_big_endian;
		space->knows_words = true;
	}
	if (word_size != space->word_size || is_big_endian != space->is_big_endian ||
		(space->machine != 0 && header->e_machine != space->machine))
		return "not a binary for the recorded processor";
	return nullptr;
}

/* The build id tells best, as it survives strip. */
static enum verdict
compare_ids(const struct heap_space *space, const struct heap_file *file, uint64_t start)
{
	const struct text content = sym_module_text(file->binary);
	const struct text id = file->elf.elf != nullptr ? elf_file_build_id(&file->elf) :
							  (struct text){};
	const char *const id_at = id.length == 0 ?
		nullptr :
		memmem(content.bytes, content.length, id.bytes, id.length);
	const size_t offset = id_at != nullptr ? (size_t)(id_at - content.bytes) : 0;
	const size_t size = id_at != nullptr ? id.length : SELFMAG;
	char saved[HEAP_PAGE];

	if (offset > sizeof(saved) || size > sizeof(saved) - offset ||
		heap_copy_saved(space, start, saved, offset + size) < offset + size ||
		memcmp(saved, ELFMAG, SELFMAG) != 0)
		return UNPROVEN;
	if (offset + size > content.length ||
		memcmp(saved + offset, content.bytes + offset, size) != 0)
		return DIFFERENT;
	return id_at != nullptr ? SAME : UNPROVEN;
}

/* Whether each segment is mapped where a bias would put it. */
static bool
fits(const struct heap_files *files, const struct heap_file *file, uint64_t bias)
{
	for (size_t i = 0; i < file->segment_count; i++) {
		const GElf_Phdr *const segment = &file->segments[i];
		const uint64_t address = segment->p_vaddr + bias;
		const struct sym_region *const region = heap_region_at(files->space, address);

		if (segment->p_filesz > 0 &&
			(region == nullptr || !region_is_file(region) ||
				heap_link_of(files, region)->file != file ||
				region_file_offset(region, address) !=
					file->member.from + segment->p_offset))
			return false;
	}
	return bias == 0 || file->elf.header.e_type != ET_EXEC;
}

/* Add a module if the file was loaded, and not just mapped, from this region on. */
static void
place(struct heap_files *files, struct heap_file *file, uint32_t region_id)
{
	const struct heap_space *const space = files->space;
	const uint64_t start = space->regions.at[region_id].start;
	const GElf_Phdr *const last = &file->segments[file->segment_count - 1];
	const uint64_t bias = start - (file->segments->p_vaddr - file->segments->p_offset);

	if (files->links[region_id].module != nullptr || !fits(files, file, bias))
		return;

	struct heap_module *const module = arena_allocate(&files->arena, sizeof(*module));

	*module = (struct heap_module){ file, bias,
		.range = { start, max_u64(start, bias + last->p_vaddr + last->p_memsz) } };
	file->module = module;
	for (size_t i = region_id;
		i < space->regions.count && space->regions.at[i].start < module->range.to; i++)
		if (files->links[i].file == file)
			files->links[i].module = module;
}

static void
unplace(struct heap_files *files, struct heap_file *file)
{
	for (size_t i = file->first_region;
		file->module != nullptr && i < files->space->regions.count; i++)
		if (files->links[i].file == file)
			files->links[i].module = nullptr;
	file->module = nullptr;
}

/* Why a file that no bytes vouch for is not taken for the one that was mapped, or NULL. */
static const char *
doubt(const struct heap_files *files, const struct heap_file *file, bool is_stand_in)
{
	const struct heap_space *const space = files->space;
	const uint64_t inode = space->regions.at[file->first_region].inode;
	const struct file_stamp stamp = heap_file_stamp(file->binary->path);

	/* A root that the user gave vouches for what is under it. */
	if (files->root != nullptr)
		return nullptr;
	if (is_stand_in || (space->source == HEAP_MAPS && inode != 0 && inode != stamp.inode))
		return "has replaced the file that was mapped; if they are the same, give -r /";
	if (space->written != 0 && stamp.written > space->written)
		return "was written after it was mapped; if it has not changed, give -r /";
	return nullptr;
}

/* Returns what is wrong, or NULL. */
static const char *
check_and_place(struct heap_files *files, struct heap_file *file, bool is_stand_in)
{
	const struct heap_space *const space = files->space;
	const struct sym_region *const regions = space->regions.at;
	enum verdict verdict = UNPROVEN;
	bool has_code = false;

	for (uint32_t i = file->first_region; i != RANGE_MAP_NONE;
		i = files->links[i].next_of_file) {
		has_code |= regions[i].perms[2] == 'x';
		if (regions[i].file_offset != file->member.from)
			continue;
		verdict = (enum verdict)max_u64(
			verdict, compare_ids(space, file, regions[i].start));
		if (file->segment_count > 0)
			place(files, file, i);
	}
	/* To compare a process with its own file would only bring all its pages in. */
	if (verdict == UNPROVEN && space->process != nullptr &&
		heap_file_stamp(file->binary->path).inode == regions[file->first_region].inode)
		verdict = SAME;
	if (verdict == UNPROVEN && file->module != nullptr)
		verdict = heap_compare_bytes(files->space, file);

	const char *problem = verdict == UNPROVEN ? doubt(files, file, is_stand_in) : nullptr;

	if (verdict == DIFFERENT)
		problem = "is from another build than the file that was mapped";
	else if (problem == nullptr && file->module == nullptr &&
		(is_stand_in || (has_code && file->elf.elf != nullptr)))
		problem = "does not fit the way in which it was mapped";
	if (problem != nullptr)
		unplace(files, file);
	return problem;
}

bool
heap_file_load(struct heap_files *files, struct heap_file *file)
{
	const char *problem = nullptr;
	bool is_stand_in = false;

	if (file->binary != nullptr)
		return file->binary->is_usable;
	file->binary = sym_resolver_add(files->resolver);
	(void)find(files, file, &is_stand_in);
	if (!sym_module_open(file->binary))
		return false;
	file->binary->member = file->member;
	if (text_starts(sym_module_text(file->binary), ELFMAG))
		problem = open_elf(files->space, file);
	if (problem == nullptr)
		problem = check_and_place(files, file, is_stand_in);
	if (problem != nullptr)
		sym_module_reject(file->binary, problem);
	return file->binary->is_usable;
}

void
heap_file_unload(struct heap_file *file)
{
	relocations_free(file->relocations);
	free(file->segments);
	elf_file_close(&file->elf);
}
