/* The threads of the program: who is running, who is yet to start, and how each one ends. */
#pragma once

#include "record/program.h"
#include "record/timeline.h"

struct rec_thread {
	uint32_t tid;
	uint32_t tgid;
	uint64_t group_status; /* if another thread has ended its process; else NUMBER_UNKNOWN */
	uint64_t spawned;      /* in microseconds; 0 once it has a lane */
};

struct rec_roster {
	struct rec_timeline *timeline;
	struct rec_program *program;
	struct rec_thread *threads;
	size_t count, capacity;

	uint64_t exec_count;
	struct table exec_paths; /* the first few */
};

/* This records the program's own start. */
void rec_roster_init(struct rec_roster *, struct rec_timeline *, struct rec_program *);

/* This reports the programs that went untraced. */
void rec_roster_free(struct rec_roster *, struct report *);

void rec_roster_spawn(struct rec_roster *, uint32_t parent, uint32_t tid, uint32_t tgid);

/* A thread has come for a lane. Returns false if it must wait for its parent to tell of it. */
bool rec_roster_admit(struct rec_roster *, uint32_t tid, uint32_t tgid, uint32_t forker) MUST_CHECK;

/* How a thread that has gone meant to. Tell of all that went together before any is ended. */
struct rec_ending {
	uint32_t tid;
	enum rec_intent intent;
	uint32_t exit_code;
	struct text path; /* of an exec */
};

void rec_roster_foresee(struct rec_roster *, const struct rec_ending *);
void rec_roster_end(struct rec_roster *, const struct rec_ending *);

/* Give up on the threads that were spawned but died before they ran. */
void rec_roster_prune(struct rec_roster *);
