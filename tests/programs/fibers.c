/* Two fibers that a signal switches between, and then two that yield through one function. */
#include <signal.h>
#include <sys/time.h>
#include <ucontext.h>

#define KEPT [[gnu::noipa]]

static ucontext_t contexts[2];
static char stack[1 << 17];
static volatile int current, switches;
static volatile long sink;

KEPT static void
yield(int)
{
	switches++;
	current ^= 1;
	swapcontext(&contexts[current ^ 1], &contexts[current]);
	sink++;
}

/* The timer fires once, since a signal in the middle of a switch would spoil the contexts. */
#define GIVE_WAY(is_preempted) \
	do { \
		const int seen = switches; \
		if (is_preempted) \
			setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 2000 }, \
				nullptr); \
		else \
			yield(0); \
		while (switches == seen) \
			continue; \
	} while (false)

KEPT static void
left(int is_preempted)
{
	while (switches < 20)
		GIVE_WAY(is_preempted);
}

KEPT static void
right(int is_preempted)
{
	while (switches < 1000)
		GIVE_WAY(is_preempted);
}

KEPT static void
task_a(int is_preempted)
{
	left(is_preempted);
	sink++;
}

KEPT static void
task_b(int is_preempted)
{
	right(is_preempted);
	sink++;
}

int
main(int argc, char **)
{
	getcontext(&contexts[1]);
	contexts[1].uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	makecontext(&contexts[1], (void (*)(void))task_b, 1, argc > 1);
	signal(SIGALRM, yield);
	task_a(argc > 1);
}
