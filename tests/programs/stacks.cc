// Reach probe() in many ways. Each call prints the stack that the source says it has, without the
// frames of libraries. Every function of the program is named t_*, and is never inlined.
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <pthread.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define FUNCTION extern "C" __attribute__((noipa))

// After a call, this keeps it from becoming a tail call.
#define STAY() asm volatile("")

static jmp_buf escape;
static sigjmp_buf escape_from_handler;
static volatile sig_atomic_t alarms;
static int *volatile nowhere;

FUNCTION void
probe(const char *stack)
{
	puts(stack);
	fflush(stdout);
}

#define PROBE(stack) (probe(stack), ({ STAY(); }))

FUNCTION void
t_down(int depth)
{
	if (depth > 0)
		t_down(depth - 1);
	if (depth == 0)
		PROBE("main;t_down;t_down;t_down;t_down");
	if (depth == 2)
		PROBE("main;t_down;t_down");
	STAY();
}

FUNCTION void
t_last()
{
	PROBE("main;t_last");
}

FUNCTION void
t_by_pointer(void (*next)())
{
	next();
}

FUNCTION void
t_first()
{
	t_by_pointer(t_last);
}

FUNCTION int
t_compare(const void *, const void *)
{
	PROBE("main;t_sort;t_compare");
	return 0;
}

FUNCTION void
t_sort()
{
	int numbers[] = { 2, 1 };

	qsort(numbers, 2, sizeof(int), t_compare);
	PROBE("main;t_sort");
}

FUNCTION void
t_dive(int depth)
{
	if (depth == 0)
		longjmp(escape, 1);
	if (depth > 0)
		t_dive(depth - 1);
	STAY();
}

FUNCTION void
t_guard()
{
	if (setjmp(escape) == 0)
		t_dive(3);
	PROBE("main;t_guard");
}

FUNCTION void
t_clean(int depth)
{
	PROBE(depth == 0 ? "main;t_catch;t_rethrow;t_throw;t_throw;t_clean" :
			   "main;t_catch;t_rethrow;t_throw;t_clean");
}

FUNCTION void
t_throw(int depth)
{
	struct cleaner {
		int depth;
		__attribute__((always_inline)) ~cleaner()
		{
			t_clean(depth);
			STAY();
		}
	} const cleaner = { depth };

	if (depth == 0)
		throw depth;
	if (depth > 0)
		t_throw(depth - 1);
}

FUNCTION void
t_rethrow()
{
	try {
		t_throw(1);
	} catch (...) {
		PROBE("main;t_catch;t_rethrow");
		throw;
	}
}

FUNCTION void
t_catch()
{
	try {
		t_rethrow();
	} catch (int) {
		PROBE("main;t_catch");
	}
	PROBE("main;t_catch");
}

FUNCTION void
t_inner_handler(int)
{
	PROBE("main;t_signal;t_handler;t_inner_handler");
}

FUNCTION void
t_handler(int)
{
	raise(SIGUSR2);
	PROBE("main;t_signal;t_handler");
}

FUNCTION void
t_signal()
{
	signal(SIGUSR1, t_handler);
	signal(SIGUSR2, t_inner_handler);
	raise(SIGUSR1);
	PROBE("main;t_signal");
}

FUNCTION void
t_fault_handler(int)
{
	PROBE("main;t_survive;t_crash;t_fault_handler");
	siglongjmp(escape_from_handler, 1);
}

FUNCTION void
t_crash()
{
	*nowhere = 1;
}

FUNCTION void
t_survive()
{
	signal(SIGSEGV, t_fault_handler);
	if (sigsetjmp(escape_from_handler, 1) == 0)
		t_crash();
	PROBE("main;t_survive");
}

FUNCTION void
t_on_alarm(int)
{
	alarms = alarms + 1;
}

FUNCTION size_t
t_measure(const char *text)
{
	return strlen(text);
}

FUNCTION size_t
t_busy(size_t (*measure)(const char *))
{
	return measure("text") + t_measure("more");
}

// The alarms come after every kind of block.
FUNCTION void
t_storm()
{
	const itimerval often = { { 0, 100 }, { 0, 100 } };
	const itimerval never = {};

	signal(SIGALRM, t_on_alarm);
	setitimer(ITIMER_REAL, &often, nullptr);
	while (alarms < 200)
		t_busy(t_measure);
	setitimer(ITIMER_REAL, &never, nullptr);
	PROBE("main;t_storm");
}

FUNCTION void *
t_worker(void *)
{
	PROBE("t_worker");
	return nullptr;
}

FUNCTION void
t_spawn()
{
	pthread_t thread;

	if (fork() == 0) {
		PROBE("main;t_spawn");
		_exit(0);
	}
	wait(nullptr);
	pthread_create(&thread, nullptr, t_worker, nullptr);
	pthread_join(thread, nullptr);
}

int
main()
{
	t_down(3);
	t_first();
	t_sort();
	t_guard();
	t_catch();
	t_signal();
	t_survive();
	t_storm();
	t_spawn();
	PROBE("main");
}
