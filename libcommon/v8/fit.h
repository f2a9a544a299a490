/* Whether a file's symbols belong to a library. A log has no build ids, only address ranges. */
#pragma once

#include "base/vec.h"
#include "sym/symtab.h"

/* What a log says about one library. */
struct v8_logged_library {
	struct text path;
	VEC(struct range) ranges;  /* one for each executable mapping */
	uint64_t slide;            /* on macOS, a run-time address less its link-time one */
	bool starts_at_file_start; /* and not at the mapping, as before V8 6.4 */
};

/* Whether it is an ELF file with its code, unlike a map or a separate debug file. */
bool v8_has_code_segments(const struct sym_table *);

/* Whether each executable segment of an ELF file has a range of just its size. */
bool v8_fits_segments(const struct sym_table *, const struct v8_logged_library *);

/* For such a file, the link-time address of one that is so far into its logged range. */
[[nodiscard]] bool v8_link_address(const struct sym_table *, const struct v8_logged_library *,
	uint64_t address, uint64_t offset, uint64_t *link_address);

/* Whether some of the symbols are in the ranges as they stand. */
bool v8_lies_inside(const struct sym_table *, const struct v8_logged_library *);

/* Whether the symbols can be counted from the start of the ranges. */
bool v8_fits_relative(const struct sym_table *, const struct v8_logged_library *);
