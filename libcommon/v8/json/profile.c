#include "v8/json/profile.h"

#include "base/decimal.h"
#include "base/sort.h"
#include "v8/json/tree.h"

/* V8 keeps so many of the innermost frames of an allocation. */
constexpr uint32_t ALLOCATION_FRAMES = 128;

/* What has been worked out for a node. */
struct node {
	const struct v8_location *location; /* NULL until it is first hit */
	const struct v8_location *js;
	uint32_t stack, own_stack; /* as a caller, and as a sample */
	uint32_t depth;

	/* The samples so far. */
	uint32_t line;
	uint64_t line_ticks;
	uint64_t sampled_size, all_sampled_size;
};

struct v8_profile {
	struct v8_log *log;
	struct v8_tick_choice choice;
	struct stack_tree *stacks;
	struct cursor cursor;
	bool is_heap;

	struct v8_call_tree tree;
	struct node *nodes;
	VEC(uint32_t) path;
	uint32_t *order; /* of the samples; NULL if it is the file's */
	size_t next;
	size_t next_node; /* once the samples are over */
	struct table dedup_keys;
};

static struct v8_place
place_of(const struct table *frames, uint32_t id, struct text *name)
{
	const struct text key = table_key(frames, id);
	struct v8_call_frame head;

	memcpy(&head, key.bytes, sizeof(head));
	*name = (struct text){ key.bytes + sizeof(head), head.name_length };
	return (struct v8_place){ text_after(key, sizeof(head) + name->length),
		head.line > 0 ? (uint64_t)head.line : NUMBER_NONE,
		head.column > 0 ? (uint64_t)head.column : NUMBER_UNKNOWN };
}

static const struct v8_location *
describe(struct v8_profile *profile, uint32_t frame)
{
	if (frame == 0)
		return &v8_unknown_location;

	const struct v8_location **const location = table_value(&profile->tree.frames, frame);
	struct text name;
	const struct v8_place place = place_of(&profile->tree.frames, frame, &name);

	if (*location == nullptr)
		*location = v8_location_of_call_frame(
			&profile->log->locations, &profile->log->sources, name, place);
	return *location;
}

/* Describe a node, after those of its callers that have not been. The root is no frame. */
static const struct v8_location *
describe_node(struct v8_profile *profile, uint32_t index)
{
	const struct v8_node *const read = profile->tree.nodes.at;
	const bool wants_stack = profile->choice.needs & V8_NEED_STACK;
	uint32_t at = index;

	if (likely(profile->nodes[index].location != nullptr))
		return profile->nodes[index].location;
	for (; at != V8_NO_NODE && profile->nodes[at].location == nullptr; at = read[at].parent)
		vec_push(&profile->path, at);
	while (profile->path.count > 0) {
		at = profile->path.at[--profile->path.count];

		struct node *const node = &profile->nodes[at];
		const bool is_root = at == profile->tree.root;
		struct node caller = {};

		if (read[at].parent != V8_NO_NODE)
			caller = profile->nodes[read[at].parent];
		else if (!is_root)
			caller.stack = stack_push(profile->stacks, STACK_EMPTY, 0);
		node->location = describe(profile, read[at].frame);
		node->js = node->location->is_function ? node->location : caller.js;
		node->depth = caller.depth + !is_root;
		if (wants_stack)
			node->own_stack = stack_push(profile->stacks, caller.stack,
				node->location->frames[profile->choice.has_short_frames]);
		node->stack = is_root ? STACK_EMPTY : node->own_stack;
	}
	return describe(profile, read[index].frame);
}

/* A stack that V8 may have cut hangs from an unknown frame. */
static uint32_t
stack_of(struct v8_profile *profile, struct node *node)
{
	const bool may_be_cut = profile->is_heap ? node->depth == ALLOCATION_FRAMES :
						   node->depth >= V8_FRAMES_LIMIT;

	if (may_be_cut && node->own_stack == node->stack) {
		for (uint32_t at = node->stack; at != STACK_EMPTY;
			at = stack_parent(profile->stacks, at))
			vec_push(&profile->path, stack_top(profile->stacks, at));
		node->own_stack = stack_push(profile->stacks, STACK_EMPTY, 0);
		while (profile->path.count > 0)
			node->own_stack = stack_push(profile->stacks, node->own_stack,
				profile->path.at[--profile->path.count]);
	}
	return node->own_stack;
}

static void
check_scripts(struct v8_profile *profile)
{
	const struct table *const frames = &profile->tree.frames;
	struct text name;

	for (uint32_t id = 0; (id = table_next(frames, id)) != 0;) {
		const struct v8_place place = place_of(frames, id, &name);

		if (place.line != NUMBER_NONE && place.column != NUMBER_UNKNOWN)
			v8_scripts_see_function(&profile->log->sources, place);
	}
}

/* Deltas can be negative. */
static void
order_by_time(struct v8_profile *profile)
{
	struct v8_call_tree *const tree = &profile->tree;
	bool is_ordered = true;

	tree->times.count = (size_t)min_u64(tree->times.count, tree->samples.count);
	for (size_t i = 0; i < tree->times.count; i++) {
		tree->times.at[i] = tree->times.at[i] > 0 ? tree->times.at[i] : 0;
		is_ordered &= i == 0 || tree->times.at[i - 1] <= tree->times.at[i];
	}
	if (!is_ordered)
		profile->order = sort_order(tree->times.at, tree->times.count, sizeof(int64_t));
}

struct v8_profile *
v8_profile_open(struct v8_log *log, struct v8_inputs *inputs, const struct v8_tick_choice *choice,
	struct stack_tree *stacks)
{
	struct v8_profile *const profile = allocate(1, sizeof(*profile));
	struct v8_call_tree *const tree = &profile->tree;

	*profile = (struct v8_profile){ .log = log,
		.choice = *choice,
		.stacks = stacks,
		.cursor = inputs->cursor,
		.is_heap = inputs->content == V8_CONTENT_HEAP_PROFILE };
	table_init(&profile->dedup_keys, 0);
	v8_call_tree_read(tree, &profile->cursor, sizeof(struct v8_location *),
		(choice->needs & (V8_NEED_TIME | V8_NEED_DURATION)) ||
			!range_is_all(choice->selection->time));
	profile->nodes = allocate(tree->nodes.count + 1, sizeof(*profile->nodes));
	v8_scripts_clear(&log->sources);
	check_scripts(profile);
	order_by_time(profile);
	for (size_t i = 0; i < tree->sizes.count; i++)
		if (tree->samples.at[i] != V8_NO_NODE)
			profile->nodes[tree->samples.at[i]].all_sampled_size += tree->sizes.at[i];
	return profile;
}

void
v8_profile_close(struct v8_profile *profile)
{
	struct report *const report = profile->log->lines.report;
	const char *const name = input_name(profile->cursor.input);

	if (cursor_failed(&profile->cursor))
		cursor_report(&profile->cursor, report, "samples may be missing");
	else if (profile->tree.nodes.count == 0)
		report_add(report, STATUS_FAILED, "%s: is JSON, but has no call tree", name);
	else if (!range_is_all(profile->choice.selection->time) && profile->tree.times.count == 0 &&
		profile->tree.nodes.count > 1)
		report_add(report, STATUS_FAILED, "%s: -t cannot be used: it has no times", name);
	cursor_close(&profile->cursor);
	v8_call_tree_free(&profile->tree);
	table_free(&profile->dedup_keys);
	free(profile->nodes);
	free(profile->path.at);
	free(profile->order);
	free(profile);
}

static size_t
sample_at(const struct v8_profile *profile, size_t rank)
{
	return profile->order != nullptr && rank < profile->tree.times.count ?
		profile->order[rank] :
		rank;
}

/* As in DevTools, a sample lasts until the next. Nothing tells how long the last one does. */
static void
set_time(const struct v8_profile *profile, size_t rank, struct v8_tick *tick)
{
	const int64_t *const times = profile->tree.times.at;
	const size_t count = profile->tree.times.count;

	if (rank >= count)
		return;
	tick->time = (uint64_t)times[sample_at(profile, rank)];
	if (rank + 1 < count)
		tick->duration = (uint64_t)times[sample_at(profile, rank + 1)] - tick->time;
	else if (count == profile->tree.samples.count)
		tick->duration = 0;
}

/* A node's size is rounded otherwise than its samples', and is shared out among them. */
static uint64_t
take_size(struct v8_profile *profile, uint32_t index, uint64_t sampled)
{
	struct node *const node = &profile->nodes[index];
	const int128 size = profile->tree.nodes.at[index].size;
	const int128 before = size * node->sampled_size / node->all_sampled_size;

	node->sampled_size += sampled;
	return (uint64_t)(size * node->sampled_size / node->all_sampled_size - before);
}

/* The next sample's node, with its time or size; V8_NO_NODE after the last. */
static uint32_t
next_sample(struct v8_profile *profile, struct v8_tick *tick)
{
	struct v8_call_tree *const tree = &profile->tree;

	/* Part of the samples would get all of a node's size. */
	while (profile->next < tree->samples.count && (tree->is_whole || !profile->is_heap)) {
		const size_t rank = profile->next++;
		const uint32_t index = tree->samples.at[sample_at(profile, rank)];

		if (index == V8_NO_NODE)
			continue;
		if (!profile->is_heap) {
			set_time(profile, rank, tick);
			return index;
		}
		if (rank < tree->sizes.count && profile->nodes[index].all_sampled_size > 0 &&
			tree->nodes.at[index].size > 0) {
			tick->size = take_size(profile, index, tree->sizes.at[rank]);
			return index;
		}
	}
	/* What has no samples counts by the nodes' own sums. */
	for (; profile->next_node < tree->nodes.count; profile->next_node++) {
		struct v8_node *const node = &tree->nodes.at[profile->next_node];

		if (profile->is_heap && node->size > 0 &&
			profile->nodes[profile->next_node].sampled_size == 0) {
			tick->size = node->size;
			return (uint32_t)profile->next_node++;
		}
		if (!profile->is_heap && tree->samples.count == 0 && node->hits > 0) {
			node->hits--;
			return (uint32_t)profile->next_node;
		}
	}
	return V8_NO_NODE;
}

/*
 * A node has only the count of its ticks on each line, so its samples get those lines in turn. That
 * says nothing of a sample's own line, unless there is just one.
 */
static struct text
take_line(struct v8_profile *profile, uint32_t index)
{
	const struct v8_node *const read = &profile->tree.nodes.at[index];
	const struct v8_line_ticks *const lines = profile->tree.lines.at;
	struct node *const node = &profile->nodes[index];

	if (node->js == nullptr)
		return text_of("");
	while (node->line < read->line_count &&
		node->line_ticks == lines[read->first_line + node->line].ticks) {
		node->line++;
		node->line_ticks = 0;
	}
	if (node->line == read->line_count || node->js != node->location ||
		node->js->in_script.file.bytes == nullptr ||
		(read->line_count > 1 &&
			((profile->choice.needs & V8_NEED_DURATION) ||
				!range_is_all(profile->choice.selection->time))))
		return (struct text){};
	node->line_ticks++;

	struct v8_place place = { node->js->in_script.file,
		lines[read->first_line + node->line].line, NUMBER_UNKNOWN };

	v8_script_translate(v8_scripts_mapped(&profile->log->sources, place.file), &place);
	return v8_line_name(&profile->log->locations, place);
}

static enum v8_state
state_of(enum v8_category category)
{
	switch (category) {
	case V8_GC:
		return V8_STATE_GC;
	case V8_IDLE:
		return V8_STATE_IDLE;
	case V8_NATIVE:
		return V8_STATE_EXTERNAL;
	case V8_UNKNOWN:
		return V8_STATE_UNKNOWN;
	default:
		return V8_STATE_JS;
	}
}

bool
v8_profile_next(struct v8_profile *profile, struct v8_tick *tick)
{
	const struct v8_tick_choice *const choice = &profile->choice;
	uint32_t index;

	do {
		*tick = (struct v8_tick){ .time = NUMBER_UNKNOWN, .duration = NUMBER_UNKNOWN };
		index = next_sample(profile, tick);
		if (index == V8_NO_NODE)
			return false;
		tick->location = tick->code = describe_node(profile, index);
		tick->category = tick->location->category;
		tick->state = state_of(tick->category);
	} while (!(choice->states >> tick->state & 1) ||
		(!range_is_all(choice->selection->time) &&
			!range_holds(choice->selection->time, tick->time)));

	tick->js = profile->nodes[index].js;
	tick->entry = tick->category == V8_NATIVE ? tick->location : nullptr;
	tick->dedup_key = index;
	if (choice->needs & V8_NEED_STACK)
		tick->stack = stack_of(profile, &profile->nodes[index]);
	if (choice->needs & V8_NEED_AT) {
		tick->at = take_line(profile, index);

		const uint64_t words[] = { index, (uintptr_t)tick->at.bytes };

		tick->dedup_key = table_intern(
			&profile->dedup_keys, (struct text){ (const char *)words, sizeof(words) });
	}
	return true;
}
