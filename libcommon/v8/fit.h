/* Whether a file's symbols belong to a library. A log has no build ids, only addresses. */
#pragma once

#include "base/vec.h"
#include "sym/location.h"

/* What a log says about one library. */
struct v8_logged_library {
	struct text path;
	VEC(struct range) ranges;  /* one for each executable mapping */
	uint64_t slide;            /* on macOS, a run-time address less its link-time one */
	bool starts_at_file_start; /* and not at the mapping, as before V8 6.4 */
};

constexpr size_t V8_BUILTIN_SAMPLES = 128;

/* Where some of the builtins were logged. All zeros is none. */
struct v8_builtin_samples {
	size_t seen;
	char first_symbol[128];
	size_t count;
	uint64_t addresses[V8_BUILTIN_SAMPLES];
};

enum v8_verdict { V8_CANNOT_TELL, V8_AGREES, V8_DIFFERS };

void v8_sample_builtin(struct v8_builtin_samples *, struct text name, uint64_t address);

/* V8 may run a copy of its builtins, so only their distances are held against a file's. */
enum v8_verdict v8_check_builtins(struct sym_module *, const struct v8_builtin_samples *);

/* What was found at an address where the log says that a function starts. */
enum v8_verdict v8_check_entry(const struct sym_location *);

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
