/* The sequences of source.h, from an archive. */
#pragma once

#include "qtrace/archive/archive.h"

/* starts.c and stamps.c decode ahead of the reader, on another thread. */
struct qt_starts *qtz_starts_open(struct qt_trace *);
struct qt_stamps *qtz_stamps_open(struct qt_trace *, enum qt_stream);

/* tables.c */
struct qt_events *qtz_events_open(struct qt_trace *);
struct qt_traps *qtz_traps_open(struct qt_trace *);
struct qt_calls *qtz_calls_open(struct qt_trace *);
