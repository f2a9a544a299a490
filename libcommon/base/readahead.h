/*
 * Run a producer ahead of its consumer, on a second thread. The producer fills chunks of a fixed
 * size, and the consumer takes them in order. Short inputs never start the thread.
 */
#pragma once

#include <pthread.h>
#include <stddef.h>

/* Fill a chunk. Returns false if it is the last one. */
typedef bool readahead_producer(void *source, void *chunk);

/* Only a producer that never waits for another process may run ahead: closing waits for it. */
struct readahead *readahead_open(
	readahead_producer *, void *source, size_t chunk_size, bool may_run_ahead);
void readahead_close(struct readahead *);

/*
 * The next chunk, which lasts until the next call, or NULL after the last. The source belongs to
 * the producer until then.
 */
void *readahead_next(struct readahead *);

/* Start a thread that takes no signals. Returns false if none can be had. */
bool thread_start(pthread_t *, void *(*run)(void *), void *argument);
