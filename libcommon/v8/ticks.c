#include "v8/ticks.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "v8/fields.h"
#include "v8/frames.h"
#include "v8/tick_record.h"

enum { DEPTH_LIMIT = LINES_LONG_LINE / sizeof(",0x") + 1 };

/* So many ticks of a file are held against its binaries. */
constexpr uint64_t CHECKED_TICKS = 10000;

/* Even without a snapshot, a few stacks are sampled at a bad moment. */
constexpr uint64_t SNAPSHOT_SHARE = 10;

/* The outermost frames of a tick, which end its line. */
struct tail {
	uint32_t length;
	uint32_t stack;
	bool has_unknown;
};

struct v8_ticks {
	struct v8_log *log;
	struct v8_tick_choice choice;
	bool file_has_ticks;
	bool file_lacks_times;
	uint64_t checked;        /* ticks of this file */
	uint64_t snapshot_ticks; /* with frames that are not in the log */
	struct table dedup_keys;
	struct stack_tree tree;

	/* A tick mostly has the outer frames of the one before it, so those are kept. */
	uint64_t changes; /* of the isolate, when they were looked up */
	size_t depth;
	struct tail tails[DEPTH_LIMIT];
	char last_frames[LINES_LONG_LINE]; /* at the end of the array */
};

struct v8_ticks *
v8_ticks_open(struct v8_log *log, const struct v8_tick_choice *choice)
{
	struct v8_ticks *const ticks = allocate(1, sizeof(*ticks));

	ticks->log = log;
	ticks->choice = *choice;
	table_init(&ticks->dedup_keys, 0);
	stack_tree_init(&ticks->tree);
	return ticks;
}

void
v8_ticks_close(struct v8_ticks *ticks)
{
	if (ticks->snapshot_ticks > ticks->log->tick_count / SNAPSHOT_SHARE)
		report_add(ticks->log->lines.report, STATUS_OK,
			"%" PRIu64 " of %" PRIu64 " ticks have unknown frames, since Node does not "
			"log its start-up snapshot; to name them, record with --no-node-snapshot",
			ticks->snapshot_ticks, ticks->log->tick_count);
	table_free(&ticks->dedup_keys);
	stack_tree_free(&ticks->tree);
	free(ticks);
}

struct stack_tree *
v8_ticks_tree(struct v8_ticks *ticks)
{
	return &ticks->tree;
}

void
v8_ticks_forget_stacks(struct v8_ticks *ticks)
{
	stack_tree_free(&ticks->tree);
	stack_tree_init(&ticks->tree);
	ticks->depth = 0;
}

/* How many bytes before two ends are equal, up to a limit. */
static size_t
common_length(const char *a_end, const char *b_end, size_t limit)
{
	size_t length = 0;

	while (length + sizeof(uint64_t) <= limit &&
		load_le64(a_end - length - sizeof(uint64_t)) ==
			load_le64(b_end - length - sizeof(uint64_t)))
		length += sizeof(uint64_t);
	while (length < limit && *(a_end - length - 1) == *(b_end - length - 1))
		length++;
	return length;
}

/* Take the last frame off some that have been checked. One with too many digits is 0. */
static ALWAYS_INLINE uint64_t
take_last_frame(struct text *frames)
{
	const char *const x = memrchr(frames->bytes, 'x', frames->length);
	const struct text digits = text_after(*frames, (size_t)(x + 1 - frames->bytes));
	uint64_t address;

	frames->length -= strlen(",0x") + digits.length;
	return parse_hex(digits, &address) ? address : 0;
}

static ALWAYS_INLINE struct v8_frame
frame_at(struct v8_ticks *ticks, uint64_t address, enum v8_address_role role)
{
	struct v8_frame frame = v8_frame_at(&ticks->log->isolate, address, role);

	while (v8_frame_is_inlined(&frame) && ticks->choice.has_machine_frames)
		v8_frame_leave(&frame);
	return frame;
}

static ALWAYS_INLINE uint32_t
push_location(struct v8_ticks *ticks, uint32_t stack, const struct v8_location *location)
{
	return stack_push(&ticks->tree, stack, location->frames[ticks->choice.has_short_frames]);
}

static uint32_t
push_inlined(struct v8_ticks *ticks, uint32_t stack, struct v8_frame frame)
{
	const struct v8_location *const location = v8_frame_function(&ticks->log->isolate, &frame);

	v8_frame_leave(&frame);
	return push_location(ticks,
		v8_frame_is_inlined(&frame) ? push_inlined(ticks, stack, frame) : stack, location);
}

static ALWAYS_INLINE uint32_t
push_frame(struct v8_ticks *ticks, uint32_t stack, const struct v8_frame *frame)
{
	stack = push_location(ticks, stack, frame->machine);
	return v8_frame_is_inlined(frame) ? push_inlined(ticks, stack, *frame) : stack;
}

static bool
may_be_cut(const struct v8_tick_record *record)
{
	const struct text frames = record->frames;

	return record->is_cut ||
		(frames.length >= V8_FRAMES_LIMIT * strlen(",0x0") &&
			v8_count_frames(frames) >= V8_FRAMES_LIMIT);
}

static bool
may_have_snapshot(const struct v8_isolate *isolate)
{
	return isolate->dialect.is_node && isolate->dialect.version >= V8_VERSION(9, 0) &&
		isolate->libraries.builtins.count > 1;
}

static uint32_t
find_stack(struct v8_ticks *ticks, const struct v8_tick_record *record, const struct v8_frame *top)
{
	struct v8_isolate *const isolate = &ticks->log->isolate;
	const struct text frames = record->frames;
	const uint32_t root = !ticks->choice.has_machine_frames && may_be_cut(record) ?
		stack_push(&ticks->tree, STACK_EMPTY, 0) :
		STACK_EMPTY;
	char *const kept_end = ticks->last_frames + sizeof(ticks->last_frames);
	size_t depth = ticks->changes == isolate->changes && ticks->tails[0].stack == root ?
		ticks->depth :
		0;
	const size_t common = common_length(frames.bytes + frames.length, kept_end,
		(size_t)min_u64(frames.length, ticks->tails[depth].length));

	ticks->tails[0].stack = root;
	while (ticks->tails[depth].length > common)
		depth--;

	struct tail tail = ticks->tails[depth];
	struct text rest = { frames.bytes, frames.length - tail.length };

	memcpy(kept_end - frames.length, rest.bytes, rest.length);
	while (rest.length > 0) {
		const struct v8_frame frame = frame_at(ticks, take_last_frame(&rest), V8_AS_FRAME);

		tail = (struct tail){ (uint32_t)(frames.length - rest.length),
			push_frame(ticks, tail.stack, &frame),
			tail.has_unknown || frame.machine == &v8_unknown_location };
		ticks->tails[++depth] = tail;
	}
	ticks->depth = depth;
	ticks->changes = isolate->changes;
	ticks->snapshot_ticks += tail.has_unknown && may_have_snapshot(isolate);
	return push_frame(ticks, tail.stack, top);
}

/* An unknown frame may be a function. An unknown top is not: all their machine code is logged. */
static void
find_js(struct v8_ticks *ticks, struct text frames, struct v8_frame frame, struct v8_tick *tick)
{
	struct v8_isolate *const isolate = &ticks->log->isolate;
	bool is_unknown = frame.machine == &v8_unknown_location && frames.length == 0;
	struct text field;

	(void)text_split(&frames, ',', &field);
	while (!frame.machine->is_function && !is_unknown && text_split(&frames, ',', &field)) {
		uint64_t address;

		frame = frame_at(
			ticks, v8_parse_address(field, &address) ? address : 0, V8_AS_FRAME);
		is_unknown = frame.machine == &v8_unknown_location;
		ticks->snapshot_ticks += is_unknown && may_have_snapshot(isolate) &&
			!(ticks->choice.needs & V8_NEED_STACK);
	}
	if (is_unknown || frame.machine->is_function)
		tick->js = v8_frame_function(isolate, &frame);
	if (tick->js == nullptr)
		tick->at = text_of("");
	else if (ticks->choice.needs & V8_NEED_AT)
		tick->at = v8_line_name(&ticks->log->locations, v8_frame_place(isolate, &frame));
}

/* In C++ that JavaScript called, the first frame is the function that it called. */
static uint64_t
first_address(struct text frames)
{
	if (frames.length == 0)
		return 0;

	const char *const second = memchr(frames.bytes + 1, ',', frames.length - 1);

	if (second != nullptr)
		frames.length = (size_t)(second - frames.bytes);
	return take_last_frame(&frames);
}

static const struct v8_location *
first_frame(struct v8_isolate *isolate, struct text frames)
{
	return frames.length > 0 ?
		v8_isolate_location(isolate, first_address(frames), V8_AS_FRAME) :
		&v8_unknown_location;
}

/* A log that has no builtins has their return addresses among its native frames. */
static void
check_binaries(struct v8_isolate *isolate, const struct v8_tick_record *record)
{
	struct v8_libraries *const libraries = &isolate->libraries;
	const uint64_t first = first_address(record->frames);
	const uint64_t changes = libraries->changes;

	if (record->callback != 0)
		v8_libraries_see_entry(libraries, record->callback, V8_SURE_ENTRY);
	if (libraries->builtins.count > 0 && v8_codemap_find(&isolate->code, first) == nullptr)
		v8_libraries_see_entry(libraries, first, V8_LIKELY_ENTRY);
	isolate->changes += libraries->changes - changes;
}

static const struct v8_location *
find_entry(
	struct v8_isolate *isolate, const struct v8_tick *tick, const struct v8_tick_record *record)
{
	if (!v8_location_is_native(tick->location))
		return nullptr;

	const struct v8_location *entry = first_frame(isolate, record->frames);

	if (!v8_location_is_native(entry) && record->callback != 0)
		entry = v8_isolate_location(isolate, record->callback, V8_AS_FRAME);
	return v8_location_is_native(entry) ? entry : tick->location;
}

static enum v8_category
find_category(struct v8_isolate *isolate, const struct v8_tick *tick, struct text frames)
{
	if (v8_category_of_state(tick->state) != V8_UNDECIDED)
		return v8_category_of_state(tick->state);
	if (!v8_location_is_native(tick->location))
		return tick->code->category;
	return v8_category_of_native(tick->state, tick->location->hints,
		first_frame(isolate, frames)->hints,
		v8_libraries_is_v8(&isolate->libraries, tick->location));
}

static uint32_t
find_dedup_key(struct v8_ticks *ticks, const struct v8_tick *tick)
{
	const uint64_t words[] = { (uintptr_t)tick->location, (uintptr_t)tick->entry,
		(uintptr_t)tick->code, (uintptr_t)tick->js, (uintptr_t)tick->at.bytes,
		(uint64_t)tick->category << 32 | tick->state,
		ticks->choice.tells_addresses_apart ? tick->address : 0 };

	return table_intern(
		&ticks->dedup_keys, (struct text){ (const char *)words, sizeof(words) });
}

static void
describe(struct v8_ticks *ticks, const struct v8_tick_record *record, struct v8_tick *tick)
{
	struct v8_isolate *const isolate = &ticks->log->isolate;
	const unsigned needs = ticks->choice.needs;

	if ((needs & V8_NEED_SYMBOLS) && ticks->checked++ < CHECKED_TICKS)
		check_binaries(isolate, record);
	if (needs & V8_NEED_LOCATION) {
		const struct v8_frame top = frame_at(ticks, tick->address, V8_AS_TICK);

		tick->code = top.machine;
		tick->location = v8_frame_function(isolate, &top);
		if (needs & V8_NEED_JS)
			find_js(ticks, record->frames, top, tick);
		if (needs & V8_NEED_STACK)
			tick->stack = find_stack(ticks, record, &top);
	}
	if ((needs & V8_NEED_SYMBOLS) && tick->code == &v8_unknown_location)
		ticks->log->binaries.unlisted_ticks += tick->address != 0 &&
			isolate->libraries.builtins.count > 1 && isolate->libraries.range_count > 0;
	if (needs & V8_NEED_CATEGORY)
		tick->category = find_category(isolate, tick, record->frames);
	if (needs & V8_NEED_ENTRY)
		tick->entry = find_entry(isolate, tick, record);
	if (!(needs & V8_NEED_STACK))
		tick->dedup_key = find_dedup_key(ticks, tick);
}

static bool
is_chosen(struct v8_ticks *ticks, const struct v8_tick_record *record)
{
	const struct selection *const selection = ticks->choice.selection;

	if (!range_is_all(selection->time)) {
		ticks->file_lacks_times |= record->time == NUMBER_UNKNOWN;
		if (!range_holds(selection->time, record->time))
			return false;
	}
	return (ticks->choice.states >> record->state & 1) &&
		selects_address(selection, record->address);
}

static void
end_file(struct v8_ticks *ticks)
{
	const struct line_reader *const lines = &ticks->log->lines;

	if (!ticks->file_has_ticks && lines_are_sound(lines))
		report_add(lines->report, STATUS_OK,
			"%s: holds no ticks; V8 writes them with --prof", lines_name(lines));
	if (ticks->file_lacks_times)
		report_add(lines->report, STATUS_FAILED,
			"%s: -t cannot be used: ticks have no times before V8 3.15.7",
			lines_name(lines));
	ticks->file_has_ticks = ticks->file_lacks_times = false;
	ticks->checked = 0;
}

bool
v8_ticks_next(struct v8_ticks *ticks, struct v8_tick *tick)
{
	struct v8_log *const log = ticks->log;
	struct v8_record line;
	struct v8_tick_record record;

	while (v8_log_next(log, &line)) {
		if (!text_is(line.kind, "tick"))
			continue;
		if (line.fields.length >= LINES_LONG_LINE - strlen("tick,") ||
			!v8_parse_tick(&log->isolate.dialect, line.fields, &record)) {
			v8_log_reject(log);
			continue;
		}
		ticks->file_has_ticks = true;
		if (!is_chosen(ticks, &record))
			continue;
		*tick = (struct v8_tick){
			.time = record.time, .address = record.address, .state = record.state
		};
		log->tick_count++;
		describe(ticks, &record, tick);
		return true;
	}
	end_file(ticks);
	return false;
}
