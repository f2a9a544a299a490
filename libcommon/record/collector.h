/* qt-record's end of the channels: read them in rounds, reply to their requests, and see threads
 * go. */
#pragma once

#include "record/program.h"
#include "record/timeline.h"

/* The program has been started. */
struct rec_collector *rec_collector_open(struct rec_shared *, struct rec_timeline *,
	struct rec_names *, struct rec_program *, struct report *);

/* This stops the recording, and if that was written marks what it lacks. */
void rec_collector_close(struct rec_collector *, bool is_written);

/* Take what every thread has so far. Returns false once none is left, or recording has stopped. */
[[nodiscard]] bool rec_collect(struct rec_collector *);
