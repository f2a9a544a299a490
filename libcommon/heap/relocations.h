/* What the dynamic linker writes into an ELF file as it loads it. */
#pragma once

#include "base/table.h"
#include "base/vec.h"
#include "heap/space.h"
#include "sym/elf_file.h"

enum relocation_kind {
	RELOCATION_RELATIVE, /* the load bias plus the addend */
	RELOCATION_SYMBOL,   /* a symbol's address plus the addend */
	RELOCATION_OTHER,    /* the result cannot be told */
};

struct relocation {
	uint64_t address; /* as linked */
	uint64_t size;
	uint64_t addend;
	const char *symbol;
	enum relocation_kind kind;
	bool adds_content; /* the addend is the word in the file */
};

struct relocations {
	VEC(struct relocation) items; /* in order of address */
	struct table exports;
	bool is_program;
	bool loads_itself; /* the dynamic linker or a static program, which sets variables in RELRO
			    */
};

/* They point into the file. */
struct relocations *relocations_read(const struct elf_file *, const struct heap_space *);
void relocations_free(struct relocations *);

/* The index of the first that ends above an address. */
size_t relocations_above(const struct relocations *, uint64_t address);

struct exported {
	/* As linked; NUMBER_NONE if there is no such symbol, NUMBER_UNKNOWN if it has several. */
	uint64_t address;
	/* A program's PLT entry, which stands for the function in libraries that ask for its
	 * version. */
	bool is_stub;
};

struct exported relocations_export(const struct relocations *, const char *symbol);
