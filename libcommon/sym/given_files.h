/* The symbol files that a user gave, each at its load address, as one address space. */
#pragma once

#include "sym/location.h"
#include "sym/reference.h"

/* With takes_offsets, files that overlap for want of load addresses are kept, for offsets alone. */
struct sym_given_files *sym_given_open(
	const struct sym_options *, bool takes_offsets, struct report *);

/* This warns of the files that references named, and that were missing or of another build. */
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

/*
 * Look up a reference. One that names its module is looked up in that alone, and checked by its
 * build id. If no file was given, those that the references name are opened, under the root.
 */
struct sym_location sym_given_resolve(struct sym_given_files *, const struct sym_reference *);

/* The run-time address of an offset into a function or module. Returns false if it has none. */
[[nodiscard]] bool sym_given_address_of(
	struct sym_given_files *, const struct sym_reference *, uint64_t *address);

/* Visit every name of every symbol, file by file in order of address. */
void sym_given_list(const struct sym_given_files *,
	void (*visit)(void *argument, const struct sym_location *), void *argument);
