#include "counters/process.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/number.h"

constexpr size_t READ_SIZE = 64 << 10;

/* Of those that follow the name in /proc/PID/stat. */
constexpr int STATE_FIELD = 0;
constexpr int START_TIME_FIELD = 19;

pid_t
pid_of_text(struct text text)
{
	uint64_t number;

	return parse_decimal(text, &number) && number <= INT32_MAX ? (pid_t)number : 0;
}

static struct text
after_last(struct text text, char byte)
{
	const char *const at = memrchr(text.bytes, byte, text.length);

	return at != nullptr ? text_after(text, (size_t)(at + 1 - text.bytes)) : text;
}

pid_t
pid_in_path(const char *path)
{
	struct text text = text_of(path);
	uint64_t number;

	if (text_starts(text, "/proc/"))
		return pid_of_text((struct text){ path + 6, strcspn(path + 6, "/") });
	if (fnmatch("*hsperfdata_*/*", path, 0) == 0)
		return pid_of_text(path_base(text));
	if (fnmatch("*Stats2-*", path, 0) == 0)
		return pid_of_text(after_last(text, '-'));
	if (fnmatch("*Metrics-*-*.pma", path, 0) != 0)
		return 0;
	text.length -= strlen(".pma");
	return parse_hex(after_last(text, '-'), &number) && number <= INT32_MAX ? (pid_t)number : 0;
}

bool
is_local_jvm_path(const char *path)
{
	return fnmatch("/tmp/hsperfdata_*/*", path, FNM_PATHNAME) == 0;
}

int
process_watch(pid_t pid)
{
	return (int)syscall(SYS_pidfd_open, pid, 0);
}

bool
process_read(pid_t pid, const char *file, struct buffer *text)
{
	char *const path = format_string("/proc/%d/%s", pid, file);
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t got;

	text->length = 0;
	free(path);
	if (fd < 0)
		return false;
	while ((got = read(fd, buffer_reserve(text, READ_SIZE), READ_SIZE)) > 0)
		text->length += (size_t)got;
	(void)close(fd);
	return got == 0;
}

/* A field of /proc/PID/stat, in the buffer; empty if that cannot be read. */
static struct text
stat_field(pid_t pid, int index, struct buffer *stat)
{
	struct text field = text_of("");

	if (!process_read(pid, "stat", stat))
		return field;

	struct text rest = text_trim(after_last(buffer_text(stat), ')'));

	while (index-- >= 0)
		(void)text_split(&rest, ' ', &field);
	return field;
}

bool
process_is_alive(pid_t pid)
{
	struct buffer stat = {};
	const bool is_alive = (kill(pid, 0) == 0 || errno != ESRCH) &&
		!text_is(stat_field(pid, STATE_FIELD, &stat), "Z");

	buffer_free(&stat);
	return is_alive;
}

uint64_t
process_age(pid_t pid)
{
	struct buffer stat = {};
	uint64_t age = NUMBER_UNKNOWN;
	uint64_t ticks;

	if (process_is_alive(pid) &&
		parse_decimal(stat_field(pid, START_TIME_FIELD, &stat), &ticks))
		age = clock_microseconds(CLOCK_BOOTTIME) -
			ticks * MICROSECONDS / (uint64_t)sysconf(_SC_CLK_TCK);
	buffer_free(&stat);
	return age;
}

pid_t
process_own_pid(pid_t pid)
{
	struct buffer status = {};
	struct text rest = process_read(pid, "status", &status) ? buffer_text(&status) :
								  text_of("");
	struct text line;

	while (text_split(&rest, '\n', &line))
		if (text_starts(line, "NSpid:"))
			pid = pid_of_text(after_last(line, '\t'));
	buffer_free(&status);
	return pid;
}
