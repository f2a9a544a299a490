/* The inner loop of the merge: read off an array of blocks that is indexed by time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Slots are read in groups of this many, and the outputs need as many spare elements. */
constexpr int QT_SLOT_GROUP = 64;

/* List the slots that are not 0 with their times, and clear them. Returns how many there were. */
typedef size_t qt_slot_collector(
	uint32_t *slots, size_t width, uint64_t first_time, uint64_t *times, uint32_t *blocks);

/* The fastest one for this processor. */
qt_slot_collector *qt_choose_slot_collector(void);
