/*
 * The symbols of one file, in any format, at their link-time addresses. A symbol is known by an
 * id, and ids count up with the address. Texts last as long as the table.
 */
#pragma once

#include "base/rangemap.h"
#include "base/report.h"
#include "base/selection.h"
#include "io/mapped_file.h"
#include "sym/space.h"

constexpr uint32_t SYM_NONE = RANGE_MAP_NONE;

enum sym_flag {
	SYM_CODE_ONLY = 1 << 0,         /* leave out data, where the format tells it from code */
	SYM_KERNEL = 1 << 1,            /* local labels are symbols too */
	SYM_MANGLED = 1 << 2,           /* sym_name keeps names as they are */
	SYM_LINES = 1 << 3,             /* lines.h will be asked for files and lines */
	SYM_INLINES = 1 << 4,           /* and for inlined calls */
	SYM_UNSORTED = 1 << 5,          /* put off the sorting: see sym_sort */
	SYM_QUIET_IF_STRIPPED = 1 << 6, /* leave it to the caller to tell of lacks_debug_file */
	SYM_NO_DATA_IN_CODE = 1 << 7,   /* leave out the data inside sections of code */
	SYM_CODE_POINTERS = 1 << 8,     /* addresses may have the bit that marks Thumb code */
	SYM_RETURNS = 1 << 9,           /* each address follows a call, and the call is looked up */
	SYM_IMAGE = 1 << 15,            /* image/runs.h will be asked for every byte */
	SYM_QUIET_IF_NO_LINES = 1 << 16, /* do not warn of a file that has none */
};

struct sym_options {
	unsigned flags;
	const char *root; /* under which separate debug files are looked for; NULL for "/" */
};

/* What a file says about the program as a whole. */
struct sym_facts {
	uint64_t link_base; /* the address that a load address stands for */
	unsigned address_digits;
	unsigned word_shift;   /* 1 if addresses count 16-bit words, as on C2000 */
	unsigned elf_machine;  /* 0 if the file is not ELF */
	bool has_thumb;        /* bit 0 of a code address only marks the instruction set */
	bool is_relocatable;   /* an object file or kernel module, which has no addresses yet */
	bool lacks_debug_file; /* it is stripped, and names one that was not found */
	struct text module;    /* the program's name, or else the file's */
	struct text build_id;  /* the bytes of an ELF file's; else empty */
};

/* Bytes of the file that are loaded at an address. */
struct sym_segment {
	uint64_t file_offset;
	uint64_t size;
	uint64_t address;
	uint64_t memory_size; /* with its .bss */
	bool is_code;
};

struct sym_symbol {
	uint64_t start;
	uint64_t end;
	struct text raw_name; /* empty for a range of which only the object is known */
	struct text object; /* the object file or kernel module; empty if the file does not tell */
	bool is_code;
	bool is_stand_in; /* for stripped code: its section's name, or its file and offset */
};

/*
 * Returns NULL after reporting why not. Debug information is read when it is first needed, so the
 * report must last as long as the table. For a Windows program, the map beside it is read.
 */
struct sym_table *sym_open(const char *path, const struct sym_options *, struct report *);
void sym_close(struct sym_table *);

/* Read a file that is open already. It must outlive the table. */
struct sym_table *sym_open_mapped(
	const char *path, const struct mapped_file *, const struct sym_options *, struct report *);

/* A table of no file. Add functions, whose names are copied, and then sort it. */
struct sym_table *sym_open_empty(const char *name, const struct sym_options *, struct report *);
void sym_add_function(struct sym_table *, struct range, struct text raw_name);

/* Under SYM_UNSORTED, call one of these before asking for symbols. */
void sym_sort(struct sym_table *);

/* A quick table that is right for one range only. It borrows from the whole, which is unsorted. */
struct sym_table *sym_subset(const struct sym_table *whole, struct range);
bool sym_is_sorted(const struct sym_table *);

const struct sym_facts *sym_facts(const struct sym_table *);

/* From an address to the id of the symbol that covers it, or SYM_NONE. */
const struct range_map *sym_ranges(const struct sym_table *);

/* Quicker than sym_get. */
uint64_t sym_start(const struct sym_table *, uint32_t id);

struct sym_symbol sym_get(struct sym_table *, uint32_t id);

/* The name for people, made on first use. NULL bytes if the symbol has none. */
struct text sym_name(struct sym_table *, uint32_t id);

/* Demangle any name of this file. The result lasts as long as the table. */
struct text sym_readable(struct sym_table *, struct text raw_name);

/* The next distinct name at the same address as a symbol, or SYM_NONE. */
uint32_t sym_next_alias(struct sym_table *, uint32_t id);

/* The next named symbol at a higher address, or SYM_NONE. Start from SYM_NONE. */
uint32_t sym_next(struct sym_table *, uint32_t id);

/* Whether an address is in a section of code, named or not, as far as the format tells. */
bool sym_holds_code(const struct sym_table *, uint64_t address);

/* The loaded segments of an ELF file, in its own order. Other formats have none. */
const struct sym_segment *sym_segments(const struct sym_table *, size_t *count);

/* The bytes of the file from an offset on. */
struct text sym_file_bytes(const struct sym_table *, uint64_t file_offset);

/* The bias of an ELF file, from one mapping of its code. Returns false if that maps no code. */
[[nodiscard]] bool sym_bias_of_mapping(
	const struct sym_table *, const struct sym_mapping *, uint64_t *bias);

/* Whether a link-time address is in a segment, or in the .bss after one. */
bool sym_is_loaded(const struct sym_table *, uint64_t address);

/* The link-time address of a byte of the file. Returns false if no segment loads it. */
[[nodiscard]] bool sym_address_of_offset(
	const struct sym_table *, uint64_t file_offset, uint64_t *address);
