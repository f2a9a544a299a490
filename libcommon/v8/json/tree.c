#include "v8/json/tree.h"

#include <inttypes.h>

#include "base/number.h"
#include "io/json.h"

constexpr size_t BATCH = 1024;

/* Without samples, each hit is a row. */
constexpr uint64_t HITS_LIMIT = 1 << 24;

struct link {
	uint32_t node;
	uint32_t other_id;
	bool is_to_parent;
};

struct reader {
	struct v8_call_tree *tree;
	struct cursor *cursor;
	struct json *json;
	bool wants_times;

	struct table by_id; /* each node's index, plus 1 */
	VEC(struct link) links;
	struct buffer key;
	uint64_t samples_offset, times_offset;
	size_t time_count;
};

/* One that is being read. */
struct frame {
	int64_t line, column;
	struct buffer name, url;
};

/* The JSON has been read to its end or its own failure, so say where the fault is. */
#define FAIL_AT(reader, offset, ...) \
	do { \
		if (!cursor_failed((reader)->cursor)) \
			(reader)->cursor->record_offset = (offset); \
		cursor_fail((reader)->cursor, __VA_ARGS__); \
	} while (false)

static uint32_t
narrow_id(int64_t id)
{
	return (uint32_t)min_u64((uint64_t)id, UINT32_MAX);
}

static uint64_t
read_amount(struct reader *reader)
{
	const int64_t amount = json_integer(reader->json);

	if (amount >= 0)
		return (uint64_t)amount;
	cursor_fail(reader->cursor, "%" PRId64 " is no count or size", amount);
	return 0;
}

static void
read_text(struct json *json, struct buffer *to)
{
	to->length = 0;
	if (json_peek(json) == JSON_NULL)
		json_skip(json);
	else
		buffer_add(to, json_string(json));
}

/* The old form has these members in the node itself, and counts from 1. */
static void
read_frame_member(struct json *json, struct text key, struct frame *frame, bool counts_from_0)
{
	if (text_is(key, "functionName"))
		read_text(json, &frame->name);
	else if (text_is(key, "url"))
		read_text(json, &frame->url);
	else if (text_is(key, "lineNumber"))
		frame->line = (int32_t)json_integer(json) + (int64_t)counts_from_0;
	else if (text_is(key, "columnNumber"))
		frame->column = (int32_t)json_integer(json) + (int64_t)counts_from_0;
	else
		json_skip(json);
}

static uint32_t
intern_frame(struct reader *reader, const struct frame *frame)
{
	const struct v8_call_frame head = { frame->line, frame->column, frame->name.length };

	reader->key.length = 0;
	buffer_add(&reader->key, (struct text){ (const char *)&head, sizeof(head) });
	buffer_add(&reader->key, buffer_text(&frame->name));
	buffer_add(&reader->key, buffer_text(&frame->url));
	return table_intern(&reader->tree->frames, buffer_text(&reader->key));
}

/* 0 if it is cut short. */
static uint32_t
read_call_frame(struct reader *reader, struct frame *frame)
{
	json_enter(reader->json, JSON_OBJECT);
	for (struct text key; json_next_key(reader->json, &key);)
		read_frame_member(reader->json, key, frame, true);
	return cursor_failed(reader->cursor) ? 0 : intern_frame(reader, frame);
}

static void
read_lines(struct reader *reader, uint32_t index)
{
	struct json *const json = reader->json;
	struct v8_call_tree *const tree = reader->tree;
	struct v8_node *const node = &tree->nodes.at[index];

	node->first_line = (uint32_t)tree->lines.count;
	for (json_enter(json, JSON_ARRAY); json_next_item(json);) {
		struct v8_line_ticks line = {};

		json_enter(json, JSON_OBJECT);
		for (struct text key; json_next_key(json, &key);)
			if (text_is(key, "line"))
				line.line = (uint64_t)json_integer(json);
			else if (text_is(key, "ticks"))
				line.ticks = read_amount(reader);
			else
				json_skip(json);
		vec_push(&tree->lines, line);
	}
	node->line_count = (uint32_t)tree->lines.count - node->first_line;
}

static void
set_id(struct reader *reader, uint32_t index)
{
	const uint64_t id = narrow_id(json_integer(reader->json));
	uint32_t *const slot = table_get(&reader->by_id, table_number_key(&id));

	if (*slot != 0)
		cursor_fail(reader->cursor, "two nodes have the id %" PRIu64, id);
	else
		*slot = index + 1;
}

static void read_node(struct reader *, uint32_t parent, struct frame *);

/* They are ids in a .cpuprofile, and nodes in a .heapprofile. */
static void
read_children(struct reader *reader, uint32_t index)
{
	struct json *const json = reader->json;
	struct frame frame = {};

	for (json_enter(json, JSON_ARRAY); json_next_item(json);)
		if (json_peek(json) == JSON_OBJECT)
			read_node(reader, index, &frame);
		else
			vec_push(&reader->links,
				(struct link){ index, narrow_id(json_integer(json)), false });
	buffer_free(&frame.name);
	buffer_free(&frame.url);
}

static void
read_node(struct reader *reader, uint32_t parent, struct frame *frame)
{
	struct json *const json = reader->json;
	struct v8_call_tree *const tree = reader->tree;
	const uint32_t index = (uint32_t)tree->nodes.count;

	json_enter(json, JSON_OBJECT);
	vec_push(&tree->nodes,
		(struct v8_node){ .parent = parent, .offset = reader->cursor->record_offset });
	frame->line = frame->column = 0;
	frame->name.length = frame->url.length = 0;
	for (struct text key; json_next_key(json, &key);) {
		if (text_is(key, "id")) {
			set_id(reader, index);
		} else if (text_is(key, "callFrame")) {
			tree->nodes.at[index].frame = read_call_frame(reader, frame);
		} else if (text_is(key, "hitCount")) {
			tree->nodes.at[index].hits = read_amount(reader);
		} else if (text_is(key, "selfSize")) {
			tree->nodes.at[index].size = read_amount(reader);
		} else if (text_is(key, "children")) {
			read_children(reader, index);
		} else if (text_is(key, "parent")) {
			vec_push(&reader->links,
				(struct link){ index, narrow_id(json_integer(json)), true });
		} else if (text_is(key, "positionTicks")) {
			read_lines(reader, index);
		} else {
			read_frame_member(json, key, frame, false);
		}
	}
	if (tree->nodes.at[index].frame == 0 && !cursor_failed(reader->cursor))
		tree->nodes.at[index].frame = intern_frame(reader, frame);
}

static void
read_allocation(struct reader *reader)
{
	struct json *const json = reader->json;
	uint32_t id = 0;
	uint64_t size = 0;

	json_enter(json, JSON_OBJECT);
	for (struct text key; json_next_key(json, &key);)
		if (text_is(key, "nodeId"))
			id = narrow_id(json_integer(json));
		else if (text_is(key, "size"))
			size = read_amount(reader);
		else
			json_skip(json);
	if (!cursor_failed(reader->cursor)) {
		vec_push(&reader->tree->samples, id);
		vec_push(&reader->tree->sizes, size);
	}
}

static void
read_samples(struct reader *reader)
{
	int64_t ids[BATCH];

	json_enter(reader->json, JSON_ARRAY);
	reader->samples_offset = reader->cursor->record_offset;
	if (json_peek(reader->json) == JSON_OBJECT) {
		while (json_next_item(reader->json))
			read_allocation(reader);
		return;
	}
	for (size_t count; (count = json_integers(reader->json, ids, BATCH)) > 0;)
		for (size_t i = 0; i < count; i++)
			vec_push(&reader->tree->samples, narrow_id(ids[i]));
}

/* The old form has the times themselves, on another clock than its start. */
static void
read_times(struct reader *reader, bool are_deltas)
{
	int64_t values[BATCH];
	uint64_t time = 0;
	uint64_t first = 0;

	json_enter(reader->json, JSON_ARRAY);
	reader->times_offset = reader->cursor->record_offset;
	for (size_t count; (count = json_integers(reader->json, values, BATCH)) > 0;) {
		first = reader->time_count == 0 ? (uint64_t)values[0] : first;
		reader->time_count += count;
		for (size_t i = 0; i < count && reader->wants_times; i++) {
			time = (uint64_t)values[i] + (are_deltas ? time : -first);
			vec_push(&reader->tree->times, (int64_t)time);
		}
	}
}

static void
read_profile(struct reader *reader)
{
	struct json *const json = reader->json;
	struct frame frame = {};

	json_enter(json, JSON_OBJECT);
	for (struct text key; json_next_key(json, &key);) {
		if (text_is(key, "nodes")) {
			for (json_enter(json, JSON_ARRAY); json_next_item(json);)
				read_node(reader, V8_NO_NODE, &frame);
		} else if (text_is(key, "head")) {
			read_node(reader, V8_NO_NODE, &frame);
		} else if (text_is(key, "samples")) {
			read_samples(reader);
		} else if (text_is(key, "timeDeltas") || text_is(key, "timestamps")) {
			read_times(reader, text_is(key, "timeDeltas"));
		} else if (text_is(key, "profile") || text_is(key, "result")) {
			/* The inspector's answer has the profile inside. */
			read_profile(reader);
		} else {
			json_skip(json);
		}
	}
	buffer_free(&frame.name);
	buffer_free(&frame.url);
}

static uint32_t
index_of(const struct reader *reader, uint64_t id)
{
	const uint32_t *const slot = table_look_up(&reader->by_id, table_number_key(&id));

	return slot != nullptr ? *slot - 1 : V8_NO_NODE;
}

static void
link_nodes(struct reader *reader)
{
	struct v8_node *const nodes = reader->tree->nodes.at;

	for (size_t i = 0; i < reader->links.count; i++) {
		const struct link link = reader->links.at[i];
		const uint32_t other = index_of(reader, link.other_id);
		const uint32_t child = link.is_to_parent ? link.node : other;
		const uint32_t parent = link.is_to_parent ? other : link.node;

		if (other == V8_NO_NODE)
			FAIL_AT(reader, nodes[link.node].offset, "no node has the id %" PRIu32,
				link.other_id);
		else if (nodes[child].parent != V8_NO_NODE && nodes[child].parent != parent)
			FAIL_AT(reader, nodes[child].offset, "a node has two parents");
		else
			nodes[child].parent = parent;
	}
}

static void
break_cycles(struct reader *reader)
{
	struct v8_node *const nodes = reader->tree->nodes.at;
	const size_t count = reader->tree->nodes.count;
	/* The climb that first came by each node, from 1. */
	AUTO_FREE uint32_t *const climbs = allocate(count + 1, sizeof(*climbs));

	for (uint32_t start = 0; start < count; start++) {
		uint32_t at = start;

		for (; at != V8_NO_NODE && climbs[at] == 0; at = nodes[at].parent)
			climbs[at] = start + 1;
		if (at != V8_NO_NODE && climbs[at] == start + 1) {
			FAIL_AT(reader, nodes[at].offset, "a node is its own ancestor");
			nodes[at].parent = V8_NO_NODE;
		}
	}
}

static void
link_samples(struct reader *reader)
{
	struct v8_call_tree *const tree = reader->tree;

	for (size_t i = 0; i < tree->samples.count; i++) {
		const uint32_t id = tree->samples.at[i];

		tree->samples.at[i] = index_of(reader, id);
		/* V8 also samples what it allocates while it writes a heap profile. */
		if (tree->samples.at[i] == V8_NO_NODE && tree->sizes.count == 0)
			FAIL_AT(reader, reader->samples_offset,
				"sample %zu is of node %" PRIu32 ", which is missing", i + 1, id);
	}
	/* The old form may have one more time, for the end. */
	if (reader->times_offset != 0 && reader->time_count - tree->samples.count > 1)
		FAIL_AT(reader, reader->times_offset, "there are %zu times for %zu samples",
			reader->time_count, tree->samples.count);
}

static void
check_hits(struct reader *reader)
{
	const struct v8_call_tree *const tree = reader->tree;

	for (size_t i = 0; tree->samples.count == 0 && i < tree->nodes.count; i++) {
		struct v8_node *const node = &tree->nodes.at[i];

		if (node->hits <= HITS_LIMIT)
			continue;
		FAIL_AT(reader, node->offset,
			"a node has more than %" PRIu64 " hits and no samples", HITS_LIMIT);
		node->hits = 0;
	}
}

/* V8 writes it first, but a file may have been sorted since. */
static void
find_root(struct v8_call_tree *tree)
{
	while (tree->nodes.count > 0 && tree->nodes.at[tree->root].parent != V8_NO_NODE)
		tree->root = tree->nodes.at[tree->root].parent;
}

void
v8_call_tree_read(
	struct v8_call_tree *tree, struct cursor *cursor, size_t frame_value_size, bool wants_times)
{
	struct reader reader = { .tree = tree,
		.cursor = cursor,
		.json = json_open(cursor),
		.wants_times = wants_times };

	*tree = (struct v8_call_tree){};
	table_init(&tree->frames, frame_value_size);
	table_init(&reader.by_id, sizeof(uint32_t));
	read_profile(&reader);
	json_finish(reader.json);
	tree->is_whole = !cursor_failed(cursor);
	link_nodes(&reader);
	break_cycles(&reader);
	find_root(tree);
	link_samples(&reader);
	check_hits(&reader);

	json_close(reader.json);
	table_free(&reader.by_id);
	free(reader.links.at);
	buffer_free(&reader.key);
}

void
v8_call_tree_free(struct v8_call_tree *tree)
{
	table_free(&tree->frames);
	free(tree->nodes.at);
	free(tree->lines.at);
	free(tree->samples.at);
	free(tree->times.at);
	free(tree->sizes.at);
}
