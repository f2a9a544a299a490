#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/readahead.h"
#include "magic/magic.h"

constexpr int MAGIC_SIZE = 4;
constexpr size_t RAW_SIZE = 128 << 10;
constexpr size_t CHUNK_SIZE = 128 << 10;
constexpr size_t PIPE_SIZE = 1 << 20;

/* What the zstd thread hands over. */
struct unpacked {
	size_t length;
	char bytes[CHUNK_SIZE];
};

struct input {
	char *name;
	int fd;
	bool is_regular;
	bool sniffed;
	bool at_eof;
	void (*before_waiting)(void *);
	void *waiting_argument;
	enum status status;
	char problem[128];

	char *raw;            /* for the first bytes, and for all compressed ones */
	struct text ready;    /* read or unpacked, but not yet handed out */
	ZSTD_inBuffer packed; /* the part of raw that zstd has yet to see */
	ZSTD_DCtx *zstd;
	bool inside_frame;
	struct readahead *readahead;
};

struct input *
input_open(const char *path, struct report *report)
{
	const bool is_stdin = strcmp(path, "-") == 0;
	const char *const name = is_stdin ? "standard input" : path;
	const int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3) :
				  open(path, O_RDONLY | O_CLOEXEC);
	struct stat info;

	if (fd < 0 || fstat(fd, &info) != 0 || S_ISDIR(info.st_mode)) {
		report_add(report, STATUS_FAILED, "%s: %s", name,
			fd < 0 ? strerror(errno) : magic_directory_advice(fd));
		if (fd >= 0)
			(void)close(fd);
		return nullptr;
	}
	if (S_ISFIFO(info.st_mode))
		(void)fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE);

	struct input *const input = allocate(1, sizeof(*input));

	input->name = format_string("%s", name);
	input->fd = fd;
	input->is_regular = S_ISREG(info.st_mode);
	input->raw = pages_resize(nullptr, 0, RAW_SIZE);
	return input;
}

struct input *
input_of_text(const char *name, struct text bytes)
{
	struct input *const input = allocate(1, sizeof(*input));

	*input = (struct input){
		.name = format_string("%s", name),
		.fd = -1,
		.is_regular = true,
		.sniffed = true,
		.at_eof = true,
		.ready = bytes,
	};
	return input;
}

void
input_close(struct input *input)
{
	if (input == nullptr)
		return;
	readahead_close(input->readahead);
	ZSTD_freeDCtx(input->zstd);
	if (input->fd >= 0)
		(void)close(input->fd);
	pages_free(input->raw, RAW_SIZE);
	free(input->name);
	free(input);
}

const char *
input_name(const struct input *input)
{
	return input->name;
}

bool
input_may_wait(const struct input *input)
{
	return !input->is_regular;
}

void
input_before_waiting(struct input *input, void (*call)(void *), void *argument)
{
	input->before_waiting = call;
	input->waiting_argument = argument;
}

const char *
input_problem(const struct input *input, enum status *status)
{
	*status = input->status;
	return input->status == STATUS_OK ? nullptr : input->problem;
}

static void
fail(struct input *input, enum status status, const char *what, const char *why)
{
	if (input->status != STATUS_OK)
		return;
	input->status = status;
	(void)snprintf(input->problem, sizeof(input->problem), "%s%s", what, why);
}

static size_t
read_raw(struct input *input, void *to, size_t room)
{
	struct pollfd readable = { .fd = input->fd, .events = POLLIN };

	if (!input->is_regular && input->before_waiting != nullptr && poll(&readable, 1, 0) == 0)
		input->before_waiting(input->waiting_argument);
	while (!input->at_eof) {
		const ssize_t got = read(input->fd, to, room);

		if (got > 0)
			return (size_t)got;
		if (got < 0 && (errno == EINTR || errno == EAGAIN)) {
			(void)poll(&readable, 1, -1);
			continue;
		}
		if (got < 0)
			fail(input, STATUS_FAILED, "cannot read: ", strerror(errno));
		input->at_eof = true;
	}
	return 0;
}

/* A readahead_producer. It hands over what it has before it reads again, because a read may wait.
 */
static bool
unpack(void *source, void *chunk)
{
	struct input *const input = source;
	struct unpacked *const unpacked = chunk;
	ZSTD_outBuffer out = { unpacked->bytes, sizeof(unpacked->bytes), 0 };

	unpacked->length = 0;
	for (;;) {
		if (input->inside_frame || input->packed.pos < input->packed.size) {
			const size_t hint = ZSTD_decompressStream(
				input->zstd, &out, &input->packed);

			if (ZSTD_isError(hint)) {
				fail(input, STATUS_DAMAGED,
					"damaged zstd data: ", ZSTD_getErrorName(hint));
				return false;
			}
			input->inside_frame = hint != 0;
			unpacked->length = out.pos;
			if (out.pos > 0)
				return true;
		}
		if (input->packed.pos < input->packed.size)
			continue;
		input->packed = (ZSTD_inBuffer){ input->raw, read_raw(input, input->raw, RAW_SIZE),
			0 };
		if (input->packed.size == 0) {
			if (input->inside_frame)
				fail(input, STATUS_DAMAGED, "file ends inside a zstd frame", "");
			return false;
		}
	}
}

/* Whether the bytes so far fit the start of a zstd frame, or of a skippable one (50 to 5f). */
static bool
may_be_zstd(const char *bytes, size_t length)
{
	length = (size_t)min_u64(length, MAGIC_SIZE);
	return length == 0 || memcmp(bytes, "\x28\xb5\x2f\xfd", length) == 0 ||
		((bytes[0] & 0xf0) == 0x50 && memcmp(bytes + 1, "\x2a\x4d\x18", length - 1) == 0);
}

/* Tell zstd from plain bytes, without waiting for more of them than that takes. */
static void
sniff(struct input *input)
{
	size_t length = 0;

	if (input->sniffed)
		return;
	input->sniffed = true;
	while (length < MAGIC_SIZE && !input->at_eof && may_be_zstd(input->raw, length))
		length += read_raw(input, input->raw + length, MAGIC_SIZE - length);
	if (length < MAGIC_SIZE || !may_be_zstd(input->raw, length)) {
		input->ready = (struct text){ input->raw, length };
		return;
	}
	input->packed = (ZSTD_inBuffer){ input->raw, length, 0 };
	input->zstd = ZSTD_createDCtx();
	if (input->zstd == nullptr)
		out_of_memory();
	/* The default limit would refuse the output of zstd --long=31. */
	(void)ZSTD_DCtx_setParameter(input->zstd, ZSTD_d_windowLogMax,
		ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
	input->readahead = readahead_open(
		unpack, input, sizeof(struct unpacked), input->is_regular);
}

struct text
input_peek(struct input *input)
{
	const struct unpacked *unpacked;

	sniff(input);
	while (input->ready.length == 0 && input->readahead != nullptr &&
		(unpacked = readahead_next(input->readahead)) != nullptr)
		input->ready = (struct text){ unpacked->bytes, unpacked->length };
	return input->ready;
}

size_t
input_read(struct input *input, void *to, size_t room)
{
	if (input_peek(input).length == 0)
		return input->readahead == nullptr ? read_raw(input, to, room) : 0;

	const size_t length = (size_t)min_u64(room, input->ready.length);

	memcpy(to, input->ready.bytes, length);
	input->ready = text_after(input->ready, length);
	return length;
}

int
input_plain_file(struct input *input)
{
	sniff(input);
	return input->is_regular && input->zstd == nullptr ? input->fd : -1;
}

char *
input_companion(const char *path)
{
	char *const name = format_string("%s.zst", path);

	if (access(path, F_OK) == 0 || access(name, F_OK) != 0)
		name[strlen(path)] = '\0';
	return name;
}
