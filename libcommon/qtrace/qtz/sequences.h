/* The sequences of qtrace/records.h, from an archive. */
#pragma once

#include "qtrace/qtz/archive.h"

/* block_times.c and timestamps.c decode ahead of the reader, on another thread. */
struct qt_starts *qtz_starts_open(struct qt_trace *);
struct qt_stamps *qtz_stamps_open(struct qt_trace *, enum qt_stream);

/* tables.c */
struct qt_events *qtz_events_open(struct qt_trace *);
struct qt_traps *qtz_traps_open(struct qt_trace *);
struct qt_calls *qtz_calls_open(struct qt_trace *);
