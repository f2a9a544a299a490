/* The inside of a symbol table, for the files of sym/ and the readers in sym/formats/. */
#pragma once

#include "base/arena.h"
#include "base/selection.h"
#include "base/table.h"
#include "base/vec.h"
#include "io/mapped_file.h"
#include "sym/demangle.h"
#include "sym/doubts.h"
#include "sym/image/image.h"
#include "sym/symtab.h"

/* How far an entry reaches. The next entry is the one with the next higher start. */
enum sym_reach {
	SYM_SIZED,    /* to its end, around any entries inside it */
	SYM_TO_NEXT,  /* to its end or the next entry, whichever comes first */
	SYM_LABEL,    /* the same, but it is dropped if it lies inside a sized entry */
	SYM_ELF_CODE, /* as SYM_TO_NEXT, and its size has no say among its aliases */
};

/* In place of a length: the name ends in a NUL. Not touching it saves reading it from the disk. */
constexpr int SYM_C_STRING = (1 << 23) - 1;

/* A name as its file gives it. There may be millions, so this is packed into 32 bytes. */
struct sym_entry {
	uint64_t start;
	uint64_t end;
	const char *name; /* in a mapped file or the arena */
	uint32_t object;  /* an id in the table's objects, or 0 */
	uint32_t name_length : 23;
	uint32_t reach : 3;
	uint32_t is_code : 1;
	uint32_t is_function : 1;    /* typed so, in an ELF file */
	uint32_t is_variable : 1;    /* writable, in a symbol list */
	uint32_t is_last_resort : 1; /* it yields to any other name at its address */
	uint32_t is_open_ended : 1;  /* end is for now the id of its part: see sym_add_to_part */
	uint32_t is_ranked : 1;      /* its aliases have been put in order */
};

struct sym_table {
	const char *path;
	struct sym_options options;
	struct report *report;
	size_t earlier_messages; /* their length, since other files may share the report */
	struct mapped_file mapped;
	bool owns_mapped;
	struct arena arena;
	bool is_subset;

	/* From the reader. */
	struct sym_facts facts;
	enum sym_dialect dialect;
	bool last_wins; /* where entries overlap, the later one does, rather than the inner one */
	uint32_t timestamp; /* of a Windows link, or 0 */
	struct sym_entry *entries;
	size_t entry_count, entry_capacity;
	struct table objects;
	struct table parts; /* the highest address of each */
	VEC(struct range) code;
	VEC(struct sym_segment) segments;
	struct sym_image image; /* whole only under SYM_IMAGE */
	struct sym_doubts doubts;
	struct sym_sources *sources; /* under SYM_LINES */
	struct table refused_files;  /* the companions that have been reported */
	void *reader_state;          /* if the reader has more to do later */
	void (*close_reader)(void *state);

	/* From sym_sort. A symbol's id is its place in the order. */
	uint32_t *order;
	struct range_map ranges;
	struct table readable_names;
};

/* Put the entries that share the start of this one in order, with the best name first. */
void sym_rank_aliases(struct sym_table *, uint32_t id);

static inline bool
sym_has_fault(const struct sym_table *table)
{
	return table->report->status != STATUS_OK &&
		table->report->messages.length > table->earlier_messages;
}

static inline struct sym_entry *
sym_entry_of(const struct sym_table *table, uint32_t id)
{
	return &table->entries[table->order[id]];
}

static inline struct text
sym_entry_name(const struct sym_entry *entry)
{
	if (entry->name_length == SYM_C_STRING)
		return text_of(entry->name);
	return (struct text){ entry->name, entry->name_length };
}
