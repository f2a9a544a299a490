/* qt-record's end of the lanes: read them in rounds, answer their requests, and see threads go. */
#pragma once

#include "record/program.h"
#include "record/timeline.h"

/* *fd is for the plugin. Returns NULL after reporting why not. */
struct rec_shared *rec_shared_open(
	uint32_t elf_machine, bool wants_accesses, int *fd, struct report *);
void rec_shared_close(struct rec_shared *);

/* Whether any thread has come to take a lane. */
static inline bool
rec_has_started(const struct rec_shared *shared)
{
	return shared->lanes_used > 0;
}

/* The program has been started. */
struct rec_collector *rec_collector_open(
	struct rec_shared *, struct rec_timeline *, struct rec_program *, struct report *);

/* This stops the recording, and if that was written reports what went untraced. */
void rec_collector_close(struct rec_collector *, bool is_written);

/* Take what every thread has so far. Returns false once none is left, or recording has stopped. */
bool rec_collect(struct rec_collector *) MUST_CHECK;
