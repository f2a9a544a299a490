/*
 * The auxiliary vector gives the program's path and entry point. Its dynamic section leads to a
 * list whose entries start with a bias, a path, the address of a dynamic section and the next
 * entry.
 */
#include "heap/link_map.h"

#include <limits.h>
#include <stdlib.h>

#include "base/memory.h"
#include "heap/sources/source.h"
#include "sym/elf_file.h"
#include "sym/resolver.h"

constexpr int ENTRIES_LIMIT = 2000;
constexpr size_t SEGMENTS_LIMIT = 64;

struct binary {
	struct text path;
	struct text content;
	GElf_Ehdr header;
	GElf_Phdr segments[SEGMENTS_LIMIT];
	size_t segment_count;
};

static struct text
saved_string(struct heap_space *space, uint64_t address)
{
	char bytes[PATH_MAX];
	const size_t size = heap_copy_saved(space, address, bytes, sizeof(bytes));

	return arena_copy(&space->names, (struct text){ bytes, strnlen(bytes, size) });
}

static bool
open_binary(struct sym_resolver *resolver, struct text path, struct binary *binary)
{
	const struct sym_module *const module = sym_resolver_find(resolver, path);
	struct elf_file elf = {};
	const bool is_open = module->is_usable && elf_file_open(&elf, &module->file, module->path);

	*binary = (struct binary){ path, mapped_file_text(&module->file), .header = elf.header };
	while (is_open && binary->segment_count < SEGMENTS_LIMIT &&
		gelf_getphdr(elf.elf, (int)binary->segment_count,
			&binary->segments[binary->segment_count]) != nullptr)
		binary->segment_count++;
	elf_file_close(&elf);
	return is_open;
}

/* All zeros if there is none. */
static GElf_Phdr
segment_of_type(const struct binary *binary, GElf_Word type)
{
	for (size_t i = 0; i < binary->segment_count; i++)
		if (binary->segments[i].p_type == type)
			return binary->segments[i];
	return (GElf_Phdr){};
}

/* Neighbours with equal permissions are one region, so a region may have to be split. */
static void
name_range(struct heap_space *space, struct range range, struct text path, uint64_t file_offset)
{
	for (size_t i = 0, count = space->regions.count; i < count; i++) {
		struct sym_region *const region = &space->regions.at[i];
		struct sym_region before = *region;
		struct sym_region after = *region;

		if (region->end <= range.from || region->start >= range.to ||
			region_is_file(region))
			continue;
		before.end = region->start = max_u64(region->start, range.from);
		after.start = region->end = min_u64(region->end, range.to);
		region->name = path;
		region->file_offset = file_offset + region->start - range.from;
		if (before.start < before.end)
			heap_add_region(space, &before);
		if (after.start < after.end)
			heap_add_region(space, &after);
	}
}

static void
name_segments(struct heap_space *space, const struct binary *binary, uint64_t bias)
{
	for (const GElf_Phdr *segment = binary->segments;
		segment < binary->segments + binary->segment_count; segment++) {
		const uint64_t lead = segment->p_offset % HEAP_PAGE;
		const uint64_t end = bias + segment->p_vaddr + segment->p_filesz;

		if (segment->p_type == PT_LOAD)
			name_range(space,
				(struct range){
					bias + segment->p_vaddr - lead, end + -end % HEAP_PAGE },
				binary->path, segment->p_offset - lead);
	}
}

static uint64_t
first_entry(struct heap_space *space, const struct binary *program, uint64_t bias)
{
	const uint64_t word = space->word_size;
	const GElf_Phdr dynamic = segment_of_type(program, PT_DYNAMIC);
	uint64_t tag;

	for (uint64_t at = bias + dynamic.p_vaddr;
		dynamic.p_memsz > 0 && (tag = heap_word_or_zero(space, at)) != DT_NULL;
		at += 2 * word)
		if (tag == DT_DEBUG)
			return heap_word_or_zero(space, heap_word_or_zero(space, at + word) + word);
	return 0;
}

/* The path of the dynamic linker is in the program's code, which is not saved. */
static struct text
path_at(struct heap_space *space, uint64_t address, const struct binary *program, uint64_t bias)
{
	const GElf_Phdr interpreter = segment_of_type(program, PT_INTERP);

	if (address != bias + interpreter.p_vaddr || interpreter.p_offset > program->content.length)
		return saved_string(space, address);

	const struct text rest = text_after(program->content, (size_t)interpreter.p_offset);

	return arena_copy(
		&space->names, (struct text){ rest.bytes, strnlen(rest.bytes, rest.length) });
}

static void
complain(const struct heap_space *space, struct text path)
{
	report_add(space->report, STATUS_OK,
		"%s: does not list its mapped files, and %.*s is not at hand to place them",
		space->name, (int)path.length, path.bytes);
}

static void
name_libraries(struct heap_space *space, struct sym_resolver *resolver,
	const struct binary *program, uint64_t program_bias)
{
	const uint64_t word = space->word_size;
	uint64_t entry = first_entry(space, program, program_bias);
	struct binary library;

	for (int i = 0; entry != 0 && i < ENTRIES_LIMIT;
		i++, entry = heap_word_or_zero(space, entry + 3 * word)) {
		const uint64_t bias = heap_word_or_zero(space, entry);
		const struct text path = path_at(
			space, heap_word_or_zero(space, entry + word), program, program_bias);

		if (!text_has(path, '/'))
			continue;
		if (open_binary(resolver, path, &library) &&
			bias + segment_of_type(&library, PT_DYNAMIC).p_vaddr ==
				heap_word_or_zero(space, entry + 2 * word))
			name_segments(space, &library, bias);
		else
			complain(space, path);
	}
}

/* Without a root, a relative path starts from the current folder. */
static struct text
program_path(struct heap_space *space, const char *root)
{
	const struct text path = saved_string(space, space->in_main_stack);
	AUTO_FREE char *const given = format_string("%.*s", (int)path.length, path.bytes);
	AUTO_FREE char *const whole = root == nullptr ? realpath(given, nullptr) : nullptr;

	return whole != nullptr ? arena_copy(&space->names, text_of(whole)) : path;
}

void
heap_name_by_link_map(struct heap_space *space, const char *root)
{
	struct sym_resolver *const resolver = sym_resolver_open(
		&(struct sym_options){ .root = root }, space->report);
	const struct text path = program_path(space, root);
	struct binary program;
	const bool is_open = open_binary(resolver, path, &program);
	const uint64_t bias = space->entry - program.header.e_entry;

	if (is_open && bias % HEAP_PAGE == 0) {
		name_segments(space, &program, bias);
		name_libraries(space, resolver, &program, bias);
		heap_sort_regions(space);
	} else {
		complain(space, path.length > 0 ? path : text_of("its program"));
	}
	sym_resolver_close(resolver);
}
