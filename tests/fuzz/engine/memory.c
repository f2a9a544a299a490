/* Mutate an image of memory where it holds something, and leave all else in its place. */
#include "engine.h"

constexpr size_t WINDOW = 24;
constexpr int TRIES = 200;
constexpr int START = 1024;

/* The offset of what may be a pointer, a size or a count, if one is found soon. */
static size_t
find_word(const char *input, size_t size)
{
	const size_t reach = fuzz_below(8) == 0 && size > START ? START : size;
	size_t offset = 0;

	for (int i = 0; i < TRIES; i++) {
		const size_t candidate = fuzz_below(reach - WINDOW) & ~(size_t)7;
		const uint64_t word = load_le64(input + candidate);

		if (word != 0)
			offset = candidate;
		if (word != 0 && (word >> 47 == 0 || fuzz_below(16) == 0))
			break;
	}
	return offset;
}

size_t
fuzz_mutate_memory(char *input, size_t size, size_t room)
{
	if (size <= WINDOW)
		return fuzz_mutate_bytes(input, size, room);

	char *const word = input + find_word(input, size);

	if (fuzz_below(4) == 0)
		memmove(word, input + find_word(input, size), sizeof(uint64_t));
	else
		(void)fuzz_mutate_bytes(word, WINDOW, WINDOW);
	return size;
}
