/* Where native symbols come from: the files that logs name, and maps that the user gives. */
#pragma once

#include "base/names.h"
#include "base/vec.h"
#include "sym/location.h"
#include "sym/proc_maps.h"
#include "v8/fit.h"
#include "v8/source/scripts.h"

/* A map from the user. */
struct v8_given_map {
	struct text library; /* a logged path or its base name; empty if the user did not say */
	struct sym_module *module;
	bool is_used;
};

struct v8_binaries {
	struct sym_resolver *resolver;
	VEC(struct v8_given_map) maps;
	struct names paths;
	struct report *report;
	struct v8_scripts *sources; /* which take the source maps among the given files */
	bool has_root;
	int64_t log_time; /* when the log at hand was last written, in nanoseconds; or INT64_MAX */

	/* The executable ones of the saved /proc/PID/maps that the user gave. */
	VEC(struct sym_region) regions;
	const char *regions_path;
	bool are_regions_wanted, are_regions_used;

	/* Ticks in native code, which are worth a warning. */
	uint64_t unlisted_ticks; /* in no library */
	struct v8_doubt {
		const char *path; /* of the first such file */
		uint64_t ticks;
	} withheld, doubted; /* in files that are newer than the log */
};

enum v8_placing { V8_BY_FILE_OFFSET, V8_ABSOLUTE, V8_RELATIVE };

/* How a library's addresses get their names. */
struct v8_binding {
	struct sym_module *module; /* NULL if they get none */
	enum v8_placing placing;
	uint64_t *unnamed_ticks; /* to count in, if that is worth a warning */
	struct v8_doubt *doubt;  /* until an address in the log shows the file to be right */
};

void v8_binaries_init(struct v8_binaries *, const char *root, struct report *);

/* This warns of the files that were missing, wrong or of no use. */
void v8_binaries_free(struct v8_binaries *, uint64_t tick_count);

/* From lines of "[PATH=]MAP". Returns false after reporting that a map cannot be read. */
[[nodiscard]] bool v8_binaries_add_maps(struct v8_binaries *, const char *lines);

/* Load a library's symbols. The other libraries of its log may be a better match for a map. */
struct v8_binding v8_binaries_bind(struct v8_binaries *, const struct v8_logged_library *,
	const struct v8_logged_library *const all[], size_t count,
	const struct v8_builtin_samples *);

/* Stop using a file that the log has shown to be another, after it has named so many ticks. */
void v8_binaries_reject(struct v8_binaries *, struct v8_binding *, uint64_t named_ticks);

/* What is at an address, which is so far into its logged range. */
struct sym_location v8_binding_locate(const struct v8_binding *, const struct v8_logged_library *,
	uint64_t address, uint64_t offset);

/* For an address in no library: the map that has a symbol there, or NULL. */
struct v8_given_map *v8_binaries_find_absolute(
	struct v8_binaries *, uint64_t address, bool has_libraries, struct sym_location *);
