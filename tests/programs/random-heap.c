/*
 * Threads allocate and free at random in every way that malloc offers. Half of them then end, and
 * lose what they hold. The program prints each live block as "addr size reachable", and stops
 * itself. Its argument is the seed. It needs nothing that the oldest glibc lacks.
 */
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { THREADS = 6, SLOTS = 600, STEPS = 6000 };

void *slots[THREADS][SLOTS];

static pthread_barrier_t done;
static unsigned first_seed;

static void *
allocate(void *old, unsigned *seed)
{
	static const size_t limits[] = { 24, 130, 130, 130, 1100, 1100, 5000 };
	const int way = rand_r(seed) % 8;
	const size_t size = rand_r(seed) % 150 == 0 ?
		140000 + (size_t)rand_r(seed) % 9000 :
		1 + (size_t)rand_r(seed) % limits[rand_r(seed) % 7];

	if (way == 0)
		return realloc(old, size);
	free(old);
	if (way == 1)
		return memalign((size_t)16 << rand_r(seed) % (size > 5000 ? 12 : 4), size);
	if (way == 2)
		return calloc(1, size);
	return way < 6 ? malloc(size) : NULL;
}

static void
churn(size_t thread, void **held)
{
	unsigned seed = first_seed * THREADS + (unsigned)thread;

	for (int i = 0; i < STEPS; i++) {
		void **const slot = &held[rand_r(&seed) % SLOTS];

		/* Stale bytes in a block could keep a leak alive. */
		if ((*slot = allocate(*slot, &seed)) != NULL)
			memset(*slot, 0, malloc_usable_size(*slot));
	}
	for (int i = 0; i < SLOTS; i++)
		if (held[i] != NULL)
			printf("0x%0*zx\t%zu\t%d\n", (int)(2 * sizeof(void *)), (size_t)held[i],
				malloc_usable_size(held[i]), held == slots[thread]);
	pthread_barrier_wait(&done);
}

static void *
work(void *argument)
{
	const size_t thread = (size_t)argument;
	void *on_stack[SLOTS] = { NULL };

	churn(thread, thread % 2 == 0 ? slots[thread] : on_stack);
	while (thread % 2 == 0)
		pause();
	return NULL;
}

int
main(int argc, char **argv)
{
	static char buffer[BUFSIZ];
	pthread_t threads[THREADS];

	setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
	prctl(0x59616d61, -1L); /* PR_SET_PTRACER, for any process */
	first_seed = (unsigned)atoi(argv[1]);
	mallopt(M_MMAP_THRESHOLD, 128 << 10);
	mallopt(-8, 1 + (int)(first_seed % THREADS)); /* M_ARENA_MAX */
	pthread_barrier_init(&done, NULL, THREADS);
	for (size_t i = 1; i < THREADS; i++)
		pthread_create(&threads[i], NULL, work, (void *)i);
	churn(0, slots[0]);
	for (size_t i = 1; i < THREADS; i += 2)
		pthread_join(threads[i], NULL);
	fflush(stdout);
	/* An emulator has no process of ours to stop, but writes a core. */
	return raise(argc > 2 ? SIGABRT : SIGSTOP);
}
