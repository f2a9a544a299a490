/* What the mapped files add to a space: bytes that were not saved, and symbols. */
#pragma once

#include "heap/space.h"
#include "sym/location.h"

/* Files are looked for under the options' root, each when it is first needed. */
struct heap_files *heap_files_open(struct heap_space *, const struct sym_options *);

enum heap_names { HEAP_SYMBOLS, HEAP_CLASSES, HEAP_FRAMES };

/* Warns once of each file that left a part of a total, in a unit such as "row", without such a
 * name. */
void heap_files_close(struct heap_files *, uint64_t total, const char *unit, enum heap_names);

/*
 * If a read or a lookup has failed for want of a file since the last call: where to count the rows
 * that this leaves unnamed. Else NULL.
 */
uint64_t *heap_files_take_missing(struct heap_files *);

/* What is at an address. */
struct heap_place {
	const struct sym_region *region; /* NULL if nothing is mapped */
	struct heap_module *module;      /* the loaded ELF file that covers it, or NULL */
};

/*
 * Many at once are quicker. An address may be NUMBER_UNKNOWN. Locations have the same placement id
 * only if they have the same place.
 */
void heap_locate(struct heap_files *, const uint64_t addresses[], size_t count, bool wants_symbols,
	struct heap_place places[], struct sym_location locations[]);

/* The path of a place's module, which its .bss has too, or else its region's name. */
struct text heap_place_object(const struct heap_place *);

/* Where to count a row that a file leaves without a symbol, or NULL. The location may be NULL. */
uint64_t *heap_unresolved_count(
	const struct heap_files *, const struct heap_place *, const struct sym_location *);

/* The symbol that covers an address, as its file spells it, and the offset into it; or no text. */
struct text heap_raw_symbol(struct heap_files *, uint64_t address, uint64_t *offset);

enum heap_trust {
	HEAP_CERTAIN, /* saved bytes, or else those of a read-only mapping, relocated */
	HEAP_INITIAL, /* also what writable mappings held at first, for data that never changes */
};

/* Copy bytes, up to the first that is missing. Returns how many. */
size_t heap_read(struct heap_files *, uint64_t address, void *to, size_t size, enum heap_trust);

/* For a message, after heap_read has stopped at an address. */
const char *heap_why_missing(const struct heap_files *, uint64_t address);

[[nodiscard]] bool heap_read_word(
	struct heap_files *, uint64_t address, uint64_t *word, enum heap_trust);
