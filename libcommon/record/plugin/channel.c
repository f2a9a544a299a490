#include "record/plugin/channel.h"

#include <string.h>
#include <sys/mman.h>

/* The reader is woken after this many words. */
constexpr int STRIDE = REC_RING_WORDS / 8;
constexpr int READER_CHECK_MILLISECONDS = 100;

static _Atomic uint32_t no_head;

struct rec_shared *shared;
thread_local struct channel channel = { .head = &no_head };

bool
channel_attach(int fd)
{
	void *const memory = mmap(
		nullptr, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	/* The program is to find only its own descriptors, and not have this in its core file. */
	(void)close(fd);
	if (memory == MAP_FAILED)
		return false;
	(void)madvise(memory, sizeof(*shared), MADV_DONTDUMP);
	shared = memory;
	/* A ring is opened when it is used, or else mlockall would fill them all. */
	return shared->protocol == REC_PROTOCOL &&
		mprotect(shared->rings, sizeof(shared->rings), PROT_NONE) == 0;
}

void
channel_disown(void)
{
	channel = (struct channel){ .head = &no_head, .tid = channel.tid };
	/* The parent is then out of sight, and would name this child by another number. */
	if (getppid() == 0 && shared->stop == REC_RUNNING)
		shared->stop = REC_FOREIGN_PIDS;
}

static struct rec_rings *
rings(void)
{
	return &shared->rings[channel.shared - shared->channels];
}

char *
channel_text(void)
{
	return rings()->text;
}

/* Wait until the reader has made a condition true. Returns false if recording stops first. */
static bool
wait_until(bool (*holds)(uint32_t argument), uint32_t argument)
{
	while (shared->stop == REC_RUNNING) {
		const uint32_t seen = channel.shared->wakings;

		if (holds(argument))
			return true;
		channel.shared->is_waiting = true;
		rec_ring_doorbell(shared);
		rec_wait(&channel.shared->wakings, seen, READER_CHECK_MILLISECONDS);
		if (channel.shared->wakings == seen && rec_has_gone(&shared->reader_life))
			shared->stop = REC_NO_READER;
	}
	return false;
}

static bool
has_room(uint32_t words)
{
	return *channel.head - channel.shared->tail <= REC_RING_WORDS - words;
}

static bool
has_room_for_code(uint32_t size)
{
	return channel.shared->code_head - channel.shared->code_tail <= REC_CODE_BYTES - size;
}

static bool
is_answered(uint32_t request)
{
	return channel.shared->request != request;
}

static bool
ask(enum rec_request request, uint64_t numbers[3])
{
	memcpy(channel.shared->numbers, numbers, sizeof(channel.shared->numbers));
	channel.shared->request = request;
	if (!wait_until(is_answered, request))
		return false;
	memcpy(numbers, channel.shared->numbers, sizeof(channel.shared->numbers));
	return true;
}

static bool
take_channel(void)
{
	const uint32_t forker = channel.tid;
	uint32_t index = 0;

	while (index < REC_CHANNELS && atomic_exchange(&shared->channels[index].is_taken, true))
		index++;
	if (index == REC_CHANNELS ||
		mprotect(&shared->rings[index], sizeof(struct rec_rings), PROT_READ | PROT_WRITE) !=
			0) {
		shared->stop = REC_OUT_OF_CHANNELS;
		return false;
	}
	for (uint32_t used = shared->channels_used; used <= index &&
		!atomic_compare_exchange_weak(&shared->channels_used, &used, index + 1);)
		continue;
	channel.shared = &shared->channels[index];
	channel.words = rings()->words;
	channel.head = &channel.shared->head;
	channel.limit = *channel.head;
	channel.tid = (uint32_t)gettid();
	(void)pthread_mutex_lock(&channel.shared->life);
	return ask(REC_START, (uint64_t[3]){ channel.tid, (uint64_t)getpid(), forker });
}

bool
channel_is_open(void)
{
	if (shared->stop == REC_RUNNING && (channel.shared != nullptr || take_channel()))
		return true;
	/* Later blocks would have gaps between them. */
	channel.limit = *channel.head;
	return false;
}

static bool
make_room(void)
{
	if (!channel_is_open())
		return false;
	rec_ring_doorbell(shared);
	if (!wait_until(has_room, STRIDE))
		return false;
	channel.limit = *channel.head + STRIDE;
	return true;
}

void
channel_add_slowly(uint32_t word, uint64_t address)
{
	if (make_room())
		channel_put(*channel.head, word, address, word & REC_ACCESS);
}

bool
channel_add_code(const uint8_t *bytes, uint32_t size)
{
	if (!channel_is_open() || !wait_until(has_room_for_code, size))
		return false;

	const uint32_t head = channel.shared->code_head;

	for (uint32_t i = 0; i < size; i++)
		rings()->code[(head + i) % REC_CODE_BYTES] = bytes[i];
	channel.shared->code_head = head + size;
	return true;
}

bool
channel_request(enum rec_request request, uint64_t numbers[3])
{
	return channel_is_open() && ask(request, numbers);
}
