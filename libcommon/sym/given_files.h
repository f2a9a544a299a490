/* The symbol files that a user gave, each at its load address, as one address space. */
#pragma once

#include "sym/location.h"

/* With takes_offsets, files that overlap for want of load addresses are kept, for offsets alone. */
struct sym_given_files *sym_given_open(
	const struct sym_options *, bool takes_offsets, struct report *);
void sym_given_close(struct sym_given_files *);

/*
 * Add a file at a load address, or for NULL where it was linked. Returns false after reporting that
 * it cannot be read, or overlaps another.
 */
[[nodiscard]] bool sym_given_add(
	struct sym_given_files *, const char *path, const uint64_t *load_address);

/* Enough for every file. */
unsigned sym_given_address_digits(const struct sym_given_files *);

/* An address may be NUMBER_UNKNOWN. */
void sym_given_locate(
	struct sym_given_files *, const uint64_t addresses[], size_t count, struct sym_location[]);

/* An offset into the module of some name, as a crash log gives it. */
struct sym_location sym_given_locate_offset(
	struct sym_given_files *, struct text module, uint64_t offset);

/* Visit every name of every symbol, file by file in order of address. */
void sym_given_list(const struct sym_given_files *,
	void (*visit)(void *argument, const struct sym_location *), void *argument);
