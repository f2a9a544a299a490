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

KEPT static void
left(int is_preempted)
{
	while (switches < 20)
		if (!is_preempted)
			yield(0);
}

KEPT static void
right(int is_preempted)
{
	while (switches < 1000)
		if (!is_preempted)
			yield(0);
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
	if (argc > 1)
		setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 3000 }, { 0, 3000 } }, nullptr);
	task_a(argc > 1);
	signal(SIGALRM, SIG_IGN);
}
