/* Lay what threads ran on one clock, which counts instructions, and write it as an archive. */
#pragma once

#include "record/names.h"

struct rec_options {
	bool has_accesses;
	bool only_counts;
};

/* What is known of a thread between its turns. */
struct rec_runner {
	uint32_t tid;
	uint32_t tail;    /* of its ring */
	uint32_t block;   /* that it ran last */
	bool has_faulted; /* in that block */
};

struct rec_timeline *rec_timeline_open(
	uint32_t elf_machine, struct rec_options, qtz_sink *, void *context);

/* This adds the names, and ends the archive. */
void rec_timeline_close(struct rec_timeline *, struct rec_names *);

/* Put what has run so far into the archive. */
void rec_timeline_flush(struct rec_timeline *);

const struct rec_numbering *rec_timeline_numbering(const struct rec_timeline *);

/* Learn of a translation, with all that follows it. Returns false if it is malformed. */
[[nodiscard]] bool rec_timeline_translate(struct rec_timeline *, const struct rec_translation *);

/* What follows is this thread's. */
void rec_timeline_switch_to(struct rec_timeline *, uint32_t tid);

/* What a thread runs from now on is counted apart, since it or its addresses have other names. */
void rec_timeline_end_scope(struct rec_timeline *, uint32_t tid);

/* The time is filled in. */
void rec_timeline_event(struct rec_timeline *, struct qt_event);

/* Returns false if it is malformed. */
bool rec_timeline_trap(struct rec_timeline *, const struct rec_runner *, const struct rec_call *);

/* Mark the archive, and tell the user too. */
void rec_timeline_omit(struct rec_timeline *, bool is_the_rest, struct text what, struct report *);

/*
 * Add the words of a ring up to a head. While the thread runs, more may follow of its last block,
 * so that is left. Returns false if the words are malformed.
 */
[[nodiscard]] bool rec_timeline_run(struct rec_timeline *, struct rec_runner *,
	const uint32_t ring[REC_RING_WORDS], uint32_t head, bool is_running);
