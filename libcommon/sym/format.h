/*
 * How a symbol format plugs in: a file that defines a struct sym_format, and a line in the list in
 * symtab.c. The reader adds symbols in any order; sorting, aliases and ends are settled for it.
 */
#pragma once

#include "base/arena.h"
#include "base/image.h"
#include "base/selection.h"
#include "sym/symtab.h"

/* Bytes of the file that are loaded at an address. */
struct sym_segment {
	uint64_t file_offset;
	uint64_t size;
	uint64_t address;
};

/* A symbol as its file gives it. */
struct sym_entry {
	uint64_t start;
	uint64_t end;        /* at the latest: the next entry ends it too */
	struct text name;    /* must point into the image or the arena; empty for a mere boundary */
	bool is_last_resort; /* it yields to any other name at its address */
};

struct sym_table {
	struct image image;
	struct arena arena;
	enum sym_role role;
	unsigned machine;
	struct sym_entry *entries; /* while loading */
	size_t entry_count, entry_capacity;
	struct sym_symbol *symbols;
	uint64_t *starts; /* of the symbols, packed together for the search */
	size_t symbol_count;
	struct range *code; /* where there is code, if the format tells */
	size_t code_count, code_capacity;
	struct sym_segment *segments;
	size_t segment_count, segment_capacity;
};

struct sym_format {
	bool (*recognises)(struct text content);
	/* Read table->image. Reports what is wrong, and returns false if nothing is of use. */
	bool (*read)(struct sym_table *, const char *path, struct report *);
};

extern const struct sym_format sym_format_elf;
extern const struct sym_format sym_format_nm;

void sym_add_entry(struct sym_table *, const struct sym_entry *);
void sym_add_code(struct sym_table *, struct range);
void sym_add_segment(struct sym_table *, const struct sym_segment *);
