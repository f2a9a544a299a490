/* Open a tool's files in turn, and tell what each holds from its first lines. */
#pragma once

#include <sys/stat.h>

#include "io/cursor.h"

/* A log does not say how wide its addresses are. */
constexpr int V8_ADDRESS_DIGITS = 16;

enum v8_content {
	V8_CONTENT_ANY,
	V8_CONTENT_LOG,
	V8_CONTENT_CPU_PROFILE,
	V8_CONTENT_HEAP_PROFILE,
	V8_CONTENT_PIN_REPORT,
	V8_CONTENT_ROWS
};

/* The caller sets paths, count, report and content. No paths means standard input. */
struct v8_inputs {
	const char *const *paths;
	size_t count;
	struct report *report;
	enum v8_content content; /* that all must have; the first sets it. Rows are not checked. */

	size_t opened;
	const char *path;
	int64_t written_at;   /* INT64_MAX if it is a pipe */
	struct cursor cursor; /* nothing has been taken from it; the caller takes it over */
};

/*
 * Open the next file that has the right content, reporting those that do not. If its first line
 * tells, no more is waited for. Returns false after the last, or if the only input is an empty
 * pipe.
 */
[[nodiscard]] bool v8_inputs_next(struct v8_inputs *);

/* All that is left of a file that goes with the inputs. It lasts until the cursor is closed. */
struct text v8_read_whole(struct cursor *);

/* In nanoseconds. */
static inline int64_t
v8_written_at(const struct stat *info)
{
	return (int64_t)((uint64_t)info->st_mtim.tv_sec * 1'000'000'000 +
		(uint64_t)info->st_mtim.tv_nsec);
}
