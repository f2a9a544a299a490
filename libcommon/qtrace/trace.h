/*
 * A recorded trace. Open it here, then read it through qtrace/exec/blocks.h,
 * qtrace/exec/exceptions.h, qtrace/model/threads.h or qtrace/model/history.h. Those know nothing of
 * how it is stored (records.h) or of the processor (qtrace/arch/target.h).
 *
 * Readers add what is wrong to the report given to qt_open, and go on where they can: a number
 * that a damaged stream would have given is NUMBER_UNKNOWN.
 */
#pragma once

#include "base/report.h"
#include "base/selection.h"
#include "qtrace/arch/target.h"

/* What a reader is asked for. Only the streams that these take are opened. */
enum qt_need {
	QT_NEED_THREADS = 1 << 0,
	QT_NEED_CODE = 1 << 1,  /* the blocks' addresses and bytes */
	QT_NEED_INSNS = 1 << 2, /* how much of each block ran */
	QT_NEED_CYCLES = 1 << 3,
	QT_NEED_RECNUM = 1 << 4,
	QT_NEED_KIND = 1 << 5, /* of an exception */
	QT_NEED_METHODS = 1 << 6,

	/*
	 * What is selected happens inside blocks, so give all that may hold some of it: those at
	 * any address, and the one that was running when the selected time began.
	 */
	QT_NEED_INSIDES = 1 << 7,

	/*
	 * Order does not matter, so a block may stand for many runs of it: see repeats in qt_span.
	 */
	QT_NEED_SUMS_ONLY = 1 << 8,
	QT_NEED_SIZES = 1 << 9, /* of accesses */
};

/* The parts of a trace, named after the emulator's files. Archives store these numbers. */
enum qt_stream {
	QT_STREAM_STATIC,
	QT_STREAM_BB,
	QT_STREAM_INSN,
	QT_STREAM_EXC,
	QT_STREAM_PID,
	QT_STREAM_METHOD,
	QT_STREAM_LOAD,
	QT_STREAM_STORE,
	QT_STREAM_DEXLIST,
	QT_STREAM_COUNT
};

/* The most words that a block may have, and the most bytes of all blocks together. */
constexpr uint32_t QT_BLOCK_LIMIT = UINT32_C(1) << 16;
constexpr uint32_t QT_CODE_LIMIT = UINT32_MAX / 2;

/* A block of code as the emulator translated it. */
struct qt_code {
	uint64_t address;
	uint32_t insns;
	uint32_t first; /* its first instruction's number among those of all blocks */
	const struct qt_isa *isa;
};

/* One of its instructions, or a halfword of Thumb code. */
struct qt_word {
	uint64_t address;
	struct text bytes; /* as they lay in memory, and followed by SLACK */
};

/*
 * The path is an archive, "-" for one on standard input, a trace's directory, or one of its
 * streams. Returns NULL after reporting why not.
 */
struct qt_trace *qt_open(const char *path, struct report *);

/*
 * Open a trace for readers that will all be given this selection, which is narrowed to its shard.
 * Blocks, exceptions, instructions and accesses may then start anywhere before the selected time.
 */
struct qt_trace *qt_open_part(const char *path, struct selection *, struct report *);

/* Make a selection's range of time that of its last cycles and its shard, if it has those. */
void qt_narrow_to_shard(struct qt_trace *, struct selection *);

/* Close its readers first. */
void qt_close(struct qt_trace *);

const struct qt_target *qt_target(const struct qt_trace *);

bool qt_has_stream(const struct qt_trace *, enum qt_stream);

/* "bb" for qtrace.bb, and so on. */
const char *qt_stream_name(enum qt_stream);

/* A block's code, under QT_NEED_CODE. NULL if the trace has lost it, which is reported once. */
const struct qt_code *qt_code(struct qt_trace *, uint64_t block);

/* All of a block's bytes, and the word at an index below its insns. */
struct text qt_code_bytes(const struct qt_trace *, const struct qt_code *);
struct qt_word qt_code_word(const struct qt_trace *, const struct qt_code *, size_t index);

/* The block that has a word, by the word's number among those of all blocks. */
uint64_t qt_block_of_word(const struct qt_trace *, uint32_t word);
