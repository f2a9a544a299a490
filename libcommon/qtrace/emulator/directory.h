/* The emulator's directory as the storage of a trace. */
#pragma once

#include "qtrace/storage.h"

/* Whether a path names a directory, or a stream in one. */
bool qt_is_directory(const char *path);

/* Take the trace's path for a directory or a stream in it, and set storage, stored and target. */
[[nodiscard]] bool qt_directory_open(struct qt_trace *);
