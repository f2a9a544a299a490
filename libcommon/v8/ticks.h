/* The samples of a log, each with its place, category and stack. */
#pragma once

#include "base/stacks.h"
#include "v8/log.h"

enum v8_tick_need {
	V8_NEED_LOCATION = 1 << 0,
	V8_NEED_SYMBOLS = 1 << 1, /* of native code */
	V8_NEED_CATEGORY = 1 << 2,
	V8_NEED_STACK = 1 << 3,
	V8_NEED_ENTRY = 1 << 4,
};

struct v8_tick {
	uint64_t time; /* NUMBER_UNKNOWN in layouts A to C */
	uint64_t address;
	enum v8_state state;

	/* These are filled only if they are needed. */
	const struct v8_location *location;
	const struct v8_location *entry; /* the native function that V8's code called, or NULL */
	enum v8_category category;
	uint32_t stack; /* in the tree; its frames are for v8_frame_name */

	/* Without stacks: a number that is the same for ticks that agree in all that is needed. */
	uint32_t dedup_key;
};

struct v8_tick_choice {
	const struct selection *selection;
	unsigned states; /* a bit for each enum v8_state */
	unsigned needs;
	bool has_short_frames;      /* without lines and columns */
	bool tells_addresses_apart; /* in the dedup key */
};

struct v8_ticks *v8_ticks_open(struct v8_log *, const struct v8_tick_choice *);
void v8_ticks_close(struct v8_ticks *);

const struct stack_tree *v8_ticks_tree(const struct v8_ticks *);

/* Empty the tree, for a caller that keeps no stacks. */
void v8_ticks_forget_stacks(struct v8_ticks *);

/* The next chosen tick of the log's current file. After the last, this warns if it had none. */
[[nodiscard]] bool v8_ticks_next(struct v8_ticks *, struct v8_tick *);
