#include "base/readahead.h"

#include <signal.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/cpu.h"
#include "base/memory.h"

constexpr int RING_CHUNKS = 32;
/* Waking a thread is costly, so a sleeper is left until it has this much to do. */
constexpr int WAKE_CHUNKS = RING_CHUNKS / 8;
constexpr int CHUNKS_BEFORE_THREAD = 8;

struct readahead {
	readahead_producer *produce;
	void *source;
	size_t chunk_size;
	char *ring;
	bool may_run_ahead;
	bool threaded;
	pthread_t thread;

	pthread_mutex_t lock; /* over what follows */
	pthread_cond_t changed;
	uint64_t filled;
	uint64_t taken; /* the consumer still uses the last of these */
	bool finished;
	bool closing;
};

bool
thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
	sigset_t all;
	sigset_t before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	const int error = pthread_create(thread, nullptr, run, argument);
	pthread_sigmask(SIG_SETMASK, &before, nullptr);
	return error == 0;
}

struct readahead *
readahead_open(readahead_producer *produce, void *source, size_t chunk_size, bool may_run_ahead)
{
	struct readahead *const readahead = allocate(1, sizeof(*readahead));

	*readahead = (struct readahead){
		.produce = produce,
		.source = source,
		.chunk_size = chunk_size,
		.ring = pages_resize(nullptr, 0, RING_CHUNKS * chunk_size),
		.may_run_ahead = may_run_ahead,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};
	return readahead;
}

static void *
chunk_at(const struct readahead *readahead, uint64_t serial)
{
	return readahead->ring + serial % RING_CHUNKS * readahead->chunk_size;
}

static void *
run_ahead(void *argument)
{
	struct readahead *const readahead = argument;

	pthread_mutex_lock(&readahead->lock);
	while (!readahead->finished && !readahead->closing) {
		if (readahead->filled - readahead->taken == RING_CHUNKS - 1) {
			pthread_cond_wait(&readahead->changed, &readahead->lock);
			continue;
		}

		void *const chunk = chunk_at(readahead, readahead->filled);

		pthread_mutex_unlock(&readahead->lock);
		const bool more = readahead->produce(readahead->source, chunk);
		pthread_mutex_lock(&readahead->lock);

		readahead->finished = !more;
		if (++readahead->filled - readahead->taken == WAKE_CHUNKS || !more)
			pthread_cond_signal(&readahead->changed);
	}
	pthread_mutex_unlock(&readahead->lock);
	return nullptr;
}

static void *
take_from_thread(struct readahead *readahead)
{
	void *chunk = nullptr;

	pthread_mutex_lock(&readahead->lock);
	while (readahead->taken == readahead->filled && !readahead->finished)
		pthread_cond_wait(&readahead->changed, &readahead->lock);
	if (readahead->taken < readahead->filled)
		chunk = chunk_at(readahead, readahead->taken++);
	if (readahead->filled - readahead->taken == RING_CHUNKS - 1 - WAKE_CHUNKS)
		pthread_cond_signal(&readahead->changed);
	pthread_mutex_unlock(&readahead->lock);
	return chunk;
}

void *
readahead_next(struct readahead *readahead)
{
	if (!readahead->threaded && readahead->may_run_ahead &&
		readahead->taken == CHUNKS_BEFORE_THREAD)
		readahead->threaded = cpu_count() > 1 &&
			thread_start(&readahead->thread, run_ahead, readahead);
	if (readahead->threaded)
		return take_from_thread(readahead);
	if (readahead->finished)
		return nullptr;
	readahead->finished = !readahead->produce(readahead->source, readahead->ring);
	readahead->taken = ++readahead->filled;
	return readahead->ring;
}

void
readahead_close(struct readahead *readahead)
{
	if (readahead == nullptr)
		return;
	if (readahead->threaded) {
		pthread_mutex_lock(&readahead->lock);
		readahead->closing = true;
		pthread_cond_signal(&readahead->changed);
		pthread_mutex_unlock(&readahead->lock);
		pthread_join(readahead->thread, nullptr);
	}
	pages_free(readahead->ring, RING_CHUNKS * readahead->chunk_size);
	free(readahead);
}
