/*
 * Write a .qtz archive from the records of a trace, a chunk at a time and without seeking.
 *
 * Give the records of each stream in order. Before a batch of blocks, give their code and their
 * exceptions, and the other records up to and including the time of the start that follows them. A
 * chunk then stands on its own if the rest of the archive is lost. Giving records earlier does no
 * harm.
 */
#pragma once

#include "qtrace/qtz/records.h"

/* Takes the bytes of the archive in order. It deals with its own failures. */
typedef void qtz_sink(void *context, struct text bytes);

/* This writes the header. The subject must be one that qtz_target knows. */
struct qtz_writer *qtz_writer_open(const struct qtz_subject *, qtz_sink *, void *context);

/* Write all that has been given as a chunk. The writer also does so when one is full. */
void qtz_writer_flush(struct qtz_writer *);

/* Write the last chunk and the index. An archive that lacks them reads as cut. */
void qtz_writer_finish(struct qtz_writer *);
void qtz_writer_close(struct qtz_writer *);

/* At any time; the last that is given holds. */
void qtz_write_facts(struct qtz_writer *, const struct qt_header *);

/* Blocks are numbered in this order, from an empty block 0. */
void qtz_write_code(struct qtz_writer *, const struct qtz_block *);

void qtz_write_event(struct qtz_writer *, const struct qt_event *);
void qtz_write_raw_exception(struct qtz_writer *, const struct qt_raw_exception *);
void qtz_write_call(struct qtz_writer *, const struct qt_call *);

/* Loads, stores, or instruction starts that go with no batch of blocks. */
void qtz_write_timestamps(struct qtz_writer *, enum qt_stream, const struct qt_timestamp_batch *);

constexpr size_t QTZ_BATCH_INSNS_LIMIT = 1 << 21;

/*
 * The next blocks, at least one, and the instructions that started from the first of them up to the
 * start that follows them. NULL stands for an instruction in every cycle.
 */
void qtz_write_blocks(
	struct qtz_writer *, const struct qt_block_batch *, const struct qt_timestamp_batch *insns);

/* What follows is for recordings of programs. Counts may come long after their blocks. */

void qtz_write_trap(struct qtz_writer *, const struct qt_trap *);
void qtz_write_count(struct qtz_writer *, const struct qt_count *);

/* A file, and then its functions. */
void qtz_write_named_file(struct qtz_writer *, const struct qt_named_file *);
void qtz_write_function(struct qtz_writer *, const struct qt_function *);

/* Readers will report the message, and if the rest of the run is missing, as damage. */
void qtz_write_omission(struct qtz_writer *, bool is_the_rest, struct text message);

/* What follows is for traces that were recorded by the emulator. */

constexpr size_t QTZ_PIECE_LIMIT = 1 << 20;

/* The next piece of the list of Dalvik methods. Give it all before any blocks. */
void qtz_write_dexlist(struct qtz_writer *, struct text piece);

/* The stream broke off after the records given so far. Readers will report the message. */
void qtz_write_fault(struct qtz_writer *, enum qt_stream, struct text message);

/* The streams contradict each other here, which a reader must not seek past unawares. */
void qtz_write_barrier(struct qtz_writer *);

/*
 * The stream's file differs from what its records give: from an offset on, it is just this piece.
 */
void qtz_write_amendment(struct qtz_writer *, enum qt_stream, uint64_t offset, struct text piece);
