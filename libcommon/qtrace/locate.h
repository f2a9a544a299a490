/* From an address in a thread to its file and symbol, by the rules in qt-sym(1). */
#pragma once

#include "qtrace/model/history.h"
#include "sym/location.h"

/* Unknown text has NULL bytes, and an unknown number is NUMBER_UNKNOWN. */
struct qt_location {
	struct sym_location in_file;
	struct text object;
	struct text symbol;   /* also for code that is in no file */
	uint64_t offset;      /* into the symbol */
	const char *mode;     /* "kernel", "program", "library" or NULL */
	uint64_t *unresolved; /* where to count it, if the user could supply what is missing */
};

struct qt_symbol_options {
	const char *root;   /* of the recorded system's files; NULL for "/" */
	const char *kernel; /* its symbols, or NULL */
	unsigned flags;     /* SYM_MANGLED, SYM_LINES and SYM_INLINES */
	bool names_data;    /* as well as code */
	bool skip_symbols;  /* objects and modes are enough, for code */
};

/* Returns NULL after reporting why not.  */
struct qt_locator *qt_locator_open(
	const struct qt_trace *, const struct qt_symbol_options *, struct report *);
void qt_locator_close(struct qt_locator *);

/* The memory is NULL if it is unknown, which leaves the kernel's addresses. */
struct qt_location qt_locate(struct qt_locator *, const struct qt_memory *, uint64_t address);

/* Warn, once for each cause, of how much of the total was counted as unnamed. */
void qt_locator_warn(const struct qt_locator *, struct sym_total);

typedef void qt_symbol_visitor(void *argument, const struct qt_location *);

/* Visit the symbols of the kernel and of every mapped file, at their link-time addresses. */
void qt_locator_list(
	struct qt_locator *, const struct qt_history *, qt_symbol_visitor *, void *argument);
