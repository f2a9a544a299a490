#include "base/readahead.h"

#include <signal.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/cpu.h"
#include "base/memory.h"

constexpr int RING_PARCELS = 32;
/* Waking a thread is costly, so a sleeper is left until it has this much to do. */
constexpr int WAKE_PARCELS = RING_PARCELS / 8;
constexpr int PARCELS_BEFORE_THREAD = 8;

struct relay {
	relay_producer *produce;
	void *source;
	size_t parcel_size;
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

struct relay *
relay_open(relay_producer *produce, void *source, size_t parcel_size, bool may_run_ahead)
{
	struct relay *const relay = allocate(1, sizeof(*relay));

	*relay = (struct relay){
		.produce = produce,
		.source = source,
		.parcel_size = parcel_size,
		.ring = pages_resize(nullptr, 0, RING_PARCELS * parcel_size),
		.may_run_ahead = may_run_ahead,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};
	return relay;
}

static void *
parcel_at(const struct relay *relay, uint64_t serial)
{
	return relay->ring + serial % RING_PARCELS * relay->parcel_size;
}

static void *
run_ahead(void *argument)
{
	struct relay *const relay = argument;

	pthread_mutex_lock(&relay->lock);
	while (!relay->finished && !relay->closing) {
		if (relay->filled - relay->taken == RING_PARCELS - 1) {
			pthread_cond_wait(&relay->changed, &relay->lock);
			continue;
		}

		void *const parcel = parcel_at(relay, relay->filled);

		pthread_mutex_unlock(&relay->lock);
		const bool more = relay->produce(relay->source, parcel);
		pthread_mutex_lock(&relay->lock);

		relay->finished = !more;
		if (++relay->filled - relay->taken == WAKE_PARCELS || !more)
			pthread_cond_signal(&relay->changed);
	}
	pthread_mutex_unlock(&relay->lock);
	return nullptr;
}

static void *
take_from_thread(struct relay *relay)
{
	void *parcel = nullptr;

	pthread_mutex_lock(&relay->lock);
	while (relay->taken == relay->filled && !relay->finished)
		pthread_cond_wait(&relay->changed, &relay->lock);
	if (relay->taken < relay->filled)
		parcel = parcel_at(relay, relay->taken++);
	if (relay->filled - relay->taken == RING_PARCELS - 1 - WAKE_PARCELS)
		pthread_cond_signal(&relay->changed);
	pthread_mutex_unlock(&relay->lock);
	return parcel;
}

void *
relay_next(struct relay *relay)
{
	if (!relay->threaded && relay->may_run_ahead && relay->taken == PARCELS_BEFORE_THREAD)
		relay->threaded = cpu_count() > 1 && thread_start(&relay->thread, run_ahead, relay);
	if (relay->threaded)
		return take_from_thread(relay);
	if (relay->finished)
		return nullptr;
	relay->finished = !relay->produce(relay->source, relay->ring);
	relay->taken = ++relay->filled;
	return relay->ring;
}

void
relay_close(struct relay *relay)
{
	if (relay == nullptr)
		return;
	if (relay->threaded) {
		pthread_mutex_lock(&relay->lock);
		relay->closing = true;
		pthread_cond_signal(&relay->changed);
		pthread_mutex_unlock(&relay->lock);
		pthread_join(relay->thread, nullptr);
	}
	pages_free(relay->ring, RING_PARCELS * relay->parcel_size);
	free(relay);
}
