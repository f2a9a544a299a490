/* Three threads wait, and a fourth fails in the way that the argument names. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define FUNCTION __attribute__((noinline, noipa))

static pthread_barrier_t started;
static const char *way;
volatile int calls;
void (*volatile nowhere)(void);

static inline __attribute__((always_inline)) void
store(volatile int *to)
{
	*to = 1; /* the fault */
}

FUNCTION static void
descend(void)
{
	descend();
	calls++;
}

FUNCTION static void
fail(void)
{
	if (strstr(way, "null") != NULL)
		nowhere();
	else if (strcmp(way, "deep") == 0)
		descend();
	else if (strcmp(way, "clock") == 0)
		clock_gettime(CLOCK_MONOTONIC, (struct timespec *)24);
	else if (strcmp(way, "stop") == 0)
		raise(SIGSTOP);
	else if (strcmp(way, "smash") == 0)
		memset((char *)__builtin_dwarf_cfa() - 16, 'x', 64);
	if (calls++ >= 0)
		store((int *)24);
	calls++;
}

FUNCTION static void
handle(int signal)
{
	calls = signal;
	abort();
}

FUNCTION static void *
work(void *unused)
{
	static char room[1 << 16];

	sigaltstack(&(stack_t){ .ss_sp = room, .ss_size = sizeof(room) }, NULL);
	if (strstr(way, "handled") != NULL)
		sigaction(SIGSEGV,
			&(struct sigaction){ .sa_handler = handle, .sa_flags = SA_ONSTACK }, NULL);
	pthread_barrier_wait(&started);
	usleep(50000);
	fail();
	calls++;
	return unused;
}

FUNCTION static void *
idle(void *unused)
{
	pthread_barrier_wait(&started);
	while (calls >= 0)
		pause();
	return unused;
}

int
main(int argc, char **argv)
{
	pthread_t thread;
	pthread_attr_t attributes;

	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	way = argc > 1 ? argv[1] : "";
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 1 << 18);
	pthread_barrier_init(&started, NULL, 4);
	pthread_create(&thread, &attributes, idle, NULL);
	pthread_create(&thread, &attributes, idle, NULL);
	pthread_create(&thread, &attributes, work, NULL);
	pthread_barrier_wait(&started);
	pthread_join(thread, NULL);
	return calls;
}
