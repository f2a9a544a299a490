/* The threads of the program: who is running, who is yet to start, and how each one ends. */
#pragma once

#include "record/execs.h"

/* One that is killed stays until the end of its process tells why. */
enum rec_thread_state { REC_SPAWNED, REC_ADMITTED, REC_KILLED };

struct rec_thread {
	uint32_t tid;
	uint32_t tgid;
	enum rec_thread_state state;
	uint64_t group_status; /* if another thread has ended its process; else NUMBER_UNKNOWN */
	struct rec_image *image;
	uint64_t perf_map_offset; /* of the main thread */
};

struct rec_thread_table {
	struct rec_timeline *timeline;
	struct rec_program *program;
	struct rec_thread *threads;
	size_t count, capacity;
};

/* This records the program's own start. */
void rec_thread_table_init(
	struct rec_thread_table *, struct rec_timeline *, struct rec_program *, struct rec_image *);
void rec_thread_table_free(struct rec_thread_table *);

/* NULL if there is none. It lasts until the table changes. */
struct rec_thread *rec_thread_table_find(const struct rec_thread_table *, uint32_t tid);

/* Count apart what the threads of a process run from now on. */
void rec_thread_table_end_scopes(const struct rec_thread_table *, uint32_t tgid);

void rec_thread_table_spawn(
	struct rec_thread_table *, uint32_t parent, uint32_t tid, uint32_t tgid);

/* A thread has come for a channel. Returns false if it must wait for its parent to tell of it. */
[[nodiscard]] bool rec_thread_table_admit(
	struct rec_thread_table *, uint32_t tid, uint32_t tgid, uint32_t forker);

void rec_thread_table_rename(struct rec_thread_table *, uint32_t tid, struct text name);

/* How a thread that has gone meant to. */
struct rec_ending {
	enum rec_intent intent;
	uint32_t exit_code;
	const struct rec_exec *exec;
};

/* After an exec, end the other threads of the process first. */
void rec_thread_table_end(struct rec_thread_table *, uint32_t tid, const struct rec_ending *);

/* Record the end of the threads that were killed, before they ran too, as far as it is known. */
void rec_thread_table_finish(struct rec_thread_table *);

/* Whether the system has no such thread, or only its corpse. */
bool rec_is_dead(uint32_t tid);
