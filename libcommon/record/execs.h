/* The programs that the command starts: whether QEMU can follow each, and those that it did not. */
#pragma once

#include "record/mappings.h"
#include "record/program.h"

/* An exec that a thread is about to make. All zeros is none. */
struct rec_exec {
	struct buffer words;     /* each with a NUL */
	struct rec_image *image; /* if it can be followed */
	char *obstacle;          /* else why not */
};

struct rec_execs {
	struct rec_launcher *launcher; /* for the caller to fill in */
	VEC(struct rec_image *) images;
	uint64_t unfollowed;
	struct buffer obstacles; /* the first few that differ */
	size_t obstacle_count;
};

/* It lasts until the close. */
struct rec_image *rec_execs_add_image(struct rec_execs *, const char *path);

/* Take the text of a REC_FIND, and replace it with that of the reply. Returns the new length. */
size_t rec_execs_find(struct rec_execs *, uint32_t tid, const struct rec_image *current, char *text,
	size_t length, int shared_fd, struct rec_exec *);

/* The exec has happened outside QEMU. */
void rec_execs_note_unfollowed(struct rec_execs *, const struct rec_exec *);

void rec_exec_free(struct rec_exec *);

/* This marks the archive with the programs that were not followed. */
void rec_execs_close(struct rec_execs *, struct rec_timeline *, struct report *);
