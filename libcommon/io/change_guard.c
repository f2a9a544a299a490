#include "io/change_guard.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/report.h"
#include "base/table.h"

/* Each takes a descriptor, of which a process commonly has 1,024. */
constexpr size_t WATCHED_LIMIT = 512;
constexpr size_t SAMPLE_SIZE = 512;
constexpr size_t SAMPLE_COUNT = 4;

struct watched {
	const char *mapping;
	size_t size;
	int fd;
	struct timespec modified;
	uint64_t fingerprint;
	char *message; /* made in advance, for the signal handler */
};

static const int faults[] = { SIGBUS, SIGSEGV };
static struct sigaction earlier_actions[countof(faults)];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct watched files[WATCHED_LIMIT];
static size_t file_count;

/* A hash of a few samples, the first and last bytes among them. It tells growth from a rewrite. */
static uint64_t
fingerprint(int fd, size_t size)
{
	char samples[SAMPLE_COUNT][SAMPLE_SIZE] = {};
	const size_t length = (size_t)min_u64(size, SAMPLE_SIZE);

	for (size_t i = 0; i < SAMPLE_COUNT; i++)
		if (pread(fd, samples[i], length,
			    (off_t)((size - length) * i / (SAMPLE_COUNT - 1))) < 0)
			break;
	return XXH3_64bits(samples, sizeof(samples));
}

static bool
has_changed(const struct watched *file)
{
	struct stat info;

	if (fstat(file->fd, &info) != 0)
		return true;
	if ((size_t)info.st_size > file->size)
		return fingerprint(file->fd, file->size) != file->fingerprint;
	return (size_t)info.st_size < file->size || info.st_mtim.tv_sec != file->modified.tv_sec ||
		info.st_mtim.tv_nsec != file->modified.tv_nsec;
}

static void
stop_if_changed(const struct watched *file, const char *fault_address)
{
	if (has_changed(file) || (uintptr_t)fault_address - (uintptr_t)file->mapping < file->size) {
		[[maybe_unused]] const ssize_t written = write(
			STDERR_FILENO, file->message, strlen(file->message));

		_exit(STATUS_FAILED);
	}
}

/* Any other fault happens again on return, with the action that it had before. */
static void
on_fault(int signal_number, siginfo_t *info, void *)
{
	for (size_t i = 0; i < file_count; i++)
		stop_if_changed(&files[i],
			signal_number == SIGBUS && info->si_code > 0 ? info->si_addr : nullptr);
	(void)sigaction(signal_number, &earlier_actions[signal_number == faults[1]], nullptr);
	if (info->si_code <= 0)
		(void)raise(signal_number);
}

static void
catch_faults(void)
{
	for (size_t i = 0; i < countof(faults); i++)
		(void)sigaction(faults[i],
			&(struct sigaction){
				.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK },
			&earlier_actions[i]);
}

/* The name must not act on the terminal. */
static char *
message_for(const char *name)
{
	char *const message = format_string("%s: %s: was changed while it was being read\n",
		program_invocation_short_name, name);

	for (char *byte = message; byte[1] != '\0'; byte++)
		if (*byte < ' ' || *byte > '~')
			*byte = '?';
	return message;
}

bool
change_guard_add(const void *mapping, size_t size, int fd, const char *name)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct stat info;

	pthread_once(&once, catch_faults);
	pthread_mutex_lock(&lock);

	const int own_fd = file_count < WATCHED_LIMIT && fstat(fd, &info) == 0 ?
		fcntl(fd, F_DUPFD_CLOEXEC, 3) :
		-1;

	if (own_fd >= 0) {
		files[file_count] = (struct watched){ mapping, size, own_fd, info.st_mtim,
			fingerprint(fd, size), message_for(name) };
		file_count++;
	}
	pthread_mutex_unlock(&lock);
	return own_fd >= 0;
}

void
change_guard_remove(const void *mapping)
{
	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < file_count; i++) {
		if (files[i].mapping == mapping) {
			/* Rows that came from it may not have been printed yet. */
			stop_if_changed(&files[i], nullptr);
			(void)close(files[i].fd);
			free(files[i].message);
			files[i] = files[--file_count];
		}
	}
	pthread_mutex_unlock(&lock);
}

void
change_guard_check(void)
{
	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < file_count; i++)
		stop_if_changed(&files[i], nullptr);
	pthread_mutex_unlock(&lock);
}
