#include "io/mapped_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/number.h"
#include "io/change_guard.h"

/* Up to this size, to read a file is about as quick as to map it, and needs no guard. */
constexpr size_t COPY_LIMIT = 128 << 10;

/* Returns false with errno set. */
static bool
map_file(struct mapped_file *mapped, int fd)
{
	struct stat info;

	if (fstat(fd, &info) != 0)
		return false;
	if (info.st_size == 0)
		return true;

	void *const bytes = mmap(nullptr, (size_t)info.st_size, PROT_READ | PROT_WRITE,
		MAP_PRIVATE | MAP_NORESERVE, fd, 0);

	if (bytes == MAP_FAILED)
		return false;
	mapped->bytes = bytes;
	mapped->size = (size_t)info.st_size;
	return true;
}

static const char *
spool_directory(void)
{
	const char *const variable = getenv("TMPDIR");

	return variable != nullptr && *variable != '\0' ? variable : "/tmp";
}

static bool
check_spool(const struct spool *spool, const char *name, struct report *report)
{
	if (spool->error != 0)
		report_add(report, STATUS_FAILED, "%s: cannot keep a copy in %s: %s", name,
			spool_directory(), strerror(spool->error));
	return spool->error == 0;
}

bool
spool_open(struct spool *spool, const char *name, struct report *report)
{
	AUTO_FREE char *const path = format_string("%s/tracetab.XXXXXX", spool_directory());
	const int fd = mkostemp(path, O_CLOEXEC);

	*spool = (struct spool){ .file = fd >= 0 ? fdopen(fd, "w") : nullptr };
	if (spool->file == nullptr)
		spool->error = errno;
	if (fd >= 0)
		(void)unlink(path);
	return check_spool(spool, name, report);
}

void
spool_write(struct spool *spool, struct text bytes)
{
	if (spool->error == 0 && fwrite(bytes.bytes, 1, bytes.length, spool->file) < bytes.length)
		spool->error = errno;
}

bool
spool_map(struct spool *spool, struct mapped_file *mapped, const char *name, struct report *report)
{
	if (spool->error == 0 &&
		(fflush(spool->file) != 0 || !map_file(mapped, fileno(spool->file))))
		spool->error = errno;
	return check_spool(spool, name, report);
}

void
spool_close(struct spool *spool)
{
	if (spool->file != nullptr)
		(void)fclose(spool->file);
	*spool = (struct spool){};
}

static bool
map_copy(struct mapped_file *mapped, struct input *input, struct report *report)
{
	struct spool copy;
	char bytes[64 << 10];
	size_t length;

	if (!spool_open(&copy, input_name(input), report))
		return false;
	while (copy.error == 0 && (length = input_read(input, bytes, sizeof(bytes))) > 0)
		spool_write(&copy, (struct text){ bytes, length });

	const bool good = spool_map(&copy, mapped, input_name(input), report);

	spool_close(&copy);
	return good;
}

static bool
copy_small_file(struct mapped_file *mapped, int fd, size_t size)
{
	*mapped = (struct mapped_file){ pages_resize(nullptr, 0, size), size, .is_copy = true };
	return pread(fd, mapped->bytes, size, 0) == (ssize_t)size;
}

/* Files in /proc claim to be empty, and some file systems cannot map. */
static bool
map_plain_file(struct mapped_file *mapped, int fd, const char *name)
{
	struct stat info;

	if (fd < 0 || fstat(fd, &info) != 0 || info.st_size == 0)
		return false;
	if ((size_t)info.st_size <= COPY_LIMIT ? copy_small_file(mapped, fd, (size_t)info.st_size) :
						 map_file(mapped, fd) &&
				change_guard_add(mapped->bytes, mapped->size, fd, name))
		return true;
	mapped_file_close(mapped);
	return false;
}

bool
mapped_file_read(struct mapped_file *mapped, struct input *input, struct report *report)
{
	*mapped = (struct mapped_file){};

	bool good = map_plain_file(mapped, input_plain_file(input), input_name(input)) ||
		map_copy(mapped, input, report);
	enum status status;
	const char *const problem = good ? input_problem(input, &status) : nullptr;

	if (problem != nullptr) {
		report_add(report, status, "%s: byte %zu: %s", input_name(input), mapped->size,
			problem);
		mapped->is_cut = true;
		good = status == STATUS_DAMAGED && mapped->size > 0;
	}
	if (!good)
		mapped_file_close(mapped);
	return good;
}

bool
mapped_file_open(struct mapped_file *mapped, const char *path, struct report *report)
{
	*mapped = (struct mapped_file){};

	struct input *const input = input_open(path, report);
	const bool good = input != nullptr && mapped_file_read(mapped, input, report);

	input_close(input);
	return good;
}

void
mapped_file_close(struct mapped_file *mapped)
{
	change_guard_remove(mapped->bytes);
	pages_free(mapped->bytes, mapped->size);
	*mapped = (struct mapped_file){};
}

void
mapped_file_release(const struct mapped_file *mapped, size_t offset)
{
	mapped_file_release_part(mapped, (struct text){ mapped->bytes, offset });
}

void
mapped_file_release_part(const struct mapped_file *mapped, struct text part)
{
	const size_t page = (size_t)getpagesize();
	const size_t skipped = min_u64(-(uintptr_t)part.bytes % page, part.length);

	if (!mapped->is_copy)
		(void)madvise((char *)part.bytes + skipped, (part.length - skipped) / page * page,
			MADV_DONTNEED);
}
