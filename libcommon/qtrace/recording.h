/*
 * What only qt-record's archives have, from version 2 on. The sequences behave as those of
 * records.h.
 */
#pragma once

#include "qtrace/records.h"

/*
 * How often one thread ran a block, from a time on. It is the thread that ran at that time, and its
 * name and the file at the block's address stayed the same. A block's cycles are its instructions.
 */
struct qt_count {
	uint64_t time;
	uint64_t block;
	uint64_t count;
};

/* Whether the trace has counts that cover all of its blocks. A pair may come more than once. */
bool qt_has_counts(const struct qt_trace *);

struct qt_counts *qt_counts_open(struct qt_trace *);
void qt_counts_close(struct qt_counts *);
[[nodiscard]] enum qt_read qt_counts_next(struct qt_counts *, struct qt_count *);

/* Archives store these numbers. */
enum qt_trap_kind {
	QT_TRAP_SYSCALL,
	QT_TRAP_SIGNAL, /* it came between two blocks */
	QT_TRAP_FAULT,  /* a signal for the block's last instruction, which did not complete */
};

constexpr size_t QT_TRAP_ARGUMENTS = 6;

/* A system call, as of its return, or a signal, as of its delivery. */
struct qt_trap {
	uint64_t time;
	uint64_t pid;
	uint64_t block; /* that the thread ran last, or 0 */
	enum qt_trap_kind kind;
	uint64_t number; /* NUMBER_UNKNOWN if QEMU did not show which signal it was */
	bool has_result;
	int64_t result;
	/* Those that the call does not take are 0. A fault has its address first, if has_result. */
	uint64_t arguments[QT_TRAP_ARGUMENTS];
	const struct text *texts; /* of the arguments that are strings; they last until the next */
	size_t text_count;
};

bool qt_has_traps(const struct qt_trace *);

struct qt_traps *qt_traps_open(struct qt_trace *);
void qt_traps_close(struct qt_traps *);
[[nodiscard]] enum qt_read qt_traps_next(struct qt_traps *, struct qt_trap *);

/* A file in which code ran. */
struct qt_named_file {
	struct text path;
	struct text build_id;
	uint64_t checksum; /* XXH3 of its bytes, if it has no build id */
	uint64_t bias;     /* a link-time address of code less its offset in the file */
};

/* A function that ran, at its link-time addresses and with the name in its file. */
struct qt_function {
	struct range range;
	struct text name;
};

/* Each file is visited with no function, and then with each of its own. The texts do not last. */
typedef void qt_name_visitor(
	void *argument, const struct qt_named_file *, const struct qt_function *);
void qt_visit_names(const struct qt_trace *, qt_name_visitor *, void *argument);

/* Report what the recorder could not record. Returns how many things that is. */
size_t qt_report_omissions(const struct qt_trace *, struct report *);
