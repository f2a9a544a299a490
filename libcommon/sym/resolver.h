/*
 * The module cache: the binaries of one run, each opened once, with the count of what each left
 * unnamed. A format says which file is mapped where, and checks the file against its own evidence.
 * location.h then turns addresses into symbols.
 */
#pragma once

#include "io/mapped_file.h"
#include "sym/symtab.h"

/* Why a module left an address without a name. */
enum sym_cause { SYM_UNUSABLE, SYM_DIFFERS, SYM_STRIPPED, SYM_CAUSES };

/* For more addresses than this, sorting the whole of a file is quicker than a subset for each. */
constexpr size_t SYM_SUBSETS_LIMIT = 8;

/* One file. It lasts as long as its resolver. */
struct sym_module {
	const char *path;        /* where it was found, or else first looked for */
	char *origin;            /* where the file was, if the path is a link in /proc; else NULL */
	struct mapped_file file; /* empty for a file that the user gave */
	struct range member;     /* where in the file the module is, if that is an archive */
	bool is_usable;

	struct report problem;           /* why it is not usable, or what else is wrong with it */
	uint64_t unresolved[SYM_CAUSES]; /* for the caller to count in, in the unit of its total */

	struct sym_options options;
	struct sym_table *table;
	bool is_read;
	struct sym_table *subsets[SYM_SUBSETS_LIMIT];
	uint32_t subset_count;
};

struct sym_resolver *sym_resolver_open(const struct sym_options *, struct report *);
void sym_resolver_close(struct sym_resolver *);

/*
 * A symbol file that the user gave, read with more enum sym_flag. Its faults go straight to the
 * resolver's report. Returns NULL after reporting why it cannot be read.
 */
struct sym_module *sym_resolver_read(struct sym_resolver *, const char *path, unsigned flags);

/* The file at a path of the recorded system, under the root. It may turn out not to be usable. */
struct sym_module *sym_resolver_find(struct sym_resolver *, struct text path);

/*
 * Where a file may be in several places: add a module, try each until one holds, and open it.
 * A relative path counts from the root, or from the current directory if that is NULL.
 */
struct sym_module *sym_resolver_add(struct sym_resolver *);
[[nodiscard]] bool sym_module_try(struct sym_module *, const char *root, struct text path);
bool sym_module_open(struct sym_module *);

/* Stop using a file that has failed a check. The reason follows its path in the warning. */
void sym_module_reject(struct sym_module *, const char *reason);

/* A view of a module's bytes, which is not to be closed. */
struct mapped_file sym_module_bytes(const struct sym_module *);

static inline struct text
sym_module_text(const struct sym_module *module)
{
	const struct mapped_file bytes = sym_module_bytes(module);

	return mapped_file_text(&bytes);
}

/* A module's symbols, which are read on first use. NULL if it has none, or is not usable. */
struct sym_table *sym_module_table(struct sym_module *);

/* All that a tool was to name. */
struct sym_total {
	uint64_t count;
	const char *unit; /* such as "row" or "cycle" */
	const char *name; /* what it wanted for each, such as "symbol" or "class" */
};

/* Warn once for each file that left a part of the total unnamed. Stripped ones share a line. */
void sym_resolver_warn(const struct sym_resolver *, struct sym_total);

/* Report what else is wrong with the files whose symbols were used. */
void sym_resolver_report_faults(const struct sym_resolver *);

/* Warn in the same words of any other cause, if it left something unnamed. */
void sym_warn_unnamed(struct report *, const char *cause, uint64_t unnamed, struct sym_total);
