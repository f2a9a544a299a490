#include "tsv/write/sink.h"

#include <err.h>
#include <stdlib.h>
#include <unistd.h>
#include <zstd.h>

#include "base/cpu.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/readahead.h"
#include "base/report.h"
#include "tsv/write/stdout.h"

/* Rows pack as small as at the default level 3, and a third faster. */
constexpr int PACKER_LEVEL = 1;
/* These keep the compressor under 40 MB. */
constexpr size_t PACKER_THREADS_LIMIT = 4;
constexpr size_t PACKER_JOB_SIZE = 2 << 20;

constexpr int CLOSING_SECONDS = 10;

/* There is one standard output, and the thread that waits for signals outlives the sink. */
static struct packer {
	pthread_mutex_t lock; /* held while the stream is not between rows */
	ZSTD_CCtx *zstd;
	bool is_bulk;
	size_t held; /* bytes of rows since the last flush */
	sigset_t signals;
	char packed[SINK_WRITE_SIZE];
} the_packer;

/* With the lock held. */
static void
pack(struct packer *packer, struct text rows, ZSTD_EndDirective directive)
{
	ZSTD_inBuffer in = { rows.bytes, rows.length, 0 };
	size_t unwritten;

	do {
		ZSTD_outBuffer out = { packer->packed, sizeof(packer->packed), 0 };

		unwritten = ZSTD_compressStream2(packer->zstd, &out, &in, directive);
		if (ZSTD_isError(unwritten))
			errx(STATUS_FAILED, "cannot compress: %s", ZSTD_getErrorName(unwritten));
		stdout_write((struct text){ packer->packed, out.pos });
	} while (in.pos < in.size || (directive != ZSTD_e_continue && unwritten > 0));
	if (directive == ZSTD_e_end) {
		ZSTD_freeCCtx(packer->zstd);
		packer->zstd = nullptr;
	}
}

/*
 * Close the stream, then die of the signal. More signals are held back until then, because
 * timeout(1) and sudo send two at once; an alarm ends the wait for a reader that is stuck.
 */
static void *
await_signal(void *argument)
{
	struct packer *const packer = argument;
	int signal_number;

	if (sigwait(&packer->signals, &signal_number) != 0)
		return nullptr;
	(void)alarm(CLOSING_SECONDS);
	pthread_mutex_lock(&packer->lock);
	if (packer->zstd != nullptr)
		pack(packer, text_of(""), ZSTD_e_end);
	pthread_sigmask(SIG_UNBLOCK, &packer->signals, nullptr);
	die_of(signal_number);
	return nullptr;
}

static void
divert_signals(struct packer *packer)
{
	pthread_t thread;

	stopping_signals(&packer->signals);
	pthread_sigmask(SIG_BLOCK, &packer->signals, nullptr);
	if (!thread_start(&thread, await_signal, packer))
		errx(STATUS_FAILED, "cannot start a thread");
	pthread_detach(thread);
}

void
sink_compress(struct sink *sink, bool is_bulk)
{
	struct packer *const packer = sink->packer = &the_packer;

	pthread_mutex_init(&packer->lock, nullptr);
	packer->is_bulk = is_bulk;
	packer->zstd = ZSTD_createCCtx();
	if (packer->zstd == nullptr)
		out_of_memory();
	(void)ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_compressionLevel, PACKER_LEVEL);
	(void)ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_checksumFlag, 1);
	/* A libzstd that was built without threads refuses these, and works all the same. */
	(void)ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_nbWorkers,
		is_bulk ? (int)min_u64((uint64_t)cpu_count(), PACKER_THREADS_LIMIT) : 0);
	(void)ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_jobSize, PACKER_JOB_SIZE);
	divert_signals(packer);
}

/*
 * zstd writes a full block by itself, wherever that ends, and a kill would then leave half a row.
 */
static ZSTD_EndDirective
keep_rows_whole(struct packer *packer, size_t length, ZSTD_EndDirective directive)
{
	packer->held += length;
	if (directive == ZSTD_e_continue && (packer->is_bulk || packer->held < ZSTD_BLOCKSIZE_MAX))
		return directive;
	packer->held = 0;
	return directive == ZSTD_e_end ? directive : ZSTD_e_flush;
}

static void
hand_over(struct sink *sink, ZSTD_EndDirective directive)
{
	if (sink->packer == nullptr) {
		stdout_write(buffer_text(&sink->buffer));
	} else {
		directive = keep_rows_whole(sink->packer, sink->buffer.length, directive);
		pthread_mutex_lock(&sink->packer->lock);
		pack(sink->packer, buffer_text(&sink->buffer), directive);
		pthread_mutex_unlock(&sink->packer->lock);
	}
	sink->buffer.length = 0;
}

void
sink_write(struct sink *sink)
{
	hand_over(sink, ZSTD_e_continue);
}

void
sink_flush(struct sink *sink)
{
	hand_over(sink, ZSTD_e_flush);
}

static void
flush_on_call(void *sink)
{
	sink_flush(sink);
}

void
sink_flush_before_waiting(struct sink *sink, struct input *input)
{
	input_before_waiting(input, flush_on_call, sink);
}

void
sink_close(struct sink *sink)
{
	hand_over(sink, ZSTD_e_end);
	buffer_free(&sink->buffer);
	stdout_close();
}
