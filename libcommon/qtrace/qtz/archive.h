/* A .qtz archive as the storage of a trace. */
#pragma once

#include "qtrace/qtz/file.h"
#include "qtrace/storage.h"

/* Take the trace's path for an archive, and set storage, stored and target. */
[[nodiscard]] bool qtz_archive_open(struct qt_trace *);

/* The chunks that a writer has flushed so far, as a trace. The mapped file is borrowed. */
struct qt_trace *qtz_open_unfinished(const char *name, const struct mapped_file *, struct report *);

/* NULL if the trace is stored in another way. */
struct qtz_file *qtz_file_of(const struct qt_trace *);
