/*
 * What stands behind source.h: one way of storing a trace, chosen by qt_open. A storage supplies
 * the code and the long sequences, and the bytes of the short streams, which streams/ decodes.
 */
#pragma once

#include "base/cursor.h"
#include "qtrace/source.h"

/* A storage's own sequences begin with these, and leave the extent to trace.c. */
struct qt_starts {
	enum qt_read (*next)(struct qt_starts *, struct qt_start_batch *);
	void (*close)(struct qt_starts *);
	struct qt_extent *extent;
};

struct qt_stamps {
	enum qt_read (*next)(struct qt_stamps *, struct qt_stamp_batch *);
	void (*close)(struct qt_stamps *);
	struct qt_extent *extent;
};

/* A function that fails reports why. */
struct qt_storage {
	void (*close)(struct qt_trace *);
	bool (*has_stream)(const struct qt_trace *, enum qt_stream);

	/* A stream's bytes, in the emulator's format. */
	bool (*open_stream)(const struct qt_trace *, enum qt_stream, struct cursor *);

	/* Set the header and the code's name, qt_code_add each block, and mark a damaged extent. */
	bool (*load_code)(struct qt_trace *);

	struct qt_starts *(*open_starts)(struct qt_trace *);
	struct qt_stamps *(*open_stamps)(struct qt_trace *, enum qt_stream);
};

struct qt_code_table {
	char *name; /* of its stream, for messages; NULL until it is loaded */
	uint64_t stream_size;

	struct qt_code *blocks;
	size_t count, capacity;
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
	struct qt_extent extents[QT_STREAM_COUNT];
};

/* Note the result of a read, and return it. The times are looked at only if there are records. */
static inline enum qt_read
qt_extend(struct qt_extent *extent, enum qt_read got, const uint64_t *times, size_t count)
{
	extent->is_damaged |= got == QT_DAMAGE;
	if (got == QT_RECORD) {
		extent->records += count;
		extent->last_time = times[count - 1];
	}
	return got;
}

/* Take the trace's path for a directory or a stream in it, and set storage, stored and target. */
bool qt_directory_open(struct qt_trace *) MUST_CHECK;

/*
 * Add the next block, whose first is set here. Its words have the given lengths, or if that is NULL
 * the isa's word size. Returns false, and adds nothing, past QT_CODE_LIMIT.
 */
bool qt_code_add(struct qt_code_table *, struct qt_code, struct text bytes, const uint8_t *lengths)
	MUST_CHECK;
void qt_code_free(struct qt_code_table *);
