#include "record/channels.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

/* The limit on the size of files applies, and its signal would end us without a word. */
static bool
resize(int fd, off_t size)
{
	const sighandler_t former = signal(SIGXFSZ, SIG_IGN);
	const bool is_done = ftruncate(fd, size) == 0;

	(void)signal(SIGXFSZ, former);
	return is_done;
}

struct rec_shared *
rec_shared_open(bool wants_accesses, int *fd, struct report *report)
{
	struct rec_shared *shared = MAP_FAILED;

	*fd = memfd_create("qt-record", 0);
	if (*fd >= 0 && resize(*fd, sizeof(*shared)))
		shared = mmap(nullptr, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED, *fd, 0);
	if (shared == MAP_FAILED) {
		report_add(report, STATUS_FAILED, "cannot map %zu MiB to share with QEMU: %s",
			sizeof(*shared) >> 20, strerror(errno));
		return nullptr;
	}
	shared->protocol = REC_PROTOCOL;
	(void)snprintf(shared->path, sizeof(shared->path), "/proc/%d/fd/%d", getpid(), *fd);
	shared->wants_accesses = wants_accesses;
	rec_begin_life(&shared->reader_life);
	return shared;
}

void
rec_shared_close(struct rec_shared *shared)
{
	(void)pthread_mutex_unlock(&shared->reader_life);
	(void)munmap(shared, sizeof(*shared));
}

void
rec_channel_release(struct rec_channel *channel)
{
	channel->is_in_syscall = false;
	channel->request = REC_NO_REQUEST;
	channel->intent = REC_NO_INTENT;
	channel->is_taken = false;
}
