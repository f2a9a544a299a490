#include "os/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/number.h"

constexpr size_t READ_SIZE = 64 << 10;
constexpr int FIELDS_FROM_STATE_TO_START_TIME = 19;

pid_t
pid_of_text(struct text text)
{
	uint64_t number;

	return parse_decimal(text, &number) && number <= INT32_MAX ? (pid_t)number : 0;
}

char *
proc_path(pid_t pid, const char *entry)
{
	return format_string("/proc/%d/%s", pid, entry);
}

int
proc_open(pid_t pid, const char *entry)
{
	AUTO_FREE char *const path = proc_path(pid, entry);

	return open(path, O_RDONLY | O_CLOEXEC);
}

bool
proc_read(pid_t pid, const char *entry, struct buffer *text)
{
	const int fd = proc_open(pid, entry);
	ssize_t got;

	text->length = 0;
	if (fd < 0)
		return false;
	while ((got = read(fd, buffer_reserve(text, READ_SIZE), READ_SIZE)) > 0)
		text->length += (size_t)got;
	(void)close(fd);
	return got == 0;
}

char *
proc_mapped_file(pid_t pid, struct range mapping, uint64_t inode)
{
	char *const program = proc_path(pid, "exe");
	struct stat info;

	if (stat(program, &info) == 0 && info.st_ino == inode)
		return program;
	free(program);
	return format_string(
		"/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, mapping.from, mapping.to);
}

/* The file is "ID (NAME) STATE ...", where the name may hold anything. */
struct proc_stat
proc_stat(pid_t pid)
{
	struct proc_stat result = { 'X', NUMBER_UNKNOWN };
	AUTO_BUFFER struct buffer text = {};
	struct text field;

	if (!proc_read(pid, "stat", &text))
		return result;

	struct text rest = text_trim(text_after_last(buffer_text(&text), ')'));

	if (rest.length > 0)
		result.state = rest.bytes[0];
	for (int i = 0; text_split(&rest, ' ', &field); i++)
		if (i == FIELDS_FROM_STATE_TO_START_TIME &&
			!parse_decimal(field, &result.start_ticks))
			result.start_ticks = NUMBER_UNKNOWN;
	return result;
}

bool
proc_is_alive(pid_t pid)
{
	return (kill(pid, 0) == 0 || errno != ESRCH) && proc_stat(pid).state != 'Z';
}

uint64_t
proc_age(pid_t pid)
{
	const struct proc_stat info = proc_stat(pid);

	if (info.state == 'Z' || info.start_ticks == NUMBER_UNKNOWN)
		return NUMBER_UNKNOWN;
	return clock_microseconds(CLOCK_BOOTTIME) -
		info.start_ticks * MICROSECONDS / (uint64_t)sysconf(_SC_CLK_TCK);
}

pid_t
proc_own_pid(pid_t pid)
{
	AUTO_BUFFER struct buffer status = {};
	struct text rest = proc_read(pid, "status", &status) ? buffer_text(&status) : text_of("");
	struct text line;

	while (text_split(&rest, '\n', &line))
		if (text_starts(line, "NSpid:"))
			pid = pid_of_text(text_after_last(line, '\t'));
	return pid;
}

int
proc_watch(pid_t pid)
{
	return (int)syscall(SYS_pidfd_open, pid, 0);
}
