#include "io/unpacker.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "base/memory.h"
#include "base/number.h"

struct unpacker {
	ZSTD_DCtx *zstd; /* NULL for gzip */
	z_stream gzip;
};

static bool
fits(struct text start, const char *magic)
{
	return memcmp(start.bytes, magic, (size_t)min_u64(start.length, strlen(magic))) == 0;
}

static bool
may_be_gzip(struct text start)
{
	return fits(start, "\x1f\x8b\x08");
}

/* A skippable zstd frame starts with any byte from 50 to 5f. */
bool
may_be_packed(struct text start)
{
	return fits(start, "\x28\xb5\x2f\xfd") || may_be_gzip(start) ||
		((start.bytes[0] & 0xf0) == 0x50 && fits(text_after(start, 1), "\x2a\x4d\x18"));
}

struct unpacker *
unpacker_open(struct text start)
{
	constexpr int GZIP_WRAPPER = 16;
	struct unpacker *const unpacker = allocate(1, sizeof(*unpacker));

	if (may_be_gzip(start)) {
		if (inflateInit2(&unpacker->gzip, GZIP_WRAPPER + MAX_WBITS) != Z_OK)
			out_of_memory();
		return unpacker;
	}
	unpacker->zstd = ZSTD_createDCtx();
	if (unpacker->zstd == nullptr)
		out_of_memory();
	/* The default limit would refuse the output of zstd --long=31. */
	(void)ZSTD_DCtx_setParameter(unpacker->zstd, ZSTD_d_windowLogMax,
		ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
	return unpacker;
}

void
unpacker_close(struct unpacker *unpacker)
{
	if (unpacker != nullptr && unpacker->zstd != nullptr)
		ZSTD_freeDCtx(unpacker->zstd);
	else if (unpacker != nullptr)
		(void)inflateEnd(&unpacker->gzip);
	free(unpacker);
}

const char *
unpacker_format(const struct unpacker *unpacker)
{
	return unpacker->zstd != nullptr ? "zstd" : "gzip";
}

static struct unpack_step
run_zstd(ZSTD_DCtx *zstd, struct text *packed, void *to, size_t room)
{
	ZSTD_inBuffer in = { packed->bytes, packed->length, 0 };
	ZSTD_outBuffer out = { to, room, 0 };
	const size_t hint = ZSTD_decompressStream(zstd, &out, &in);

	if (ZSTD_isError(hint))
		return (struct unpack_step){ .error = ZSTD_getErrorName(hint) };
	*packed = text_after(*packed, in.pos);
	return (struct unpack_step){ .length = out.pos, .ends_frame = hint == 0 };
}

static struct unpack_step
run_gzip(z_stream *gzip, struct text *packed, void *to, size_t room)
{
	gzip->next_in = (const Bytef *)packed->bytes;
	gzip->avail_in = (uInt)packed->length;
	gzip->next_out = to;
	gzip->avail_out = (uInt)room;

	const int result = inflate(gzip, Z_NO_FLUSH);

	if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
		return (struct unpack_step){ .error = gzip->msg != nullptr ? gzip->msg :
									     zError(result) };
	*packed = text_after(*packed, packed->length - gzip->avail_in);

	const struct unpack_step step = { room - gzip->avail_out, result == Z_STREAM_END, nullptr };

	if (step.ends_frame)
		(void)inflateReset(gzip);
	return step;
}

struct unpack_step
unpacker_run(struct unpacker *unpacker, struct text *packed, void *to, size_t room)
{
	return unpacker->zstd != nullptr ? run_zstd(unpacker->zstd, packed, to, room) :
					   run_gzip(&unpacker->gzip, packed, to, room);
}
