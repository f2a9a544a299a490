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
	V8_NEED_JS = 1 << 5,
	V8_NEED_AT = 1 << 6,
	V8_NEED_TIME = 1 << 7, /* a log's ticks always have it */
	V8_NEED_DURATION = 1 << 8,
};

/* V8 keeps so many of the innermost frames. */
constexpr size_t V8_FRAMES_LIMIT = 255;

struct v8_tick {
	uint64_t time; /* NUMBER_UNKNOWN in layouts A to C */
	uint64_t address;
	enum v8_state state;

	/* These are filled only if they are needed. */
	uint64_t duration, size;            /* in a CPU profile, and in a heap profile */
	const struct v8_location *code;     /* the machine's */
	const struct v8_location *location; /* that, or the function that was inlined there */
	const struct v8_location *js;       /* the innermost function, or NULL */
	struct text at;                     /* the line that is running in that */
	const struct v8_location *entry;    /* the native function that V8's code called, or NULL */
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
	bool has_machine_frames;    /* and no others: none inlined, and none for those cut off */
	bool tells_addresses_apart; /* in the dedup key */
};

struct v8_ticks *v8_ticks_open(struct v8_log *, const struct v8_tick_choice *);
void v8_ticks_close(struct v8_ticks *);

struct stack_tree *v8_ticks_tree(struct v8_ticks *);

/* Empty the tree, for a caller that keeps no stacks. */
void v8_ticks_forget_stacks(struct v8_ticks *);

/* The next chosen tick of the log's current file. After the last, this warns if it had none. */
[[nodiscard]] bool v8_ticks_next(struct v8_ticks *, struct v8_tick *);
