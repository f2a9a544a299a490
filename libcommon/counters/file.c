#include "counters/file.h"

#include <errno.h>
#include <unistd.h>

#include "io/input.h"

constexpr size_t EXTENT_LIMIT = 64 << 20;
/* A copy is not of one instant, so a live file can look damaged when it is not. */
constexpr int ATTEMPTS = 3;

bool
counter_file_open(struct counter_file *file, const char *path, struct report *report)
{
	*file = (struct counter_file){ .input = input_open(path, report) };
	if (file->input == nullptr)
		return false;
	file->fd = input_plain_file(file->input);
	if (file->fd >= 0)
		(void)fstat(file->fd, &file->info);
	file->extent = snapshot_used_size(text_of(""));
	return true;
}

void
counter_file_close(struct counter_file *file)
{
	input_close(file->input);
}

bool
counter_file_follow(struct counter_file *file, const char *path)
{
	struct report ignored = {};
	struct counter_file next;
	struct stat info;

	if (stat(path, &info) != 0 || is_same_file(&info, &file->info) || !S_ISREG(info.st_mode))
		return false;
	if (!counter_file_open(&next, path, &ignored)) {
		report_free(&ignored);
		return false;
	}
	counter_file_close(file);
	*file = next;
	return true;
}

/* Add up to so many bytes. Returns how many came, or -1 with errno set. */
static ssize_t
read_more(const struct counter_file *file, struct buffer *bytes, size_t room)
{
	char *const to = buffer_reserve(bytes, room);
	const ssize_t got = file->fd >= 0 ? pread(file->fd, to, room, (off_t)bytes->length) :
					    (ssize_t)input_read(file->input, to, room);

	if (got > 0)
		bytes->length += (size_t)got;
	return got;
}

/* Copy the part that is in use, mostly with one call. Returns 0 or an errno. */
static int
copy_used_part(struct counter_file *file, struct buffer *bytes)
{
	bytes->length = 0;
	while (bytes->length < file->extent) {
		const size_t room = (size_t)min_u64(file->extent, EXTENT_LIMIT + 1) - bytes->length;
		const ssize_t got = room > 0 ? read_more(file, bytes, room) : 0;

		if (got < 0)
			return errno;
		file->extent = snapshot_used_size(buffer_text(bytes));
		if (got == 0 || (file->fd >= 0 && (size_t)got < room))
			break;
	}
	return bytes->length > EXTENT_LIMIT ? EFBIG : 0;
}

/* Only the end of an archive has its checksum, and the writer of a pipe must not be cut off. */
static void
check_rest_of_stream(struct input *input, struct snapshot *snapshot)
{
	char rest[16 << 10];
	uint64_t length = snapshot->bytes.length;
	enum status status;

	for (size_t got; snapshot->family != nullptr && length <= EXTENT_LIMIT &&
		(got = input_read(input, rest, sizeof(rest))) > 0;)
		length += got;

	const char *const problem = input_problem(input, &status);

	if (problem == nullptr)
		return;
	snapshot->state = SNAPSHOT_WHOLE;
	snapshot_note(snapshot, status == STATUS_DAMAGED ? SNAPSHOT_DAMAGED : SNAPSHOT_REFUSED,
		"byte %ju: %s", (uintmax_t)length, problem);
}

static void
note_error(struct snapshot *snapshot, int error)
{
	if (error == EFBIG)
		snapshot_note(snapshot, SNAPSHOT_REFUSED, "has more than %zu MiB of counters",
			EXTENT_LIMIT >> 20);
	else
		snapshot_note(snapshot, SNAPSHOT_REFUSED, "cannot read: %s", strerror(error));
}

bool
counter_file_read(struct counter_file *file, struct snapshot *snapshot, enum counter_parts parts,
	const struct buffer *known)
{
	int attempts = file->fd >= 0 ? ATTEMPTS : 1;
	int error;

	do {
		error = copy_used_part(file, &snapshot->bytes);
		if (error != 0)
			snapshot->bytes.length = 0;
		else if (known != nullptr &&
			text_equal(buffer_text(&snapshot->bytes), buffer_text(known)))
			return false;
		known = nullptr;
		snapshot_parse(snapshot, parts);
	} while (--attempts > 0 && snapshot->state == SNAPSHOT_DAMAGED);

	if (error != 0)
		note_error(snapshot, error);
	else if (file->fd < 0)
		check_rest_of_stream(file->input, snapshot);
	return true;
}
