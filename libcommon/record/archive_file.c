#include "record/archive_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "qtrace/qtz/format.h"

static bool
holds_something_else(const char *path)
{
	char magic[QTZ_MAGIC_SIZE];
	struct stat info;

	if (stat(path, &info) != 0 || !S_ISREG(info.st_mode) || info.st_size == 0)
		return false;

	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	const bool is_archive = fd >= 0 && read(fd, magic, sizeof(magic)) == sizeof(magic) &&
		memcmp(magic, QTZ_MAGIC, sizeof(magic)) == 0;

	if (fd >= 0)
		(void)close(fd);
	return !is_archive;
}

static bool
is_regular(int fd)
{
	struct stat info;

	return fstat(fd, &info) == 0 && S_ISREG(info.st_mode);
}

bool
rec_archive_open(struct rec_archive_file *file, const char *path, struct report *report)
{
	*file = (struct rec_archive_file){ .path = path, .is_new = access(path, F_OK) != 0 };
	if (holds_something_else(path)) {
		report_add(report, STATUS_FAILED,
			"%s: exists and is no archive, so it is not replaced", path);
		return false;
	}
	file->fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY, S_IRUSR | S_IWUSR);
	if (file->fd < 0)
		report_add(report, STATUS_FAILED, "%s: %s", path, strerror(errno));
	else if (is_regular(file->fd) && flock(file->fd, LOCK_EX | LOCK_NB) != 0 &&
		errno == EWOULDBLOCK)
		report_add(report, STATUS_FAILED,
			"%s: another qt-record is writing it; give this one its own file with -o",
			path);
	else
		return true;
	if (file->fd >= 0)
		(void)close(file->fd);
	return false;
}

void
rec_archive_write(void *argument, struct text bytes)
{
	struct rec_archive_file *const file = argument;

	if (!file->has_begun && is_regular(file->fd)) {
		/* It will hold command lines. Some file systems have no modes. */
		(void)fchmod(file->fd, S_IRUSR | S_IWUSR);
		if (ftruncate(file->fd, 0) != 0)
			file->error = errno;
	}
	file->has_begun = true;
	while (file->error == 0 && bytes.length > 0) {
		const ssize_t written = write(file->fd, bytes.bytes, bytes.length);

		if (written >= 0)
			bytes = text_after(bytes, (size_t)written);
		else if (errno != EINTR)
			file->error = errno;
	}
}

void
rec_archive_close(struct rec_archive_file *file, struct report *report)
{
	if (close(file->fd) != 0 && file->error == 0)
		file->error = errno;
	if (file->error != 0)
		report_add(report, STATUS_FAILED, "%s: %s", file->path, strerror(file->error));
	if (file->is_new && !file->has_begun)
		(void)unlink(file->path);
}
