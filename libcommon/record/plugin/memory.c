#include "record/plugin/memory.h"

#include <string.h>
#include <sys/uio.h>

#include "record/plugin/channel.h"

constexpr size_t KNOWN_LIMIT = 4096;

struct known_range {
	uint64_t start;
	uint64_t end;
	bool is_file;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* over what follows */
static struct known_range known[KNOWN_LIMIT];
static size_t known_count;
static bool has_overflowed;
static uint64_t guest_base; /* a host address less the guest's */

static void
take_lock(void)
{
	(void)pthread_mutex_lock(&lock);
}

static void
drop_lock(void)
{
	(void)pthread_mutex_unlock(&lock);
}

void
memory_init(void)
{
	(void)pthread_atfork(take_lock, drop_lock, drop_lock);
}

static bool
is_known(uint64_t address)
{
	for (size_t i = known_count; i-- > 0;)
		if (address >= known[i].start && address < known[i].end)
			return true;
	return false;
}

/* Past the limit, qt-record is asked about all other code, and is told of every loss. */
static void
remember(struct known_range range)
{
	if (known_count < KNOWN_LIMIT)
		known[known_count++] = range;
	else
		has_overflowed = true;
}

void
memory_note_code(uint64_t address, const void *host_address)
{
	take_lock();
	guest_base = (uintptr_t)host_address - address;

	uint64_t numbers[3] = { address, guest_base };

	if (!is_known(address) && channel_request(REC_LOCATE, numbers))
		remember((struct known_range){ numbers[0], numbers[1], numbers[2] != 0 });
	drop_lock();
}

void
memory_note_loss(uint64_t address, uint64_t length)
{
	const uint64_t end = address + (length + REC_PAGE - 1) / REC_PAGE * REC_PAGE;
	bool hits_file = false;

	if (address % REC_PAGE != 0 || end <= address)
		return;
	take_lock();
	for (size_t i = known_count; i-- > 0;) {
		const struct known_range range = known[i];

		if (range.start >= end || range.end <= address)
			continue;
		hits_file |= range.is_file;
		known[i] = known[--known_count];
		if (range.start < address)
			remember((struct known_range){ range.start, address, range.is_file });
		if (range.end > end)
			remember((struct known_range){ end, range.end, range.is_file });
	}
	if (hits_file || has_overflowed)
		(void)channel_request(REC_UNMAP, (uint64_t[3]){ address, end });
	drop_lock();
}

void
memory_read_string(uint64_t address, char *to, size_t size)
{
	/* The pointer may be bad, so the kernel follows it. It stops only between pieces. */
	const size_t first = REC_PAGE - address % REC_PAGE < size ? REC_PAGE - address % REC_PAGE :
								    size;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	char *const from = (char *)(uintptr_t)(address + guest_base);
	const struct iovec pieces[] = { { from, first }, { from + first, size - first } };
	const ssize_t got = process_vm_readv(
		getpid(), &(struct iovec){ to, size }, 1, pieces, 2, 0);

	to[got > 0 ? strnlen(to, (size_t)got - 1) : 0] = '\0';
}
