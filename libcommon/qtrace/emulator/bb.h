/* qtrace.bb: runs of block starts, in the order of their first starts. */
#pragma once

#include "qtrace/emulator/stream.h"

/* A block starts at time, and then repeats more times, stride apart. */
struct qt_run {
	uint64_t time;
	uint64_t stride; /* 0 if there are no repeats */
	uint32_t repeats;
	uint32_t block;
};

constexpr size_t QT_RUN_LIMIT = 4 * QT_VARINT_LIMIT; /* bytes in the file */
constexpr int QT_RUNS_CLOSING_ZEROS = 3;
constexpr int QT_CHUNK_RUNS = 4096;

struct qt_run_chunk {
	uint64_t horizon; /* no run of a later chunk starts before this time */
	bool is_final;    /* the horizon is the end of the recording */
	size_t count;
	struct qt_run runs[QT_CHUNK_RUNS];
};

/* A long stream is decoded ahead, on its own thread. */
struct qt_runs *qt_runs_open(struct qt_trace *);
void qt_runs_close(struct qt_runs *);

/* Whether reading may wait for another process. */
bool qt_runs_may_wait(const struct qt_runs *);

/* The chunk lasts until the next call. NULL after the last. */
const struct qt_run_chunk *qt_runs_next(struct qt_runs *);

/*
 * Stop reading, and report the problem that the caller has found in the runs, or else the stream's
 * own damage, if any. Blocks are certain up to the given time.
 */
enum qt_read qt_runs_finish(struct qt_runs *, const char *problem, uint64_t certain_until);
