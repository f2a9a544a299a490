#include "base/image.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/input.h"
#include "base/memory.h"

/* Returns false with errno set. */
static bool
map_file(struct image *image, int fd)
{
	struct stat info;

	if (fstat(fd, &info) != 0)
		return false;
	if (info.st_size == 0)
		return true;

	void *const bytes = mmap(NULL, (size_t)info.st_size, PROT_READ | PROT_WRITE,
		MAP_PRIVATE | MAP_NORESERVE, fd, 0);

	if (bytes == MAP_FAILED)
		return false;
	image->bytes = bytes;
	image->size = (size_t)info.st_size;
	return true;
}

/* Returns NULL with errno set. */
static FILE *
open_unlinked(const char *directory)
{
	char *const path = format_string("%s/tracetab.XXXXXX", directory);
	const int fd = mkostemp(path, O_CLOEXEC);

	if (fd >= 0)
		(void)unlink(path);
	free(path);
	return fd < 0 ? NULL : fdopen(fd, "w");
}

static bool
spool(struct image *image, struct input *input, struct report *report)
{
	const char *const variable = getenv("TMPDIR");
	const char *const directory = variable != NULL && *variable != '\0' ? variable : "/tmp";
	FILE *const copy = open_unlinked(directory);
	char bytes[64 << 10];
	bool good = copy != NULL;
	size_t length;

	while (good && (length = input_read(input, bytes, sizeof(bytes))) > 0)
		good = fwrite(bytes, 1, length, copy) == length;
	good = good && fflush(copy) == 0 && map_file(image, fileno(copy));
	if (!good)
		report_add(report, STATUS_FAILED, "%s: cannot unpack it into %s: %s",
			input_name(input), directory, strerror(errno));
	if (copy != NULL)
		(void)fclose(copy);
	return good;
}

bool
image_open(struct image *image, const char *path, struct report *report)
{
	struct input *const input = input_open(path, report);

	*image = (struct image){ 0 };
	if (input == NULL)
		return false;

	/* Files in /proc claim to be empty, and some file systems cannot map. */
	const int fd = input_plain_file(input);
	bool good = (fd >= 0 && map_file(image, fd) && image->size > 0) ||
		spool(image, input, report);
	enum status status;
	const char *const problem = good ? input_problem(input, &status) : NULL;

	if (problem != NULL) {
		report_add(report, status, "%s: byte %zu: %s", input_name(input), image->size,
			problem);
		image->is_cut = true;
		good = status == STATUS_DAMAGED && image->size > 0;
	}
	if (!good)
		image_close(image);
	input_close(input);
	return good;
}

void
image_close(struct image *image)
{
	pages_free(image->bytes, image->size);
	*image = (struct image){ 0 };
}

void
image_release(const struct image *image, size_t offset)
{
	(void)madvise(image->bytes, offset, MADV_DONTNEED);
}
