/* Bytes from the source, or else from the mapped files as the dynamic linker left them. */
#include "heap/mapped.h"

static const struct relocations *
relocations_of(const struct heap_files *files, struct heap_file *file)
{
	if (file->relocations == nullptr)
		file->relocations = relocations_read(&file->elf, files->space);
	return file->relocations;
}

static uint64_t
exported(const struct heap_files *files, const struct heap_module *module, const char *symbol,
	enum heap_trust trust)
{
	const struct exported entry = relocations_export(
		relocations_of(files, module->file), symbol);

	if (entry.is_stub && trust == HEAP_CERTAIN)
		return NUMBER_UNKNOWN;
	return entry.address < NUMBER_NONE ? entry.address + module->bias : entry.address;
}

/*
 * The program's definition comes before all others. The order of the libraries is not known, so
 * if two define a symbol there is no telling; but any will do for data that never changes.
 */
static uint64_t
resolve(struct heap_files *files, const char *symbol, enum heap_trust trust)
{
	uint64_t found = NUMBER_NONE;
	bool has_program = false;

	for (struct heap_file *file = files->files; file < files->files + files->count; file++) {
		if (!heap_file_load(files, file) || file->module == nullptr)
			continue;

		const uint64_t address = exported(files, file->module, symbol, trust);

		has_program |= file->relocations->is_program;
		if (address == NUMBER_NONE)
			continue;
		if (file->relocations->is_program)
			return address;
		found = found == NUMBER_NONE || trust == HEAP_INITIAL ? address : NUMBER_UNKNOWN;
	}
	return has_program || trust == HEAP_INITIAL ? found : NUMBER_UNKNOWN;
}

/* The bytes of a relocated word, given those in the file. Returns false if they cannot be told. */
static bool
relocate(struct heap_files *files, const struct heap_module *module,
	const struct relocation *relocation, struct text content, enum heap_trust trust, char *to)
{
	const struct heap_space *const space = files->space;
	uint64_t word = module->bias;

	if (relocation->kind == RELOCATION_OTHER || content.length < space->word_size)
		return false;
	if (relocation->kind == RELOCATION_SYMBOL &&
		(word = resolve(files, relocation->symbol, trust)) >= NUMBER_NONE)
		return false;
	word += relocation->adds_content ? heap_decode_word(space, content.bytes) :
					   relocation->addend;
	store_le64(to,
		space->is_big_endian ? __builtin_bswap64(word << (64 - 8 * space->word_size)) :
				       word);
	return true;
}

/* Bytes of a segment, up to the end of the next relocation or before it. */
static size_t
read_relocated(struct heap_files *files, const struct heap_module *module, uint64_t linked,
	uint64_t file_offset, char *to, size_t size, enum heap_trust trust)
{
	const struct text content = mapped_file_text(&module->file->binary->file);
	const struct relocations *const relocations = relocations_of(files, module->file);
	const size_t next = relocations_above(relocations, linked);
	const struct relocation *const relocation = next < relocations->items.count ?
		&relocations->items.at[next] :
		nullptr;
	char word[sizeof(uint64_t)];

	if (relocation == nullptr || relocation->address > linked) {
		if (relocation != nullptr)
			size = (size_t)min_u64(size, relocation->address - linked);
		memcpy(to, content.bytes + file_offset, size);
		return size;
	}

	const uint64_t skipped = linked - relocation->address;

	if (skipped > file_offset ||
		!relocate(files, module, relocation,
			text_after(content, (size_t)(file_offset - skipped)), trust, word))
		return 0;
	size = (size_t)min_u64(size, relocation->size - skipped);
	memcpy(to, word + skipped, size);
	return size;
}

/* The last segment that starts at or below a linked address, or else the first. */
static const GElf_Phdr *
segment_below(const struct heap_file *file, uint64_t linked)
{
	const GElf_Phdr *segment = &file->segments[file->segment_count - 1];

	while (segment > file->segments && segment->p_vaddr > linked)
		segment--;
	return segment;
}

/* Some bytes from the file that is mapped at an address. */
static size_t
read_file(struct heap_files *files, uint64_t address, char *to, size_t size, enum heap_trust trust)
{
	const struct heap_place place = heap_place_at(files, address);
	const struct sym_region *const region = place.region;

	if (region == nullptr || !region_is_file(region) ||
		(region_is_writable(region) && trust == HEAP_CERTAIN))
		return 0;

	struct heap_file *const file = heap_link_of(files, region)->file;
	const uint64_t offset = region_file_offset(region, address);

	if (!file->binary->is_usable)
		files->last_missing = file->binary;
	if (!file->binary->is_usable || offset >= file->binary->file.size)
		return 0;
	size = (size_t)min_u64(
		size, min_u64(region->end - address, file->binary->file.size - offset));
	if (place.module == nullptr) {
		memcpy(to, file->binary->file.bytes + offset, size);
		return size;
	}

	const uint64_t linked = address - place.module->bias;
	const GElf_Phdr *const segment = segment_below(file, linked);

	/* The file does not hold .bss. Without sections, its relocations are not found. */
	if (segment->p_flags & PF_W) {
		if (linked - segment->p_vaddr >= segment->p_filesz ||
			file->elf.section_count == 0 ||
			(trust == HEAP_CERTAIN &&
				(region->perms[0] == '\0' ||
					relocations_of(files, file)->loads_itself)))
			return 0;
		size = (size_t)min_u64(size, segment->p_vaddr + segment->p_filesz - linked);
	}
	return read_relocated(files, place.module, linked, offset, to, size, trust);
}

size_t
heap_read(struct heap_files *files, uint64_t address, void *to, size_t size, enum heap_trust trust)
{
	size_t done = 0;

	size = (size_t)min_u64(size, UINT64_MAX - address);
	for (size_t got = 1; done < size && got > 0; done += got) {
		const uint64_t at = address + done;

		got = heap_copy_saved(files->space, at, (char *)to + done, size - done);
		if (got > 0)
			continue;

		const struct heap_extent *const next = heap_extent_above(files->space, at);
		const uint64_t unsaved = next != nullptr && next->start > at ? next->start - at :
									       size;

		got = read_file(
			files, at, (char *)to + done, (size_t)min_u64(size - done, unsaved), trust);
	}
	return done;
}

bool
heap_read_word(struct heap_files *files, uint64_t address, uint64_t *word, enum heap_trust trust)
{
	const struct heap_space *const space = files->space;
	char bytes[sizeof(*word)];

	if (heap_saved_word(files->space, address, word))
		return true;

	/* Reading a file may tell the word size. */
	const size_t got = heap_read(files, address, bytes, sizeof(bytes), trust);

	if (got < space->word_size || !space->knows_words)
		return false;
	*word = heap_decode_word(space, bytes);
	return true;
}

const char *
heap_why_missing(const struct heap_files *files, uint64_t address)
{
	const struct sym_region *const region = heap_region_at(files->space, address);

	if (region == nullptr)
		return "nothing is known to be mapped there";
	if (files->last_missing != nullptr)
		return files->last_missing->problem.messages.bytes;
	return files->space->source == HEAP_PROCESS ? "it cannot be read" : "it was not saved";
}
