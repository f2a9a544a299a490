/*
 * What went wrong in a run. Library code adds to a report and carries on where it can; the command
 * prints it after the last row. All zeros is an empty report.
 */
#pragma once

#include "base/buffer.h"

/* These are the exit statuses. */
enum status {
	STATUS_OK,      /* a warning at most */
	STATUS_DAMAGED, /* the input is damaged, and its good rows were printed */
	STATUS_FAILED,  /* bad usage, a file of another kind, or a failure to open, read or write */
};

struct report {
	enum status status;     /* the worst so far */
	struct buffer messages; /* each ends in a NUL */
};

/* Add a one-line message, which should start with the file and place that it is about. */
void report_add(struct report *, enum status, const char *format, ...) PRINTF_LIKE(3);
[[gnu::format(printf, 3, 0)]] void report_vadd(
	struct report *, enum status, const char *format, va_list);
void report_copy(struct report *to, const struct report *from);
void report_free(struct report *);

/* The latest message, of which there must be one. It lasts until the next is added. */
struct text report_last(const struct report *);

/* The "s" of "2 rows". */
static inline const char *
plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}
