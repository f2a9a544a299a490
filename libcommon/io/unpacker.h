/* The compressed formats that any input may have, zstd and gzip, behind one interface. */
#pragma once

#include "base/text.h"

/* So many bytes tell them from plain ones. */
constexpr size_t PACKING_MAGIC_SIZE = 4;

/* Whether these bytes, however few, fit the start of compressed data. */
bool may_be_packed(struct text start);

/* For PACKING_MAGIC_SIZE bytes that may be packed. */
struct unpacker *unpacker_open(struct text start);
void unpacker_close(struct unpacker *);

/* "zstd" or "gzip". */
const char *unpacker_format(const struct unpacker *);

struct unpack_step {
	size_t length;     /* of what was unpacked */
	bool ends_frame;   /* or a gzip member, whose checksum was right */
	const char *error; /* or NULL */
};

/* Unpack from the start of *packed, which shrinks, up to the end of a frame at most. */
struct unpack_step unpacker_run(struct unpacker *, struct text *packed, void *to, size_t room);
