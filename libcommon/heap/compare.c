#include "heap/compare.h"

/* strip rewrites where the sections are, a debugger sets breakpoints, and code may be relocated. */
static bool
may_differ(const struct heap_space *space, const struct heap_file *file, const GElf_Phdr *segment,
	uint64_t offset, char saved)
{
	constexpr char X86_BREAKPOINT = '\xcc';
	const uint64_t linked = segment->p_vaddr + offset;
	const size_t next = relocations_above(file->relocations, linked);
	const uint64_t sections_at = space->word_size == 8 ? offsetof(Elf64_Ehdr, e_shoff) :
							     offsetof(Elf32_Ehdr, e_shoff);

	return range_holds((struct range){ sections_at, file->elf.header.e_ehsize },
		       segment->p_offset + offset) ||
		((segment->p_flags & PF_X) && saved == X86_BREAKPOINT &&
			segment->p_offset + offset >= HEAP_PAGE) ||
		(next < file->relocations->items.count &&
			file->relocations->items.at[next].address <= linked);
}

static enum verdict
compare_segment(
	const struct heap_space *space, const struct heap_file *file, const GElf_Phdr *segment)
{
	const struct text content = sym_module_text(file->binary);
	const uint64_t start = segment->p_vaddr + file->module->bias;
	enum verdict verdict = SAME;
	char saved[HEAP_PAGE];

	if (segment->p_offset > content.length ||
		segment->p_filesz > content.length - segment->p_offset)
		return DIFFERENT;
	for (uint64_t at = 0, size; at < segment->p_filesz; at += size) {
		const char *const linked = content.bytes + segment->p_offset + at;

		size = min_u64(segment->p_filesz - at, HEAP_PAGE - (start + at) % HEAP_PAGE);

		const size_t got = heap_copy_saved(space, start + at, saved, (size_t)size);

		if (got < size)
			verdict = UNPROVEN;
		if (memcmp(saved, linked, got) == 0)
			continue;
		for (size_t i = 0; i < got; i++)
			if (saved[i] != linked[i] &&
				!may_differ(space, file, segment, at + i, saved[i]))
				return DIFFERENT;
	}
	return verdict;
}

/* A core lacks the code, but has the pointers to it that were made read-only, as in vtables. */
static bool
pointers_differ(struct heap_space *space, const struct heap_file *file)
{
	const uint64_t bias = file->module->bias;

	for (size_t i = 0; !file->relocations->loads_itself && i < file->relocations->items.count;
		i++) {
		const struct relocation *const relocation = &file->relocations->items.at[i];
		const struct sym_region *const region = heap_region_at(
			space, relocation->address + bias);
		uint64_t word;

		if (relocation->kind == RELOCATION_RELATIVE && !relocation->adds_content &&
			region != nullptr && !region_is_writable(region) &&
			heap_saved_word(space, relocation->address + bias, &word) &&
			word != relocation->addend + bias)
			return true;
	}
	return false;
}

enum verdict
heap_compare_bytes(struct heap_space *space, struct heap_file *file)
{
	enum verdict verdict = UNPROVEN;
	bool is_whole = true;

	if (space->extents.count == 0)
		return UNPROVEN;
	if (file->relocations == nullptr)
		file->relocations = relocations_read(&file->elf, space);
	for (const GElf_Phdr *segment = file->segments;
		segment < file->segments + file->segment_count; segment++) {
		if (segment->p_flags & PF_W)
			continue;
		verdict = compare_segment(space, file, segment);
		if (verdict == DIFFERENT)
			return DIFFERENT;
		is_whole &= verdict == SAME;
	}
	if (pointers_differ(space, file))
		return DIFFERENT;
	return is_whole ? verdict : UNPROVEN;
}
