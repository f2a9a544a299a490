/*
 * The memory of a process, from any source: its regions, and the bytes that the source holds.
 * heap/files.h adds what the mapped files tell.
 */
#pragma once

#include "base/arena.h"
#include "base/rangemap.h"
#include "base/selection.h"
#include "base/vec.h"
#include "io/mapped_file.h"
#include "sym/proc_maps.h"

enum heap_source {
	HEAP_MAPS,
	HEAP_GCJ_DUMP,
	HEAP_CORE,
	HEAP_PROCESS,
	HEAP_HPROF,
	HEAP_V8_SNAPSHOT
};

enum heap_space_need {
	HEAP_NEED_USAGE = 1 << 0,     /* rss and its like, which cost a process more to tell */
	HEAP_NEED_SNAPSHOT = 1 << 1,  /* a process must be stopped, and its memory is copied */
	HEAP_NEED_REGISTERS = 1 << 2, /* it must be stopped too; and the roots of its heap */
	HEAP_NEED_LINK_MAP = 1 << 10, /* the caller will make up for a missing list of files */

	/* For the dumps of a JVM or V8, which hold objects but no memory. */
	HEAP_NEED_OBJECTS = 1 << 8,      /* without this they are refused */
	HEAP_NEED_TEXT = 1 << 9,         /* of strings, and the names of references */
	HEAP_NEED_ONLY_TOTALS = 1 << 10, /* an item may stand for many objects of its class */
};

constexpr int HEAP_PAGE = 4096;
constexpr size_t HEAP_REGIONS_LIMIT = 4000000;
constexpr size_t HEAP_REGISTERS_LIMIT = 80;

/* Saved bytes. */
struct heap_extent {
	uint64_t start;
	uint64_t size;
	const char *bytes; /* NULL if they are zeros, or are to be read from the process */
	bool is_zeros;
};

struct heap_thread {
	uint32_t id;
	int signal; /* that ended the process, in the thread that got it; else 0 */
	bool has_fault_address;
	uint64_t fault_address; /* without one, NUMBER_NONE or NUMBER_UNKNOWN */
	uint64_t registers[HEAP_REGISTERS_LIMIT];
	size_t register_count;
};

struct heap_space {
	enum heap_source source;
	char *name; /* for messages */
	struct report *report;
	bool is_damaged; /* or cut, which has been reported */

	unsigned needs;  /* that it was opened with */
	bool is_gcore;   /* a core that a debugger wrote */
	int64_t written; /* when the source's file last was, in nanoseconds; or 0 */

	unsigned address_digits;
	unsigned word_size; /* 8 until the source or a mapped file tells */
	bool is_big_endian;
	bool knows_words;
	unsigned machine; /* as in ELF, or 0 */

	VEC(struct sym_region) regions; /* in order of their starts; they may overlap */
	bool has_overlaps;
	bool lacks_file_list; /* a core that does not say which files are mapped */
	struct arena names;   /* of regions, where the source does not spell them */
	struct range_map region_ids;
	VEC(struct heap_extent) extents; /* in order, and disjoint */
	struct heap_extent recent;

	struct heap_thread *threads;
	size_t thread_count, thread_capacity;
	uint64_t vdso;          /* its address, or 0 */
	uint64_t entry;         /* of the program, if a core tells */
	uint64_t in_main_stack; /* some address there, or 0 */

	struct mapped_file file;       /* the source itself, or the map of a process */
	struct mapped_file bytes_file; /* of a libgcj dump */
	struct heap_process *process;
	struct input *input; /* of a V8 snapshot, which is read as a stream */
};

/* The operand is a path, or else a pid. Returns NULL after reporting why not. */
struct heap_space *heap_space_open(const char *operand, unsigned needs, struct report *);
void heap_space_close(struct heap_space *);

/* Report damage. The message follows the source's name. */
void heap_space_damage(struct heap_space *, const char *format, ...) PRINTF_LIKE(2);

/* Report why the source is of no use. Returns false. */
bool heap_space_refuse(struct heap_space *, const char *format, ...) PRINTF_LIKE(2);

/* How many bytes of a range the source holds. */
uint64_t heap_count_saved(const struct heap_space *, struct range);

/* 0 if the processor is not known. */
uint64_t heap_stack_pointer(const struct heap_space *, const struct heap_thread *);

/* The first extent that ends above an address, or NULL. */
const struct heap_extent *heap_extent_above(const struct heap_space *, uint64_t address);

/* Copy saved bytes, up to the first that is missing. Returns how many. */
size_t heap_copy_saved(const struct heap_space *, uint64_t address, void *to, size_t size);

/* The slow half of heap_saved_word. */
[[nodiscard]] bool heap_fetch_word(struct heap_space *, uint64_t address, uint64_t *word);

/* An unsigned number of up to 8 bytes, in the target's byte order. */
static ALWAYS_INLINE uint64_t
heap_decode(const struct heap_space *space, const void *bytes, size_t size)
{
	uint64_t number = 0;

	memcpy(&number, bytes, size);
	return space->is_big_endian ? be64toh(number) >> (64 - 8 * size) : le64toh(number);
}

static ALWAYS_INLINE uint64_t
heap_decode_word(const struct heap_space *space, const void *bytes)
{
	return space->word_size == 8 ? heap_decode(space, bytes, 8) : heap_decode(space, bytes, 4);
}

/* Returns false if the source does not hold the word. */
static ALWAYS_INLINE bool
heap_saved_word(struct heap_space *space, uint64_t address, uint64_t *word)
{
	const uint64_t offset = address - space->recent.start;

	if (unlikely(offset >= space->recent.size || space->recent.size - offset < sizeof(*word)))
		return heap_fetch_word(space, address, word);
	*word = heap_decode_word(space, space->recent.bytes + offset);
	return true;
}

/* Start bringing a word into the cache, if it is in the extent that was last read. */
static ALWAYS_INLINE void
heap_prefetch(const struct heap_space *space, uint64_t address)
{
	if (address - space->recent.start < space->recent.size)
		__builtin_prefetch(space->recent.bytes + (address - space->recent.start));
}

/* For patterns in which no word is 0, so that a missing one fits none. */
static ALWAYS_INLINE uint64_t
heap_word_or_zero(struct heap_space *space, uint64_t address)
{
	uint64_t word;

	return heap_saved_word(space, address, &word) ? word : 0;
}

/* NULL if nothing is mapped there. */
static ALWAYS_INLINE const struct sym_region *
heap_region_at(const struct heap_space *space, uint64_t address)
{
	const uint32_t id = range_map_find(&space->region_ids, address);

	return id != RANGE_MAP_NONE ? &space->regions.at[id] : nullptr;
}

/*
 * Whether a region is, or was while the program started, writable. RELRO comes just before .data.
 */
bool heap_region_was_writable(const struct heap_space *, const struct sym_region *);

static inline struct range
region_range(const struct sym_region *region)
{
	return (struct range){ region->start, region->end };
}

static inline bool
region_is_file(const struct sym_region *region)
{
	return region->file_offset < NUMBER_NONE;
}

/* NUMBER_NONE or NUMBER_UNKNOWN, like the region's own, if it is not known to be a file. */
static inline uint64_t
region_file_offset(const struct sym_region *region, uint64_t address)
{
	return region->file_offset + (region_is_file(region) ? address - region->start : 0);
}

/* A core that has lost its notes does not tell. */
static inline bool
region_may_be_file(const struct sym_region *region)
{
	return region->file_offset != NUMBER_NONE;
}

static inline bool
region_is_writable(const struct sym_region *region)
{
	return region->perms[1] == 'w';
}
