/* What runs at an address: the machine's frame, and the functions that were inlined into it. */
#pragma once

#include "v8/isolate.h"

struct v8_frame {
	const struct v8_location *machine;
	const struct v8_positions *positions; /* NULL if the log has none for it */
	struct v8_position position;
};

static ALWAYS_INLINE struct v8_frame
v8_frame_at(struct v8_isolate *isolate, uint64_t address, enum v8_address_role role)
{
	struct v8_code *const code = v8_codemap_find(&isolate->code, address);
	struct v8_frame frame = { .position = { V8_NO_OFFSET, V8_NOT_INLINED } };

	if (code == nullptr) {
		frame.machine = v8_isolate_search(isolate, address, role);
		return frame;
	}
	frame.machine = likely(code->location != nullptr) ? code->location :
							    v8_isolate_describe(isolate, code);
	frame.positions = code->positions;
	if (frame.positions != nullptr) {
		/* As in V8's own profiler, an address in machine code stands for the one before. */
		const bool is_after = frame.machine->category != V8_INTERPRETED &&
			address > code->start;

		frame.position = v8_position_at(frame.positions, address - code->start - is_after);
	}
	return frame;
}

static inline bool
v8_frame_is_inlined(const struct v8_frame *frame)
{
	return frame->position.inlining != V8_NOT_INLINED;
}

/* Step out of an inlined function, to its call. */
static inline void
v8_frame_leave(struct v8_frame *frame)
{
	frame->position = frame->positions->inlinings[frame->position.inlining].call;
}

/* The innermost function. */
const struct v8_location *v8_frame_function(struct v8_isolate *, const struct v8_frame *);

/* Where that is running, in its original source. The file has NULL bytes if it is not known. */
struct v8_place v8_frame_place(struct v8_isolate *, const struct v8_frame *);
