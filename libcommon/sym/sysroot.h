/* The binaries that a recording names, found under a directory and loaded on demand. */
#pragma once

#include "sym/symtab.h"

struct sym_binary {
	struct sym_table *table; /* NULL if the file cannot be used */
	struct report problem;   /* why not, or what else is wrong with it */
	const char *path;        /* where it was looked for */

	/*
	 * For the caller to count in, in the unit of its total: what was left unnamed for want of
	 * the file, because it is the wrong one, or for want of its debug file.
	 */
	uint64_t unnamed_rows;
	uint64_t differing_rows;
	uint64_t stripped_rows;
	bool has_differed;
};

/* Only ELF files for the given machine are used, or for 0 any file, with these enum sym_flag. */
struct sym_sysroot *sym_sysroot_open(const char *directory, unsigned machine, unsigned flags);
void sym_sysroot_close(struct sym_sysroot *);

/* The binary at a path of the recorded system. It lasts as long as the sysroot. */
struct sym_binary *sym_sysroot_binary(struct sym_sysroot *, struct text path);

/* All that a tool was to name: so many of a unit, such as "row" or "cycle". */
struct sym_total {
	uint64_t count;
	const char *unit;
};

/*
 * Warn once about each binary that left a part of the total unnamed, or has other faults. The
 * stripped ones, as most systems' libraries are, share a line.
 */
void sym_sysroot_warn(const struct sym_sysroot *, struct sym_total, struct report *);

/* The same warning for any cause, if it left something unnamed. */
void sym_warn_unnamed(struct report *, const char *cause, uint64_t unnamed, struct sym_total);
