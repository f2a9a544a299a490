#include "record/signals.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

static const int relayed[] = { SIGHUP, SIGINT, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGTERM };

static const struct rec_program *volatile target;
static sigset_t ignored; /* at the start, as under nohup; the program may still catch them */
static volatile sig_atomic_t is_told_to_stop;

/* A terminal's keys reach the program as well, but its hangup only the leader of the session. */
static bool
has_reached_program(int number, const siginfo_t *info)
{
	if (info->si_code != SI_KERNEL)
		return info->si_pid == target->pid;
	return number == SIGHUP ? getsid(0) != getpid() : number != SIGALRM;
}

static void
on_signal(int number, siginfo_t *info, void *context)
{
	const int saved_errno = errno;

	(void)context;
	if (target == nullptr || target->has_ended)
		is_told_to_stop |= !sigismember(&ignored, number);
	else if (!has_reached_program(number, info))
		(void)kill(target->pid, number);
	errno = saved_errno;
}

static void
on_child(int number)
{
	(void)number;
}

void
rec_signals_relay(const struct rec_program *program)
{
	const struct sigaction action = { .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO };
	struct sigaction former;

	target = program;
	(void)sigemptyset(&ignored);
	for (size_t i = 0; i < countof(relayed); i++)
		if (sigaction(relayed[i], &action, &former) == 0 && former.sa_handler == SIG_IGN)
			(void)sigaddset(&ignored, relayed[i]);
	(void)sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = on_child }, nullptr);
	/* A failure to write must not leave the program on its own. */
	(void)signal(SIGPIPE, SIG_IGN);
	(void)signal(SIGXFSZ, SIG_IGN);
}

void
rec_signals_forget(void)
{
	target = nullptr;
}

bool
rec_signals_say_stop(void)
{
	return is_told_to_stop;
}
