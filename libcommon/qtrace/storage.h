/*
 * What stands behind records.h: one way of storing a trace, chosen by qt_open. streams/ reads the
 * emulator's directories, and archive/ reads .qtz files.
 */
#pragma once

#include "base/vec.h"
#include "io/cursor.h"
#include "qtrace/records.h"

/* A storage's own sequences begin with these, and leave the read state to trace.c. */
struct qt_block_times {
	enum qt_read (*next)(struct qt_block_times *, struct qt_block_batch *);
	void (*close)(struct qt_block_times *);
	struct qt_read_state *read_state;
};

struct qt_timestamps {
	enum qt_read (*next)(struct qt_timestamps *, struct qt_timestamp_batch *);
	void (*close)(struct qt_timestamps *);
	uint64_t wanted_from;
	struct qt_read_state *read_state;
};

struct qt_events {
	enum qt_read (*next)(struct qt_events *, struct qt_event *);
	void (*close)(void *);
	struct qt_read_state *read_state;
};

struct qt_raw_exceptions {
	enum qt_read (*next)(struct qt_raw_exceptions *, struct qt_raw_exception *);
	void (*reject)(struct qt_raw_exceptions *);
	void (*close)(void *);
	struct qt_read_state *read_state;
};

struct qt_calls {
	enum qt_read (*next)(struct qt_calls *, struct qt_call *);
	void (*close)(void *);
	struct qt_read_state *read_state;
};

/* A function that fails reports why. */
struct qt_storage {
	bool (*reopen)(struct qt_trace *, const struct qt_trace *original);
	void (*close)(struct qt_trace *);

	/* The time just after the last that the blocks tell of. It reports nothing. */
	uint64_t (*find_end)(struct qt_trace *);

	/* Called before any sequence is opened: see qt_open_part. NULL if it cannot seek. */
	void (*seek)(struct qt_trace *, struct range time);

	bool (*has_stream)(const struct qt_trace *, enum qt_stream);

	/* A stream's bytes, in the emulator's format. An archive has them only for the dexlist. */
	bool (*open_stream)(const struct qt_trace *, enum qt_stream, struct cursor *);

	/* Set the header and the code's name, qt_code_add each block, and mark a damaged stream. */
	bool (*load_code)(struct qt_trace *);

	struct qt_block_times *(*open_block_times)(struct qt_trace *);
	struct qt_timestamps *(*open_timestamps)(struct qt_trace *, enum qt_stream);
	struct qt_events *(*open_events)(struct qt_trace *);
	struct qt_raw_exceptions *(*open_raw_exceptions)(struct qt_trace *);
	struct qt_calls *(*open_calls)(struct qt_trace *);
};

struct qt_code_table {
	char *name; /* of its stream, for messages; NULL until it is loaded */

	VEC(struct qt_code) blocks;
	struct buffer bytes;
	uint32_t *offsets; /* into the bytes, of each word and of the end */
	size_t word_count, offset_capacity;
};

struct qt_trace {
	char *path;
	struct report *report;

	const struct qt_storage *storage;
	void *stored; /* the storage's own state */
	const struct qt_target *target;

	struct qt_header header;
	struct qt_code_table code;
	struct qt_read_state read_states[QT_STREAM_COUNT];
};

/* A trace that has no storage yet. */
struct qt_trace *qt_trace_new(const char *path, struct report *);

/* The trace if its storage could be opened. Else it is closed, and NULL comes back. */
struct qt_trace *qt_trace_if(struct qt_trace *, bool is_open);

/*
 * Add the next block, whose first is set here. Its words have the given lengths, or if that is NULL
 * the isa's word size. Returns false, and adds nothing, past QT_CODE_LIMIT.
 */
[[nodiscard]] bool qt_code_add(
	struct qt_code_table *, struct qt_code, struct text bytes, const uint8_t *lengths);
void qt_code_free(struct qt_code_table *);
