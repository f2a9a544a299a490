/*
 * The constants of the .qtz format, which qtz(5) specifies. An archive is a header, then chunks of
 * consecutive spans of time, then an index. A chunk has a section for each kind of record.
 */
#pragma once

#include "base/table.h"
#include "qtrace/trace.h"

#define QTZ_MAGIC "\211QTZ\r\n\032\n"

constexpr int QTZ_VERSION = 2;
constexpr size_t QTZ_MAGIC_SIZE = 8;
constexpr size_t QTZ_CHECKSUM_SIZE = 8;

/* The header: magic, version, machine, system, streams, checksum. */
constexpr size_t QTZ_VERSION_AT = 8;
constexpr size_t QTZ_MACHINE_AT = 12;
constexpr size_t QTZ_SYSTEM_AT = 16;
constexpr size_t QTZ_STREAMS_AT = 20;
constexpr size_t QTZ_HEADER_SIZE = 24 + QTZ_CHECKSUM_SIZE;

/* A chunk's head: kinds, horizon, latest time, an entry for each section, checksum. */
constexpr size_t QTZ_HORIZON_AT = 4;
constexpr size_t QTZ_LATEST_AT = 12;
constexpr size_t QTZ_ENTRIES_AT = 20;
constexpr size_t QTZ_ENTRY_SIZE = 4 + QTZ_CHECKSUM_SIZE;

/* The trailer: where the index is, and the magic again. */
constexpr size_t QTZ_TRAILER_SIZE = 8 + QTZ_MAGIC_SIZE;

constexpr size_t QTZ_SECTION_LIMIT = 64 << 20; /* bytes, unpacked */

/* The kinds of section. The first nine are the streams, with the numbers of enum qt_stream. */
enum qtz_kind {
	QTZ_CODE,
	QTZ_PATH,
	QTZ_STRAYS, /* instruction starts that are not in the path */
	QTZ_RAW_EXCEPTIONS,
	QTZ_EVENTS,
	QTZ_CALLS,
	QTZ_LOADS,
	QTZ_STORES,
	QTZ_DEXLIST,
	QTZ_FACTS,
	QTZ_FAULTS,
	QTZ_AMENDMENTS,
	QTZ_INDEX,
	QTZ_TRAPS, /* the first of version 2 */
	QTZ_COUNTS,
	QTZ_NAMES,
	QTZ_OMISSIONS,
	QTZ_LOAD_SIZES,
	QTZ_STORE_SIZES,
	QTZ_KIND_COUNT
};

static_assert((int)QTZ_FACTS == (int)QT_STREAM_COUNT, "each stream has a kind of section");

static inline enum qtz_kind
qtz_kind_of(enum qt_stream stream)
{
	return (enum qtz_kind)stream;
}

/* Of QTZ_LOADS or QTZ_STORES. */
static inline enum qtz_kind
qtz_sizes_of(enum qtz_kind kind)
{
	return kind == QTZ_LOADS ? QTZ_LOAD_SIZES : QTZ_STORE_SIZES;
}

enum qtz_system {
	QTZ_EMULATOR, /* a whole system in the Android emulator */
	QTZ_PROGRAM,  /* a Linux program and its children, in user mode */
};

/* What an archive holds a recording of. */
struct qtz_subject {
	uint32_t machine; /* as in ELF */
	uint32_t system;
	uint32_t streams; /* 1 << enum qtz_kind for each that was recorded */
};

/* Where a chunk lies, in the file and in time. */
struct qtz_place {
	uint64_t offset;
	uint64_t horizon; /* it and the chunks before it hold every record before this time */
	uint64_t latest;  /* and none after this one */
};

/* NULL if the format has no such subject or number. */
const struct qt_target *qtz_target(const struct qtz_subject *);
const struct qt_isa *qtz_isa(uint64_t number);

uint64_t qtz_isa_number(const struct qt_isa *);

/* The seed ties the bytes to their offset in the file, so that they cannot be moved unnoticed. */
static inline uint64_t
qtz_checksum(struct text bytes, uint64_t offset)
{
	return XXH3_64bits_withSeed(bytes.bytes, bytes.length, offset);
}
