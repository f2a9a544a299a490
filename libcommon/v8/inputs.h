/* Open a tool's files in turn, and tell what each holds from its first lines. */
#pragma once

#include "io/cursor.h"

/* A log does not say how wide its addresses are. */
constexpr int V8_ADDRESS_DIGITS = 16;

enum v8_content { V8_CONTENT_ANY, V8_CONTENT_LOG, V8_CONTENT_PIN_REPORT, V8_CONTENT_ROWS };

/* The caller sets paths, count, report and content. No paths means standard input. */
struct v8_inputs {
	const char *const *paths;
	size_t count;
	struct report *report;
	enum v8_content content; /* that all must have; the first sets it. Rows are not checked. */

	size_t opened;
	const char *path;
	struct cursor cursor; /* nothing has been taken from it; the caller takes it over */
};

/*
 * Open the next file that has the right content, reporting those that do not. If its first line
 * tells, no more is waited for. Returns false after the last, or if the only input is an empty
 * pipe.
 */
[[nodiscard]] bool v8_inputs_next(struct v8_inputs *);
