/* The names that an archive keeps, as modules that stand in for files that are gone or changed. */
#pragma once

#include "qtrace/trace.h"
#include "sym/resolver.h"

/* The flags are of enum sym_flag. The archive is read on first use. */
struct qt_stored_names *qt_stored_names_open(const struct qt_trace *, unsigned flags);
void qt_stored_names_close(struct qt_stored_names *);

struct qt_stored_file {
	struct sym_module module;
	uint64_t bias; /* a link-time address less its offset in the file */
};

/*
 * What stands in for a mapping's file, or NULL if the archive has nothing or no need of that. The
 * table is that of the file as it is now, or NULL.
 */
struct qt_stored_file *qt_stored_names_replace(
	struct qt_stored_names *, const struct sym_mapping *, const struct sym_table *);
