/* Expand the runs of qtrace.bb into block starts, in order of time. */
#pragma once

#include "qtrace/emulator/bb.h"
#include "qtrace/emulator/slots.h"

/* The most starts that one step adds. */
constexpr int QT_MERGE_STEP = 8192;

struct qt_start_list {
	size_t count;
	uint64_t times[1 + QT_BATCH_LIMIT + QT_SLOT_GROUP];
	uint32_t blocks[1 + QT_BATCH_LIMIT + QT_SLOT_GROUP];
};

struct qt_merge *qt_merge_open(struct qt_runs *);
void qt_merge_close(struct qt_merge *);

/*
 * Add some starts to a list, perhaps none. At the end, add the start that follows the last block
 * (see struct qt_block_batch) and return false.
 */
[[nodiscard]] bool qt_merge_step(struct qt_merge *, struct qt_start_list *);

/* After the end: report any damage, in the stream or in how its runs lie. */
enum qt_read qt_merge_finish(const struct qt_merge *);
