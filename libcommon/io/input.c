#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/readahead.h"
#include "io/unpacker.h"
#include "magic/magic.h"

constexpr size_t RAW_SIZE = 128 << 10;
constexpr size_t CHUNK_SIZE = 128 << 10;
constexpr size_t PIPE_SIZE = 1 << 20;

/* What the unpacking thread hands over. */
struct unpacked {
	size_t length;
	bool ends_frame;
	char bytes[CHUNK_SIZE];
};

struct input {
	char *name;
	struct report *report;
	int fd;
	bool is_regular;
	bool sniffed;
	bool at_eof;
	void (*before_waiting)(void *);
	void *waiting_argument;
	enum status status;
	char problem[INPUT_PROBLEM_SIZE];

	char *raw;         /* for the first bytes, and for all compressed ones */
	struct text ready; /* read or unpacked, but not yet handed out */
	struct readahead *readahead;
	bool is_unchecked; /* bytes have come from a frame whose end has not */

	/* These belong to the unpacking thread. */
	struct unpacker *unpacker;
	struct text packed; /* the part of raw that is yet to be unpacked */
	bool inside_frame;
	uint64_t unpacked_size, checked_size;
	bool is_in_doubt;
};

/* Why an open file cannot be an input, or NULL. */
static const char *
objection_to(int fd, struct stat *info)
{
	struct stat output;

	if (fd < 0 || fstat(fd, info) != 0)
		return strerror(errno);
	if (S_ISDIR(info->st_mode))
		return magic_directory_advice(fd);
	if (S_ISREG(info->st_mode) && fd != STDOUT_FILENO && fstat(STDOUT_FILENO, &output) == 0 &&
		output.st_dev == info->st_dev && output.st_ino == info->st_ino)
		return "is also the output";
	return nullptr;
}

struct input *
input_open(const char *path, struct report *report)
{
	const bool is_stdin = strcmp(path, "-") == 0;
	const char *const name = is_stdin ? "standard input" : path;
	const int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3) :
				  open(path, O_RDONLY | O_CLOEXEC);
	struct stat info = {};
	const char *const objection = objection_to(fd, &info);

	if (objection != nullptr) {
		report_add(report, STATUS_FAILED, "%s: %s", name, objection);
		if (fd >= 0)
			(void)close(fd);
		return nullptr;
	}
	if (S_ISFIFO(info.st_mode))
		(void)fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE);

	struct input *const input = allocate(1, sizeof(*input));

	input->name = format_string("%s", name);
	input->report = report;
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
	unpacker_close(input->unpacker);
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

[[gnu::format(printf, 3, 4)]] static void
fail(struct input *input, enum status status, const char *format, ...)
{
	va_list arguments;

	if (input->status != STATUS_OK)
		return;
	input->status = status;
	va_start(arguments, format);
	(void)vsnprintf(input->problem, sizeof(input->problem), format, arguments);
	va_end(arguments);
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
			fail(input, STATUS_FAILED, "cannot read: %s", strerror(errno));
		input->at_eof = true;
	}
	return 0;
}

/* Damage shows late, so it may have spoilt all that its frame has given. */
static void
fail_to_unpack(struct input *input, const char *error)
{
	const char *const format = unpacker_format(input->unpacker);

	input->is_in_doubt = input->unpacked_size > input->checked_size;
	if (!input->is_in_doubt)
		fail(input, STATUS_DAMAGED, "damaged %s data: %s", format, error);
	else if (input->checked_size == 0)
		fail(input, STATUS_DAMAGED,
			"damaged %s data: %s; all rows that depend on this file are in doubt",
			format, error);
	else
		fail(input, STATUS_DAMAGED,
			"damaged %s data: %s; the rows from unpacked byte %" PRIu64
			" on are in doubt",
			format, error, input->checked_size);
}

/* A readahead_producer. It hands over what it has before it reads again, as a read may wait. */
static bool
unpack(void *source, void *chunk)
{
	struct input *const input = source;
	struct unpacked *const unpacked = chunk;

	unpacked->length = 0;
	unpacked->ends_frame = false;
	for (;;) {
		if (input->inside_frame || input->packed.length > 0) {
			const struct unpack_step step = unpacker_run(input->unpacker,
				&input->packed, unpacked->bytes, sizeof(unpacked->bytes));

			if (step.error != nullptr) {
				fail_to_unpack(input, step.error);
				return false;
			}
			input->inside_frame = !step.ends_frame;
			input->unpacked_size += step.length;
			if (step.ends_frame)
				input->checked_size = input->unpacked_size;
			unpacked->length = step.length;
			unpacked->ends_frame = step.ends_frame;
			if (step.length > 0 || step.ends_frame)
				return true;
		}
		if (input->packed.length > 0)
			continue;
		input->packed = (struct text){ input->raw, read_raw(input, input->raw, RAW_SIZE) };
		if (input->packed.length == 0) {
			if (input->inside_frame)
				fail(input, STATUS_DAMAGED, "file ends inside a %s frame",
					unpacker_format(input->unpacker));
			return false;
		}
	}
}

/* Tell compressed bytes from plain ones, without waiting for more of them than that takes. */
static void
sniff(struct input *input)
{
	struct text start = { input->raw, 0 };

	if (input->sniffed)
		return;
	input->sniffed = true;
	while (start.length < PACKING_MAGIC_SIZE && !input->at_eof && may_be_packed(start))
		start.length += read_raw(
			input, input->raw + start.length, PACKING_MAGIC_SIZE - start.length);
	if (start.length < PACKING_MAGIC_SIZE || !may_be_packed(start)) {
		input->ready = start;
		return;
	}
	input->packed = start;
	input->unpacker = unpacker_open(start);
	input->readahead = readahead_open(
		unpack, input, sizeof(struct unpacked), input->is_regular);
}

/* Returns false after the last chunk. */
static bool
take_chunk(struct input *input)
{
	const struct unpacked *const unpacked = readahead_next(input->readahead);

	if (unpacked == nullptr)
		return false;
	input->ready = (struct text){ unpacked->bytes, unpacked->length };
	input->is_unchecked = !unpacked->ends_frame &&
		(input->is_unchecked || unpacked->length > 0);
	return true;
}

struct text
input_peek(struct input *input)
{
	sniff(input);
	while (input->ready.length == 0 && input->readahead != nullptr && take_chunk(input))
		continue;
	return input->ready;
}

/* Read on to the checksum of what has been read. Returns false if it is missing or wrong. */
static bool
reach_checksum(struct input *input)
{
	input->before_waiting = nullptr;
	while (input->is_unchecked && take_chunk(input))
		continue;
	return !input->is_unchecked;
}

const char *
input_doubt(struct input *input)
{
	return !reach_checksum(input) && input->is_in_doubt ? input->problem : nullptr;
}

static bool
has_reported_problem(const struct input *input)
{
	struct text rest = buffer_text(&input->report->messages);
	struct text message;

	while (text_split(&rest, '\0', &message))
		if (text_starts(message, input->name) &&
			text_find(message, input->problem) != nullptr)
			return true;
	return false;
}

void
input_finish(struct input *input)
{
	/* A file that has been refused gave no rows, and may be endless. */
	if (input != nullptr && input->is_unchecked && input->report->status != STATUS_FAILED &&
		!reach_checksum(input) && !has_reported_problem(input))
		report_add(input->report, input->status, "%s: %s", input->name, input->problem);
	input_close(input);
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
	return input->is_regular && input->unpacker == nullptr ? input->fd : -1;
}

const char *const input_suffixes[] = { ".zst", ".gz", nullptr };

char *
input_companion(const char *path)
{
	for (size_t i = 0; input_suffixes[i] != nullptr && access(path, F_OK) != 0; i++) {
		char *const name = format_string("%s%s", path, input_suffixes[i]);

		if (access(name, F_OK) == 0)
			return name;
		free(name);
	}
	return format_string("%s", path);
}

struct text
input_unpacked_name(struct text path)
{
	for (size_t i = 0; input_suffixes[i] != nullptr; i++)
		if (text_ends(path, input_suffixes[i]))
			return (struct text){ path.bytes, path.length - strlen(input_suffixes[i]) };
	return path;
}
