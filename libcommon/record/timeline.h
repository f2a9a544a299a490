/* Lay what threads ran on one clock, which counts instructions, and write it as an archive. */
#pragma once

#include "qtrace/qtz/writer.h"
#include "record/shared.h"

struct rec_timeline *rec_timeline_open(
	uint32_t elf_machine, bool has_accesses, qtz_sink *, void *context);

/* This ends the archive. */
void rec_timeline_close(struct rec_timeline *);

/* Learn of a translation, with all that follows it. Returns false if it is malformed. */
[[nodiscard]] bool rec_timeline_translate(struct rec_timeline *, const struct rec_translation *);

/* What follows is this thread's. */
void rec_timeline_switch_to(struct rec_timeline *, uint32_t tid);

/* The time is filled in. */
void rec_timeline_event(struct rec_timeline *, struct qt_event);

/*
 * Add the words of a ring from *tail to a head, and move *tail on. While the thread runs, more
 * accesses may follow its last block, so that is left. Returns false if the words are malformed.
 */
[[nodiscard]] bool rec_timeline_run(struct rec_timeline *, uint32_t tid,
	const uint32_t ring[REC_RING_WORDS], uint32_t *tail, uint32_t head, bool is_running);
