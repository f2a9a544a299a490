/* The counter files on this machine. */
#pragma once

#include "base/report.h"

/* Pointers last until the visitor returns. */
struct found_source {
	uint64_t pid; /* of a process that has the file, or NUMBER_NONE */
	const char *family;
	const char *path;
	const char *name;    /* of the file, as the process knows it */
	struct text process; /* empty if there is none */
	struct text command; /* its arguments, joined by spaces */
};

typedef void source_visitor(void *argument, const struct found_source *);

/*
 * Those of some processes, given by pid. If none is given: those of every process that we may look
 * into, and then the files that are left in the usual places.
 */
void discover_sources(
	const char *const pids[], size_t count, source_visitor *, void *argument, struct report *);
