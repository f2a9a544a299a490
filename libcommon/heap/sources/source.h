/* How the reader of a source fills in a space. */
#pragma once

#include "heap/space.h"

/* In any order. */
void heap_add_region(struct heap_space *, const struct sym_region *);
void heap_add_extent(struct heap_space *, struct heap_extent);

/* Only for regions that are added once the space is open. */
void heap_sort_regions(struct heap_space *);

/* Add the regions of some text in the form of /proc/PID/maps. */
void heap_add_maps(struct heap_space *, struct text, size_t first_line);

/* From the general registers, as NT_PRSTATUS lays them out. */
void heap_add_thread(struct heap_space *, uint32_t id, struct text registers);

struct file_stamp {
	uint64_t inode;
	int64_t written; /* in nanoseconds */
};

/* All zeros unless it is a regular file. */
struct file_stamp heap_file_stamp(const char *path);

void heap_set_words(struct heap_space *, unsigned word_size, bool is_big_endian);

/* Take the word size, byte order and machine from an ELF header. Returns false if it is none. */
bool heap_set_target(struct heap_space *, struct text header);
