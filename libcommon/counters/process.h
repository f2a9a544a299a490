/* What /proc tells of a process, and what a counter file's path tells of its writer. */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"

/* 0 if the text is not all digits, or is no possible pid. */
pid_t pid_of_text(struct text);

/* The pid that writers put in a path, or that of /proc/PID/..., or 0. It proves nothing. */
pid_t pid_in_path(const char *path);

/* Whether this is where a JVM that shares our /tmp keeps its file. */
bool is_local_jvm_path(const char *path);

bool process_is_alive(pid_t);

/* A descriptor that gets readable when the process exits, or -1 with errno set. */
int process_watch(pid_t);

/* Microseconds since it started, or NUMBER_UNKNOWN if it has exited. */
uint64_t process_age(pid_t);

/* Its pid as it sees it, which in a container is another. */
pid_t process_own_pid(pid_t);

/* Replace the buffer's bytes with a file of /proc/PID. Returns false with errno set. */
bool process_read(pid_t, const char *file, struct buffer *);
