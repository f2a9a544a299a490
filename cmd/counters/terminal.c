#include "terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/number.h"

/* The other screen, with no cursor and no wrapping of long lines; and back. */
static const struct text enter_screen = TEXT_LITERAL("\033[?1049h\033[?25l\033[?7l");
static const struct text leave_screen = TEXT_LITERAL(STYLE_PLAIN "\033[?7h\033[?25h\033[?1049l");

/* There is one terminal, and signal handlers need it. */
static struct {
	int keyboard;
	int signals;
	struct termios usual;
	volatile sig_atomic_t is_taken;
	char typed[64];
	struct text unread;
} terminal;

void
terminal_write(struct text text)
{
	while (text.length > 0) {
		const ssize_t written = write(STDOUT_FILENO, text.bytes, text.length);

		if (written < 0 && errno != EINTR && errno != EAGAIN)
			return;
		if (written > 0)
			text = text_after(text, (size_t)written);
	}
}

static void
enter(void)
{
	struct termios raw = terminal.usual;

	raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
	raw.c_cc[VMIN] = 1;
	raw.c_cc[VTIME] = 0;
	terminal.is_taken = true;
	(void)tcsetattr(terminal.keyboard, TCSANOW, &raw);
	terminal_write(enter_screen);
}

void
terminal_give_back(void)
{
	if (!terminal.is_taken)
		return;
	terminal_write(leave_screen);
	(void)tcsetattr(terminal.keyboard, TCSANOW, &terminal.usual);
	terminal.is_taken = false;
}

/* The signal's action is the default again by now. */
static void
on_fatal_signal(int signal_number)
{
	terminal_give_back();
	(void)raise(signal_number);
}

static void
catch_signals(void)
{
	static const int fatal[] = { SIGHUP, SIGINT, SIGQUIT, SIGILL, SIGABRT, SIGBUS, SIGFPE,
		SIGUSR1, SIGSEGV, SIGUSR2, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU };
	const struct sigaction action = { .sa_handler = on_fatal_signal,
		.sa_flags = (int)SA_RESETHAND };
	struct sigaction old;
	sigset_t awaited;

	for (size_t i = 0; i < countof(fatal); i++)
		if (sigaction(fatal[i], nullptr, &old) == 0 && old.sa_handler != SIG_IGN)
			(void)sigaction(fatal[i], &action, nullptr);
	sigemptyset(&awaited);
	sigaddset(&awaited, SIGWINCH);
	sigaddset(&awaited, SIGTSTP);
	(void)sigprocmask(SIG_BLOCK, &awaited, nullptr);
	terminal.signals = signalfd(-1, &awaited, SFD_CLOEXEC);
}

bool
terminal_take(struct report *report)
{
	if (!isatty(STDOUT_FILENO)) {
		report_add(report, STATUS_FAILED, "the live view needs a terminal as its output");
		return false;
	}
	/* Standard input may be the data. */
	terminal.keyboard = isatty(STDIN_FILENO) ? STDIN_FILENO :
						   open("/dev/tty", O_RDONLY | O_CLOEXEC);
	if (terminal.keyboard < 0 || tcgetattr(terminal.keyboard, &terminal.usual) != 0) {
		report_add(report, STATUS_FAILED, "/dev/tty: %s", strerror(errno));
		return false;
	}
	(void)atexit(terminal_give_back);
	catch_signals();
	enter();
	return true;
}

struct terminal_size
terminal_size(void)
{
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row == 0 || size.ws_col == 0)
		return (struct terminal_size){ 24, 80 };
	return (struct terminal_size){ size.ws_row, size.ws_col };
}

static void
suspend(void)
{
	sigset_t stop;

	sigemptyset(&stop);
	sigaddset(&stop, SIGTSTP);
	terminal_give_back();
	(void)raise(SIGTSTP);
	(void)sigprocmask(SIG_UNBLOCK, &stop, nullptr);
	(void)sigprocmask(SIG_BLOCK, &stop, nullptr);
	enter();
}

/* Of what follows ESC [ or ESC O. */
static int
key_of_sequence(struct text sequence)
{
	static const struct {
		const char *sequence;
		int key;
	} keys[] = { { "A", KEY_UP }, { "B", KEY_DOWN }, { "5~", KEY_PAGE_UP },
		{ "6~", KEY_PAGE_DOWN }, { "H", KEY_HOME }, { "1~", KEY_HOME }, { "7~", KEY_HOME },
		{ "F", KEY_END }, { "4~", KEY_END }, { "8~", KEY_END } };

	for (size_t i = 0; i < countof(keys); i++)
		if (text_is(sequence, keys[i].sequence))
			return keys[i].key;
	return KEY_OTHER;
}

static int
take_key(struct text *unread)
{
	const struct text typed = *unread;
	size_t length = 2;

	if (!text_starts(typed, "\033[") && !text_starts(typed, "\033O")) {
		*unread = text_after(typed, 1);
		return (uint8_t)typed.bytes[0];
	}
	/* A sequence ends with its first byte from @ up. */
	while (length < typed.length && typed.bytes[length++] < '@')
		continue;
	*unread = text_after(typed, length);
	return key_of_sequence((struct text){ typed.bytes + 2, length - 2 });
}

int
terminal_wait(uint64_t timeout)
{
	struct pollfd awaited[] = { { terminal.keyboard, POLLIN, 0 },
		{ terminal.signals, POLLIN, 0 } };
	const struct timespec time = timespec_of(timeout);
	struct signalfd_siginfo caught;

	if (terminal.unread.length > 0)
		return take_key(&terminal.unread);
	if (ppoll(awaited, countof(awaited), timeout != NUMBER_NONE ? &time : nullptr, nullptr) <=
		0)
		return EVENT_TIMEOUT;
	if (awaited[1].revents != 0) {
		if (read(terminal.signals, &caught, sizeof(caught)) > 0 &&
			caught.ssi_signo == SIGTSTP)
			suspend();
		return EVENT_REDRAW;
	}

	const ssize_t got = read(terminal.keyboard, terminal.typed, sizeof(terminal.typed));

	if (got <= 0)
		return EVENT_HANGUP;
	terminal.unread = (struct text){ terminal.typed, (size_t)got };
	return take_key(&terminal.unread);
}
