/* The sequences of qtrace/records.h, from an archive. */
#pragma once

#include "qtrace/qtz/archive.h"

/* block_times.c and timestamps.c decode ahead of the reader, on another thread. */
struct qt_block_times *qtz_block_times_open(struct qt_trace *);
struct qt_timestamps *qtz_timestamps_open(struct qt_trace *, enum qt_stream);

/* tables.c */
struct qt_events *qtz_events_open(struct qt_trace *);
struct qt_raw_exceptions *qtz_raw_exceptions_open(struct qt_trace *);
struct qt_calls *qtz_calls_open(struct qt_trace *);
