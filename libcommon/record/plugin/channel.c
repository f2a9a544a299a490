#include "record/plugin/channel.h"

#include <string.h>
#include <sys/mman.h>

/* The reader is woken after this many words. */
constexpr int STRIDE = REC_RING_WORDS / 8;
constexpr uint32_t PENDING_WORDS = 2 + sizeof(struct rec_trap) / sizeof(uint32_t);
constexpr int READER_CHECK_MILLISECONDS = 100;

static _Atomic uint32_t no_head;

/* What is to go into the ring before anything else. The limit is at the head meanwhile. */
static thread_local struct {
	enum { NOTHING, LEFT, FAULTED } state;
	struct departure departure;
	uint32_t limit; /* as it was */
} pending __attribute__((tls_model("initial-exec")));

struct rec_shared *shared;
unsigned machine;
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

	while (index < REC_CHANNELS &&
		(shared->channels[index].is_taken ||
			atomic_exchange(&shared->channels[index].is_taken, true)))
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
	rec_begin_life(&channel.shared->life);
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

/* Make sure of so many words before the limit. Returns false if recording has stopped. */
static bool
make_room(uint32_t words)
{
	if (pending.state != NOTHING)
		channel.limit = pending.limit;
	if (!channel_is_open())
		return false;
	if (channel.limit - *channel.head >= words)
		return true;
	rec_ring_doorbell(shared);
	if (!wait_until(has_room, STRIDE))
		return false;
	channel.limit = *channel.head + STRIDE;
	return true;
}

/* These return the head after what they wrote, and leave it to the caller to publish that. */
static uint32_t
put_trap(uint32_t head, const struct rec_trap *trap)
{
	const size_t size = sizeof(*trap) + trap->text_length;
	const uint32_t words = (uint32_t)((size + sizeof(uint32_t) - 1) / sizeof(uint32_t));

	channel.words[head++ % REC_RING_WORDS] = REC_TRAP | words;
	rec_copy_to_ring(
		channel.words, sizeof(rings()->words), head * sizeof(uint32_t), trap, size);
	return head + words;
}

static uint32_t
put_pending(void)
{
	const struct departure *const departure = &pending.departure;
	uint32_t head = *channel.head;

	if (pending.state != NOTHING && departure->address != 0)
		channel.words[head++ % REC_RING_WORDS] = REC_CUT |
			(uint32_t)(departure->address % REC_CUT);
	if (pending.state == FAULTED)
		head = put_trap(head,
			&(struct rec_trap){ .kind = REC_FAULT,
				.number = departure->signal,
				.has_result = departure->fault_address != UINT64_MAX,
				.arguments = { departure->fault_address } });
	pending.state = NOTHING;
	return head;
}

static void
publish_pending(void)
{
	if (pending.state != NOTHING && make_room(PENDING_WORDS))
		*channel.head = put_pending();
}

void
channel_add_slowly(uint32_t word, uint64_t address)
{
	if (make_room(PENDING_WORDS + REC_ACCESS_WORDS))
		channel_put(put_pending(), word, address, word & REC_ACCESS);
}

void
channel_add_trap(const struct rec_trap *trap)
{
	if (make_room(PENDING_WORDS + 1 + sizeof(struct rec_call) / sizeof(uint32_t)))
		*channel.head = put_trap(put_pending(), trap);
}

struct rec_call *
channel_call(void)
{
	return &rings()->call;
}

void
channel_enter_syscall(void)
{
	if (pending.state != NOTHING)
		channel.limit = pending.limit;
	pending.state = NOTHING;
	channel.shared->is_in_syscall = true;
}

void
channel_leave_syscall(void)
{
	channel.shared->intent = REC_NO_INTENT;
	channel.shared->is_in_syscall = false;
	channel_add_trap(&rings()->call.trap);
}

void
channel_leave_block(struct departure departure)
{
	/* QEMU may leave its translator too, which is between blocks. */
	if (channel.shared == nullptr || pending.state != NOTHING)
		return;
	if (departure.signal == REC_UNKNOWN_SIGNAL)
		departure.fault_address = UINT64_MAX;
	pending.state = LEFT;
	pending.departure = departure;
	pending.limit = channel.limit;
	channel.limit = *channel.head;
}

void
channel_note_fault(void)
{
	if (pending.state == LEFT)
		pending.state = FAULTED;
}

void
channel_die_of(int signal)
{
	if (!channel_is_open())
		return;
	channel.shared->exit_code = (uint32_t)signal;
	channel.shared->intent = REC_DIE;
	pending.departure.signal = signal;
	publish_pending();
}

bool
channel_add_code(const uint8_t *bytes, uint32_t size)
{
	if (!channel_is_open() || !wait_until(has_room_for_code, size))
		return false;

	const uint32_t head = channel.shared->code_head;

	rec_copy_to_ring(rings()->code, REC_CODE_BYTES, head, bytes, size);
	channel.shared->code_head = head + size;
	return true;
}

bool
channel_request(enum rec_request request, uint64_t numbers[3])
{
	if (!channel_is_open())
		return false;
	publish_pending();
	return ask(request, numbers);
}
