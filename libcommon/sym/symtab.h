/* The code symbols of one file, as disjoint ranges of link-time addresses. */
#pragma once

#include "base/report.h"

struct sym_symbol {
	uint64_t start;
	uint64_t end;
	struct text name;     /* as the file spells it */
	struct text readable; /* private: see sym_name */
};

enum sym_role { SYM_PROGRAM, SYM_KERNEL };

/* Load a file in any format of sym/format.h. Returns NULL after reporting why not. */
struct sym_table *sym_open(const char *path, enum sym_role, struct report *);
void sym_close(struct sym_table *);

/* The symbol that covers an address, or NULL. Symbols last as long as their table. */
struct sym_symbol *sym_find(const struct sym_table *, uint64_t address);

/* The symbols in order of address; NULL past the last. */
struct sym_symbol *sym_at(const struct sym_table *, size_t index);

/* A symbol's name. Demangling is done on first use. */
struct text sym_name(struct sym_table *, struct sym_symbol *, bool keep_mangled);

/* Whether an address is in the file's code, named or not. */
bool sym_holds_code(const struct sym_table *, uint64_t address);

/* The link-time address of a byte of the file. Returns false if no segment loads it. */
bool sym_address_of_offset(const struct sym_table *, uint64_t file_offset, uint64_t *address)
	MUST_CHECK;

/* The ELF machine number, or 0 if the format has none. */
unsigned sym_machine(const struct sym_table *);
