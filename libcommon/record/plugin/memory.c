#include "record/plugin/memory.h"

#include <elf.h>
#include <endian.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>

#include "record/plugin/channel.h"

struct known_range {
	uint64_t start;
	uint64_t end;
	bool is_file;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* over the tree */
static void *known;                                      /* a tree of disjoint ranges */
static _Atomic uint64_t guest_base;                      /* a host address less the guest's */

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

/* Ranges that overlap count as equal. */
static int
compare(const void *left, const void *right)
{
	const struct known_range *const a = left;
	const struct known_range *const b = right;

	return (a->start >= b->end) - (a->end <= b->start);
}

/* Any that overlaps a range, or NULL. */
static struct known_range *
find(uint64_t start, uint64_t end)
{
	struct known_range **const node = (struct known_range **)tfind(
		&(struct known_range){ .start = start, .end = end }, &known, compare);

	return node != nullptr ? *node : nullptr;
}

static void
insert(struct known_range range)
{
	struct known_range *const copy = malloc(sizeof(*copy));

	if (copy == nullptr)
		abort();
	*copy = range;
	if (tsearch(copy, &known, compare) == nullptr)
		abort();
}

/* Returns whether any of the range was of a file. */
static bool
forget(uint64_t start, uint64_t end)
{
	bool hits_file = false;

	for (struct known_range *found; (found = find(start, end)) != nullptr;) {
		const struct known_range range = *found;

		(void)tdelete(found, &known, compare);
		free(found);
		hits_file |= range.is_file;
		if (range.start < start)
			insert((struct known_range){ range.start, start, range.is_file });
		if (range.end > end)
			insert((struct known_range){ end, range.end, range.is_file });
	}
	return hits_file;
}

static void
remember(struct known_range range)
{
	if (range.start >= range.end)
		return;
	(void)forget(range.start, range.end);
	insert(range);
}

static uint64_t
end_of(uint64_t address, uint64_t length)
{
	return address + (length + REC_PAGE - 1) / REC_PAGE * REC_PAGE;
}

bool
memory_note_code(uint64_t address, const void *host_address)
{
	take_lock();
	guest_base = (uintptr_t)host_address - address;

	const struct known_range *const range = find(address, address + 1);
	uint64_t numbers[3] = { address, guest_base, range != nullptr && range->is_file };

	if (range == nullptr && channel_request(REC_LOCATE, numbers))
		remember((struct known_range){ numbers[0], numbers[1], numbers[2] != 0 });
	drop_lock();
	return numbers[2] != 0;
}

void
memory_note_anonymous(uint64_t address, uint64_t length)
{
	take_lock();
	remember((struct known_range){ address, end_of(address, length), false });
	drop_lock();
}

void
memory_note_loss(uint64_t address, uint64_t length)
{
	const uint64_t end = end_of(address, length);

	if (address % REC_PAGE != 0 || end <= address)
		return;
	take_lock();
	if (forget(address, end))
		(void)channel_request(REC_UNMAP, (uint64_t[3]){ address, end });
	drop_lock();
}

void *
memory_host_address(uint64_t address)
{
	return (void *)(uintptr_t)(address + guest_base); /* NOLINT(performance-no-int-to-ptr) */
}

uint64_t
memory_guest_address(const void *host_address)
{
	return (uintptr_t)host_address - guest_base;
}

/* The address may be bad, so the kernel follows it. Returns how much of one page was read. */
static size_t
read_in_page(uint64_t address, void *to, size_t size)
{
	const size_t rest = REC_PAGE - address % REC_PAGE;
	const size_t length = rest < size ? rest : size;
	const ssize_t got = process_vm_readv(getpid(), &(struct iovec){ to, length }, 1,
		&(struct iovec){ memory_host_address(address), length }, 1, 0);

	return got > 0 ? (size_t)got : 0;
}

void
memory_read_string(uint64_t address, char *to, size_t size)
{
	size_t done = 0;

	for (size_t got; (got = read_in_page(address + done, to + done, size - 1 - done)) > 0;
		done += got)
		if (memchr(to + done, '\0', got) != nullptr)
			return;
	to[done] = '\0';
}

uint64_t
memory_read_pointer(uint64_t array, size_t index)
{
	const size_t size = machine == EM_ARM ? sizeof(uint32_t) : sizeof(uint64_t);
	uint64_t pointer = 0;

	return read_in_page(array + index * size, &pointer, size) == size ? le64toh(pointer) : 0;
}
