/* A radix sort from the lowest digit up, on words that hold half a key and an index. */
#include "base/sort.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

constexpr int DIGIT_BITS = 11;
constexpr int DIGITS = 1 << DIGIT_BITS;

static uint64_t
key_at(const void *items, size_t index, size_t item_size)
{
	uint64_t key;

	memcpy(&key, (const char *)items + index * item_size, sizeof(key));
	return key;
}

static void
sort_by_digit(const uint64_t *from, uint64_t *to, size_t count, unsigned shift)
{
	uint32_t places[DIGITS] = {};

	for (size_t i = 0; i < count; i++)
		places[(from[i] >> shift) % DIGITS]++;
	for (uint32_t digit = 0, start = 0; digit < DIGITS; digit++) {
		const uint32_t here = places[digit];

		places[digit] = start;
		start += here;
	}
	for (size_t i = 0; i < count; i++)
		to[places[(from[i] >> shift) % DIGITS]++] = from[i];
}

/*
 * Sort words by their high halves, which differ only in the given bits. Returns where they end up.
 */
static uint64_t *
sort_words(uint64_t *words, uint64_t *spare, size_t count, uint32_t differing)
{
	for (uint64_t left = differing; left != 0;) {
		const unsigned shift = (unsigned)__builtin_ctzg(left);
		uint64_t *const sorted = spare;

		sort_by_digit(words, sorted, count, 32 + shift);
		spare = words;
		words = sorted;
		left &= ~((uint64_t)(DIGITS - 1) << shift);
	}
	return words;
}

uint32_t *
sort_order(const void *items, size_t count, size_t item_size)
{
	uint32_t *const order = allocate(count, sizeof(*order));
	uint64_t differing = 0;
	bool is_sorted = true;

	if (count >= UINT32_MAX)
		out_of_memory();
	for (size_t i = 1; i < count; i++) {
		order[i] = (uint32_t)i;
		differing |= key_at(items, i, item_size) ^ key_at(items, 0, item_size);
		is_sorted &= key_at(items, i, item_size) >= key_at(items, i - 1, item_size);
	}
	if (is_sorted)
		return order;

	const size_t size = 2 * count * sizeof(uint64_t);
	uint64_t *const words = pages_resize(nullptr, 0, size);

	for (unsigned shift = 0; shift < 64 && differing >> shift != 0; shift += 32) {
		for (size_t i = 0; i < count; i++)
			words[i] = key_at(items, order[i], item_size) >> shift << 32 | order[i];

		const uint64_t *const sorted = sort_words(
			words, words + count, count, (uint32_t)(differing >> shift));

		for (size_t i = 0; i < count; i++)
			order[i] = (uint32_t)sorted[i];
	}
	pages_free(words, size);
	return order;
}

void
sort_items(void *items, size_t count, size_t item_size)
{
	if (count == 0)
		return;

	uint32_t *const order = sort_order(items, count, item_size);
	AUTO_FREE char *const copy = allocate(count, item_size);

	for (size_t i = 0; i < count; i++)
		memcpy(copy + i * item_size, (const char *)items + order[i] * item_size, item_size);
	memcpy(items, copy, count * item_size);
	free(order);
}

size_t
sorted_above(const void *items, size_t count, size_t item_size, uint64_t key)
{
	size_t low = 0;

	for (size_t high = count; low < high;) {
		const size_t middle = low + (high - low) / 2;

		if (key_at(items, middle, item_size) <= key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}
