/* What a counter file's path tells of its writer. */
#pragma once

#include <sys/stat.h>

#include "os/proc.h"

/* The pid that writers put in a path, or that of /proc/PID/..., or 0. It proves nothing. */
pid_t pid_in_path(const char *path);

/* Whether this is where a JVM that shares our /tmp keeps its file. */
bool is_local_jvm_path(const char *path);

/* Whether a file has the process's user as its owner, and no other process has locked it. */
bool process_may_own(pid_t, const struct stat *);
