#include "counters/process.h"

#include <fnmatch.h>
#include <stdio.h>
#include <sys/sysmacros.h>

#include "base/memory.h"
#include "base/number.h"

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
		return pid_of_text(text_after_last(text, '-'));
	if (fnmatch("*Metrics-*-*.pma", path, 0) != 0)
		return 0;
	text.length -= strlen(".pma");
	return parse_hex(text_after_last(text, '-'), &number) && number <= INT32_MAX ?
		(pid_t)number :
		0;
}

bool
is_local_jvm_path(const char *path)
{
	return fnmatch("/tmp/hsperfdata_*/*", path, FNM_PATHNAME) == 0;
}

/* The line has the real, effective, saved and file system's ids. */
static bool
runs_as(pid_t pid, uid_t user)
{
	AUTO_BUFFER struct buffer status = {};
	struct text rest = proc_read(pid, "status", &status) ? buffer_text(&status) : text_of("");
	struct text line;
	uint64_t id;

	while (text_split(&rest, '\n', &line))
		if (text_starts(line, "Uid:"))
			return parse_decimal(text_after_last(line, '\t'), &id) && id == user;
	return false;
}

/* A line is "1: FLOCK  ADVISORY  WRITE PID MAJOR:MINOR:INODE 0 EOF". */
static bool
is_locked_by_another(pid_t pid, const struct stat *info)
{
	AUTO_FREE char *const file = format_string(" %02x:%02x:%ju ", major(info->st_dev),
		minor(info->st_dev), (uintmax_t)info->st_ino);
	FILE *const locks = fopen("/proc/locks", "re");
	bool is_locked = false;
	char line[256];

	while (locks != nullptr && fgets(line, sizeof(line), locks) != nullptr) {
		const char *const found = strstr(line, file);

		is_locked |= found != nullptr &&
			pid_of_text(text_after_last(
				(struct text){ line, (size_t)(found - line) }, ' ')) != pid;
	}
	if (locks != nullptr)
		(void)fclose(locks);
	return is_locked;
}

bool
process_may_own(pid_t pid, const struct stat *info)
{
	return runs_as(pid, info->st_uid) && !is_locked_by_another(pid, info);
}
