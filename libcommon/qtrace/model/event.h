/* Something that happened to a thread or its address space. */
#pragma once

#include "base/number.h"

/* Archives store these numbers. */
enum qt_event_kind {
	QT_FORK,
	QT_CLONE,
	QT_SWITCH,
	QT_EXEC,
	QT_MMAP,
	QT_MUNMAP,
	QT_EXIT,
	QT_KTHREAD,
	QT_NAME,
	QT_SYMBOL_ADD,
	QT_SYMBOL_REMOVE,
};

/* A number that an event's kind does not have is NUMBER_NONE. */
struct qt_event {
	enum qt_event_kind kind;
	uint64_t time;
	uint64_t pid; /* the thread that was running */
	uint64_t arg; /* the new, next or renamed thread, or the wait status */
	uint64_t tgid;
	uint64_t start;
	uint64_t end;
	uint64_t file_offset;
	const struct text *texts; /* exec's arguments, or one path or name */
	size_t text_count;
	struct text build_id; /* the bytes of a mapped file's, if they were recorded */
};

const char *qt_event_name(enum qt_event_kind);

/* An event that has none of the other numbers, and no texts. */
struct qt_event qt_blank_event(enum qt_event_kind, uint64_t time);
