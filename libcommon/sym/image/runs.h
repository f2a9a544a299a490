/* Every byte of a program's image, once each, in runs that have one symbol or none. */
#pragma once

#include "sym/symtab.h"

/* Sizes are in bytes. A text is empty if there is none, and has NULL bytes if it is unknown. */
struct sym_run {
	uint64_t start;        /* or NUMBER_UNKNOWN */
	uint64_t load_address; /* or that, or NUMBER_NONE */
	uint64_t size;
	uint64_t flash;
	uint64_t ram;
	struct text region;
	struct text section;
	struct text archive;
	struct text object;
	struct text file;   /* under SYM_LINES */
	struct text symbol; /* or a label such as [padding] */
	struct text raw_name;
};

typedef void sym_run_visitor(void *argument, const struct sym_run *);

/* Read a table under SYM_IMAGE. Returns NULL after reporting why not, as when it has no sizes. */
struct sym_table *sym_open_image(const char *path, const struct sym_options *, struct report *);

/* In order of address, section by section. */
void sym_visit_runs(struct sym_table *, sym_run_visitor *, void *argument);
