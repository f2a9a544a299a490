#include "tsv/write/stdout.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <unistd.h>

#include "base/report.h"
#include "io/change_guard.h"

constexpr size_t PIPE_SIZE = 1 << 20;
constexpr int ROW_SECONDS =
	1; /* that a signal waits for the end of a row, as the reader may be stuck */

static const int stoppers[] = { SIGINT, SIGTERM, SIGHUP };
static volatile sig_atomic_t is_writing;
static volatile sig_atomic_t put_off_signal;

[[noreturn]] static void
fail_to_write(void)
{
	if (errno == EPIPE)
		_exit(STATUS_OK);
	warn("standard output");
	_exit(STATUS_FAILED);
}

void
stopping_signals(sigset_t *set)
{
	struct sigaction action;

	sigemptyset(set);
	for (size_t i = 0; i < countof(stoppers); i++)
		if (sigaction(stoppers[i], nullptr, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(set, stoppers[i]);
}

void
die_of(int signal_number)
{
	(void)signal(signal_number, SIG_DFL);
	(void)raise(signal_number);
}

/* Dying in a write to a full pipe would leave half a row, which the next tool takes for a whole
 * one. */
static void
on_stopping_signal(int signal_number)
{
	if (!is_writing)
		die_of(signal_number);
	put_off_signal = signal_number;
	(void)alarm(ROW_SECONDS);
}

static void
prepare_for_long_output(void)
{
	static bool is_prepared;
	sigset_t heeded;

	if (is_prepared)
		return;
	is_prepared = true;
	(void)fcntl(STDOUT_FILENO, F_SETPIPE_SZ, PIPE_SIZE);
	stopping_signals(&heeded);
	for (size_t i = 0; i < countof(stoppers); i++)
		if (sigismember(&heeded, stoppers[i]))
			(void)sigaction(stoppers[i],
				&(struct sigaction){ .sa_handler = on_stopping_signal }, nullptr);
}

/* Returns how many bytes were written, which is 0 if a signal came first. */
static size_t
write_some(struct text text)
{
	const ssize_t written = write(STDOUT_FILENO, text.bytes, text.length);

	if (written >= 0)
		return (size_t)written;
	if (errno == EAGAIN)
		(void)poll(&(struct pollfd){ .fd = STDOUT_FILENO, .events = POLLOUT }, 1, -1);
	else if (errno != EINTR)
		fail_to_write();
	return 0;
}

void
stdout_write(struct text text)
{
	change_guard_check();
	if (text.length > PIPE_BUF)
		prepare_for_long_output();
	is_writing = true;
	while (text.length > 0) {
		const char *const newline = put_off_signal != 0 ?
			memchr(text.bytes, '\n', text.length) :
			nullptr;

		if (newline != nullptr)
			text.length = (size_t)(newline + 1 - text.bytes);
		text = text_after(text, write_some(text));
	}
	is_writing = false;
	if (put_off_signal != 0)
		die_of(put_off_signal);
}

void
stdout_close(void)
{
	/* Some file systems report a full disk only now. */
	if (close(STDOUT_FILENO) != 0 && errno != EBADF)
		fail_to_write();
}
