#include "heap/sources/source.h"

#include <elf.h>
#include <sys/stat.h>

#include "base/memory.h"

void
heap_add_region(struct heap_space *space, const struct sym_region *region)
{
	vec_push(&space->regions, *region);
}

void
heap_add_extent(struct heap_space *space, struct heap_extent extent)
{
	vec_push(&space->extents, extent);
}

static void
add_region(void *space, const struct sym_region *region)
{
	heap_add_region(space, region);
}

void
heap_add_maps(struct heap_space *space, struct text text, size_t first_line)
{
	space->is_damaged |= !sym_proc_maps_read(text,
		(struct sym_origin){ space->name, first_line, space->report }, add_region, space);
}

void
heap_add_thread(struct heap_space *space, uint32_t id, struct text registers)
{
	space->threads = grow(space->threads, &space->thread_capacity, space->thread_count + 1,
		sizeof(*space->threads));

	struct heap_thread *const thread = &space->threads[space->thread_count++];

	*thread = (struct heap_thread){ .id = id, .fault_address = NUMBER_NONE };
	thread->register_count = (size_t)min_u64(
		registers.length / space->word_size, HEAP_REGISTERS_LIMIT);
	for (size_t i = 0; i < thread->register_count; i++)
		thread->registers[i] = heap_decode_word(
			space, registers.bytes + i * space->word_size);
}

struct file_stamp
heap_file_stamp(const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return (struct file_stamp){};
	return (struct file_stamp){ status.st_ino,
		status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec };
}

void
heap_set_words(struct heap_space *space, unsigned word_size, bool is_big_endian)
{
	space->word_size = word_size;
	space->address_digits = 2 * word_size;
	space->is_big_endian = is_big_endian;
	space->knows_words = true;
}

bool
heap_set_target(struct heap_space *space, struct text header)
{
	if (header.length < sizeof(Elf32_Ehdr) || !text_starts(header, ELFMAG))
		return false;
	heap_set_words(space, header.bytes[EI_CLASS] == ELFCLASS32 ? 4 : 8,
		header.bytes[EI_DATA] == ELFDATA2MSB);
	space->machine = (unsigned)heap_decode(
		space, header.bytes + offsetof(Elf32_Ehdr, e_machine), sizeof(Elf32_Half));
	return true;
}
