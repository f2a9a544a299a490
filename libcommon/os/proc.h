/* What /proc tells of a process or thread. */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"
#include "base/selection.h"

/* 0 if the text is not all digits, or is no possible pid. */
pid_t pid_of_text(struct text);

/* The path of an entry of /proc/PID, for free(). */
char *proc_path(pid_t, const char *entry);

/* A descriptor for reading an entry, or -1 with errno set. */
int proc_open(pid_t, const char *entry);

/* Replace the buffer's bytes with those of an entry. Returns false with errno set. */
bool proc_read(pid_t, const char *entry, struct buffer *);

/*
 * A path, for free(), that leads to a mapped file even if that was deleted. Unless the file is the
 * program, only root may follow it.
 */
char *proc_mapped_file(pid_t, struct range mapping, uint64_t inode);

struct proc_stat {
	char state;           /* as ps(1) shows it; X if the file cannot be read */
	uint64_t start_ticks; /* since boot, or NUMBER_UNKNOWN */
};

/* A thread's own id works too. */
struct proc_stat proc_stat(pid_t);

bool proc_is_alive(pid_t);

/* Microseconds since it started, or NUMBER_UNKNOWN if it has exited. */
uint64_t proc_age(pid_t);

/* Its pid as it sees it, which in a container is another. */
pid_t proc_own_pid(pid_t);

/* A descriptor that gets readable when the process exits, or -1 with errno set. */
int proc_watch(pid_t);
