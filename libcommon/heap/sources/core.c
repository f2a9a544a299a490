/* ELF core files, from the kernel or from gcore. libelf is not used, as it gives up on cut ones. */
#include <elf.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/table.h"
#include "heap/sources/holes.h"
#include "heap/sources/readers.h"

/* A member of an ELF structure of the core's class. */
#define MEMBER_OF(space, bytes, type, name) \
	heap_decode(space, (bytes) + offsetof(type, name), sizeof(((type *)nullptr)->name))
#define MEMBER(space, bytes, type, name) \
	((space)->word_size == 8 ? MEMBER_OF(space, bytes, Elf64_##type, name) : \
				   MEMBER_OF(space, bytes, Elf32_##type, name))
#define SIZE_OF(space, type) ((space)->word_size == 8 ? sizeof(Elf64_##type) : sizeof(Elf32_##type))

struct reader {
	struct heap_space *space;
	struct text content;
	struct text file_note; /* NULL bytes if there is none */
	uint64_t full_size;    /* that the headers ask for */
	struct heap_holes holes;
};

/* As much of a part of the file as is there. */
static struct text
take(struct reader *reader, uint64_t offset, uint64_t size)
{
	const struct text rest = text_after(
		reader->content, (size_t)min_u64(offset, reader->content.length));

	if (size > 0)
		reader->full_size = max_u64(
			reader->full_size, offset + min_u64(size, UINT64_MAX - offset));
	return (struct text){ rest.bytes, (size_t)min_u64(size, rest.length) };
}

static void
read_load(struct reader *reader, const char *header, struct text saved)
{
	struct heap_space *const space = reader->space;
	const uint64_t start = MEMBER(space, header, Phdr, p_vaddr);
	const uint64_t size = min_u64(MEMBER(space, header, Phdr, p_memsz), UINT64_MAX - start);
	const uint64_t flags = MEMBER(space, header, Phdr, p_flags);
	struct sym_region region = sym_region_at(start, start + size);

	if (size == 0)
		return;
	space->is_gcore = MEMBER(space, header, Phdr, p_align) == 1;
	region.perms[0] = flags & PF_R ? 'r' : '-';
	region.perms[1] = flags & PF_W ? 'w' : '-';
	region.perms[2] = flags & PF_X ? 'x' : '-';
	heap_add_region(space, &region);
	heap_add_sparse(space, &reader->holes, start,
		(struct text){ saved.bytes, (size_t)min_u64(saved.length, size) });
}

static bool
is_fault(int signal)
{
	return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
		signal == SIGTRAP;
}

/*
 * The signal is at byte 12, and the id follows two words of masks. The registers follow the times,
 * and a flag in one word follows them. The thread that got the signal comes first.
 */
static void
read_status(struct heap_space *space, struct text body)
{
	const size_t word = space->word_size;
	const size_t registers_at = word == 8 ? 112 : 72;

	if (body.length <= registers_at + word)
		return;
	heap_add_thread(space, (uint32_t)heap_decode(space, body.bytes + 16 + 2 * word, 4),
		(struct text){ body.bytes + registers_at, body.length - registers_at - word });

	const int signal = (int)heap_decode(space, body.bytes + 12, 2);

	if (space->thread_count > 1 || signal == SIGSTOP)
		return;
	space->threads->signal = signal;
	space->threads->fault_address = is_fault(signal) ? NUMBER_UNKNOWN : NUMBER_NONE;
}

/* The signal, an error and a code; and for a fault that the kernel could place, the address. */
static void
read_signal(struct heap_space *space, struct text body)
{
	struct heap_thread *const thread = space->threads;
	const size_t address_at = space->word_size == 8 ? 16 : 12;

	if (space->thread_count != 1 || body.length < address_at + space->word_size ||
		!is_fault(thread->signal) ||
		(int)heap_decode(space, body.bytes, 4) != thread->signal)
		return;

	const int32_t code = (int32_t)heap_decode(space, body.bytes + 8, 4);

	thread->has_fault_address = code > 0 && code != SI_KERNEL;
	if (code != SI_KERNEL)
		thread->fault_address = code > 0 ?
			heap_decode_word(space, body.bytes + address_at) :
			NUMBER_NONE;
}

static void
read_auxiliary_vector(struct heap_space *space, struct text body)
{
	const size_t word = space->word_size;

	for (size_t at = 0; at + 2 * word <= body.length; at += 2 * word) {
		const uint64_t key = heap_decode_word(space, body.bytes + at);
		const uint64_t value = heap_decode_word(space, body.bytes + at + word);

		if (key == AT_EXECFN)
			space->in_main_stack = value;
		else if (key == AT_SYSINFO_EHDR)
			space->vdso = value;
		else if (key == AT_ENTRY)
			space->entry = value;
	}
}

static void
read_note(struct reader *reader, uint64_t type, struct text body)
{
	if (type == NT_FILE)
		reader->file_note = body;
	else if (type == NT_PRSTATUS)
		read_status(reader->space, body);
	else if (type == NT_SIGINFO)
		read_signal(reader->space, body);
	else if (type == NT_AUXV)
		read_auxiliary_vector(reader->space, body);
}

/* Notes are padded to 4 bytes in either class. Returns false if the last is not whole. */
static bool
read_notes(struct reader *reader, struct text rest)
{
	while (rest.length >= sizeof(Elf32_Nhdr)) {
		const struct heap_space *const space = reader->space;
		const uint64_t name_size = MEMBER_OF(space, rest.bytes, Elf32_Nhdr, n_namesz);
		const uint64_t size = MEMBER_OF(space, rest.bytes, Elf32_Nhdr, n_descsz);
		const uint64_t body_at = sizeof(Elf32_Nhdr) + name_size + -name_size % 4;

		if (body_at + size > rest.length)
			return false;
		if (text_starts(text_after(rest, sizeof(Elf32_Nhdr)), "CORE"))
			read_note(reader, MEMBER_OF(space, rest.bytes, Elf32_Nhdr, n_type),
				(struct text){ rest.bytes + body_at, (size_t)size });
		rest = text_after(rest, (size_t)min_u64(body_at + size + -size % 4, rest.length));
	}
	return rest.length == 0;
}

/* Name the region that starts where a file does. gcore has none for files that it left out. */
static void
add_file(struct heap_space *space, const struct table *starts, const struct sym_region *file)
{
	const size_t *const index = table_look_up(starts, table_number_key(&file->start));

	if (index == nullptr) {
		heap_add_region(space, file);
		return;
	}

	struct sym_region *const region = &space->regions.at[*index];

	region->name = file->name;
	region->file_offset = file->file_offset;
	region->end = max_u64(region->end, file->end);
}

/* Words: a count, a unit, and for each file its start, end and offset in units. Then the paths. */
static bool
read_files(struct heap_space *space, struct text note, const struct table *starts)
{
	const size_t word = space->word_size;

	if (note.length < 2 * word)
		return false;

	const uint64_t count = heap_decode_word(space, note.bytes);
	const uint64_t unit = heap_decode_word(space, note.bytes + word);

	if (count > (note.length - 2 * word) / (3 * word))
		return false;

	struct text paths = text_after(note, (2 + 3 * (size_t)count) * word);

	for (size_t i = 0; i < count; i++) {
		const char *const entry = note.bytes + (2 + 3 * i) * word;
		struct sym_region file = sym_region_at(
			heap_decode_word(space, entry), heap_decode_word(space, entry + word));

		if (!text_split(&paths, '\0', &file.name) || paths.bytes == nullptr ||
			file.start >= file.end)
			return false;
		if (text_starts(file.name, "/"))
			file.file_offset = heap_decode_word(space, entry + 2 * word) * unit;
		add_file(space, starts, &file);
	}
	return true;
}

/* Returns false if the note is damaged. */
static bool
name_regions(struct heap_space *space, struct text note)
{
	struct table starts;

	table_init(&starts, sizeof(size_t));
	for (size_t i = 0; i < space->regions.count; i++) {
		const struct text key = table_number_key(&space->regions.at[i].start);

		*(size_t *)table_get(&starts, key) = i;
	}

	const bool is_read = note.bytes != nullptr && read_files(space, note, &starts);

	for (struct sym_region *region = space->regions.at;
		!is_read && region < space->regions.at + space->regions.count; region++) {
		if (region->name.length == 0) {
			region->name = (struct text){};
			region->file_offset = NUMBER_UNKNOWN;
		}
	}
	table_free(&starts);
	return is_read || note.bytes == nullptr;
}

/* The program headers end where the content of a segment begins. */
static uint64_t
count_up_to_content(const struct reader *reader, uint64_t offset)
{
	const struct heap_space *const space = reader->space;
	const size_t size = SIZE_OF(space, Phdr);
	uint64_t end = reader->content.length;
	uint64_t at = offset;

	for (; at < end && end - at >= size; at += size) {
		const char *const header = reader->content.bytes + at;

		if (MEMBER(space, header, Phdr, p_filesz) > 0)
			end = min_u64(end, MEMBER(space, header, Phdr, p_offset));
	}
	return (at - offset) / size;
}

static struct text
program_headers(struct reader *reader, const char *header)
{
	const struct heap_space *const space = reader->space;
	const uint64_t offset = MEMBER(space, header, Ehdr, e_phoff);
	const size_t size = SIZE_OF(space, Phdr);
	uint64_t count = MEMBER(space, header, Ehdr, e_phnum);

	/* A larger count is in a section header, which comes last and so is the first to be cut. */
	if (count == PN_XNUM) {
		const struct text section = take(
			reader, MEMBER(space, header, Ehdr, e_shoff), SIZE_OF(space, Shdr));

		count = section.length == SIZE_OF(space, Shdr) ?
			MEMBER(space, section.bytes, Shdr, sh_info) :
			count_up_to_content(reader, offset);
	}
	return take(reader, offset, count * size);
}

/* Returns false if a note is damaged. */
static bool
read_segments(struct reader *reader, struct text headers)
{
	struct heap_space *const space = reader->space;
	const size_t size = SIZE_OF(space, Phdr);
	bool is_good = true;

	for (; headers.length >= size; headers = text_after(headers, size)) {
		const uint64_t type = MEMBER(space, headers.bytes, Phdr, p_type);
		const struct text held = take(reader, MEMBER(space, headers.bytes, Phdr, p_offset),
			MEMBER(space, headers.bytes, Phdr, p_filesz));

		if (type == PT_LOAD)
			read_load(reader, headers.bytes, held);
		else if (type == PT_NOTE)
			is_good &= read_notes(reader, held);
	}
	return name_regions(space, reader->file_note) && is_good;
}

bool
heap_read_core(struct heap_space *space, int fd)
{
	struct reader reader = {
		.space = space, .content = mapped_file_text(&space->file), .holes.fd = fd
	};
	const char *const header = reader.content.bytes;
	const bool has_header = heap_set_target(space, reader.content) &&
		reader.content.length >= SIZE_OF(space, Ehdr);

	space->source = HEAP_CORE;
	if (!has_header) {
		heap_space_damage(space, "byte %zu: file ends inside its header", space->file.size);
		return false;
	}
	if (MEMBER(space, header, Ehdr, e_type) != ET_CORE)
		return heap_space_refuse(
			space, "is an ELF file but no core; mapsym reads its symbols");

	const bool has_good_notes = read_segments(&reader, program_headers(&reader, header));

	space->lacks_file_list = reader.file_note.bytes == nullptr;
	if (space->file.is_cut)
		return true;
	if (reader.full_size > reader.content.length)
		heap_space_damage(space,
			"byte %zu: the core is cut; it should have at least %" PRIu64 " bytes",
			reader.content.length, reader.full_size);
	else if (!has_good_notes)
		heap_space_damage(space, "a note is damaged");
	else if (space->lacks_file_list && !(space->needs & HEAP_NEED_LINK_MAP))
		report_add(space->report, STATUS_OK,
			"%s: does not list its mapped files, so it has no symbols or classes",
			space->name);
	return true;
}
