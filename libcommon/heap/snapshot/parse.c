/* The JSON of a heap snapshot. Its "meta" says what the numbers in the flat arrays are. */
#include "heap/snapshot/snapshot.h"
#include "io/json.h"
#include "magic/magic.h"

constexpr size_t FIELDS_LIMIT = 64;
constexpr size_t BATCH = 4096;

/* V8 keeps 48 bits of a size. */
constexpr uint64_t SIZE_LIMIT = UINT64_C(1) << 48;

enum { TYPE, NAME, ID, SELF_SIZE, EDGE_COUNT, DETACHEDNESS, NODE_FIELDS };
enum { TO_NODE = NAME + 1, EDGE_FIELDS };

static const char *const node_fields[NODE_FIELDS] = { "type", "name", "id", "self_size",
	"edge_count", "detachedness" };
static const char *const edge_fields[EDGE_FIELDS] = { "type", "name_or_index", "to_node" };
static const char *const node_types[NODE_TYPES] = { "", "object", "native", "hidden", "code",
	"closure", "regexp", "synthetic", "string", "concatenated string", "sliced string" };
static const char *const edge_types[EDGE_TYPES] = { "", "element", "hidden", "internal", "shortcut",
	"weak" };

struct record_layout {
	size_t width;
	size_t places[NODE_FIELDS]; /* 1 more than where each field is, or 0 */
	size_t type_count;
	uint64_t stated_count;
	bool is_read;
};

struct parser {
	struct snapshot *snapshot;
	struct cursor cursor;
	struct json *json;
	struct record_layout node, edge;
	enum edge_type edge_types[SNAPSHOT_TYPES_LIMIT];
	uint64_t owned_edges; /* by the nodes so far */
	uint32_t last_string; /* that a node or edge names */
};

/* Returns the count if the name is not there. */
static size_t
find_name(struct text name, const char *const names[], size_t count)
{
	size_t i = 0;

	while (i < count && !text_is(name, names[i]))
		i++;
	return i;
}

static void
read_fields(
	struct json *json, struct record_layout *layout, const char *const names[], size_t count)
{
	for (json_enter(json, JSON_ARRAY); json_next_item(json);) {
		const size_t field = find_name(json_string(json), names, count);

		layout->width++;
		if (field < count)
			layout->places[field] = layout->width;
	}
}

static void
add_node_type(struct parser *parser, size_t number, struct text name)
{
	parser->snapshot->type_names[number] = format_string("%.*s", TEXT_FORMAT(name));
	parser->snapshot->types[number] = (enum node_type)(
		find_name(name, node_types, NODE_TYPES) % NODE_TYPES);
}

static void
add_edge_type(struct parser *parser, size_t number, struct text name)
{
	parser->edge_types[number] = (enum edge_type)(
		find_name(name, edge_types, EDGE_TYPES) % EDGE_TYPES);
}

/* There is an entry for each field. That of "type" is the list of its values. */
static void
read_types(struct parser *parser, struct record_layout *layout,
	void (*add)(struct parser *, size_t, struct text))
{
	struct json *const json = parser->json;

	for (json_enter(json, JSON_ARRAY); json_next_item(json);) {
		if (layout->type_count > 0 || json_peek(json) != JSON_ARRAY) {
			json_skip(json);
			continue;
		}
		for (json_enter(json, JSON_ARRAY); json_next_item(json);)
			if (layout->type_count < SNAPSHOT_TYPES_LIMIT)
				add(parser, layout->type_count++, json_string(json));
			else
				cursor_fail(&parser->cursor, "there are too many types");
	}
}

static void
read_meta(struct parser *parser)
{
	struct json *const json = parser->json;
	struct text key;

	for (json_enter(json, JSON_OBJECT); json_next_key(json, &key);)
		if (text_is(key, "node_fields"))
			read_fields(json, &parser->node, node_fields, NODE_FIELDS);
		else if (text_is(key, "edge_fields"))
			read_fields(json, &parser->edge, edge_fields, EDGE_FIELDS);
		else if (text_is(key, "node_types"))
			read_types(parser, &parser->node, add_node_type);
		else if (text_is(key, "edge_types"))
			read_types(parser, &parser->edge, add_edge_type);
		else
			json_skip(json);
}

static void
check_fields(struct parser *parser, const struct record_layout *layout, const char *const names[],
	size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (layout->places[i] == 0)
			cursor_fail(&parser->cursor, "\"meta\" lacks the field %s", names[i]);
	if (layout->width > FIELDS_LIMIT)
		cursor_fail(&parser->cursor, "there are too many fields");
}

static void
read_header(struct parser *parser)
{
	struct json *const json = parser->json;
	struct text key;

	for (json_enter(json, JSON_OBJECT); json_next_key(json, &key);)
		if (text_is(key, "meta"))
			read_meta(parser);
		else if (text_is(key, "node_count"))
			parser->node.stated_count = (uint64_t)json_integer(json);
		else if (text_is(key, "edge_count"))
			parser->edge.stated_count = (uint64_t)json_integer(json);
		else
			json_skip(json);
	check_fields(parser, &parser->node, node_fields, DETACHEDNESS);
	check_fields(parser, &parser->edge, edge_fields, EDGE_FIELDS);
}

static ALWAYS_INLINE uint64_t
field(const struct record_layout *layout, const int64_t record[], size_t which)
{
	return (uint64_t)record[layout->places[which] - 1];
}

#define RESIZE(array, from, to) \
	((array) = pages_resize((array), (from) * sizeof(*(array)), (to) * sizeof(*(array))))

/* Returns false if the numbers cannot be a node's. */
static ALWAYS_INLINE bool
add_node(struct parser *parser, const int64_t record[])
{
	struct snapshot *const snapshot = parser->snapshot;
	struct heap_objects *const objects = snapshot->objects;
	const struct record_layout *const layout = &parser->node;
	const uint64_t name = field(layout, record, NAME);
	const uint64_t edges = field(layout, record, EDGE_COUNT);
	const uint64_t attachment = layout->places[DETACHEDNESS] != 0 ?
		field(layout, record, DETACHEDNESS) :
		ATTACHMENT_UNKNOWN;

	if (field(layout, record, TYPE) >= layout->type_count || name > UINT32_MAX ||
		field(layout, record, ID) > INT64_MAX ||
		field(layout, record, SELF_SIZE) >= SIZE_LIMIT ||
		edges >= UINT32_MAX - parser->owned_edges)
		return false;
	heap_objects_add(objects,
		(struct heap_object){ .address = field(layout, record, ID),
			.size = field(layout, record, SELF_SIZE),
			.kind = (uint16_t)field(layout, record, TYPE) });
	if (unlikely(snapshot->node_capacity < objects->capacity)) {
		RESIZE(snapshot->nodes, snapshot->node_capacity, objects->capacity);
		RESIZE(snapshot->attachments, snapshot->node_capacity, objects->capacity);
		snapshot->node_capacity = objects->capacity;
	}
	parser->owned_edges += edges;
	parser->last_string = (uint32_t)max_u64(parser->last_string, name);
	snapshot->nodes[objects->count - 1] = (struct snapshot_node){ (uint32_t)name,
		(uint32_t)parser->owned_edges };
	if (unlikely(attachment == ATTACHED || attachment == DETACHED))
		snapshot->attachments[objects->count - 1] = (enum attachment)attachment;
	return true;
}

static ALWAYS_INLINE bool
add_edge(struct parser *parser, const int64_t record[])
{
	struct snapshot *const snapshot = parser->snapshot;
	const struct record_layout *const layout = &parser->edge;
	const size_t count = snapshot->edge_count;
	const uint64_t type = field(layout, record, TYPE);
	const uint64_t name = field(layout, record, NAME);
	const uint64_t place = field(layout, record, TO_NODE);
	const uint64_t target = place / parser->node.width;

	if (type >= layout->type_count || count == parser->owned_edges ||
		target >= snapshot->objects->count || target * parser->node.width != place)
		return false;
	if (unlikely(count == snapshot->edge_capacity)) {
		snapshot->edge_capacity = max_u64(2 * count, HEAP_PAGE);
		RESIZE(snapshot->targets, count, snapshot->edge_capacity);
		RESIZE(snapshot->edge_names, count, snapshot->edge_capacity);
		RESIZE(snapshot->edge_types, count, snapshot->edge_capacity);
	}
	/* V8 has written an index above 2^31 as a negative number. */
	snapshot->edge_names[count] = (uint32_t)name;
	snapshot->edge_types[count] = parser->edge_types[type];
	snapshot->targets[snapshot->edge_count++] = (uint32_t)target;
	parser->last_string = (uint32_t)max_u64(parser->last_string,
		edge_has_index(parser->edge_types[type]) ? 0 : min_u64(name, UINT32_MAX));
	return true;
}

static ALWAYS_INLINE void
read_records(struct parser *parser, struct record_layout *layout, const char *what,
	bool (*add)(struct parser *, const int64_t[]))
{
	int64_t numbers[BATCH];
	uint64_t count = 0;
	size_t held = 0;

	json_enter(parser->json, JSON_ARRAY);
	for (size_t got; (got = json_integers(parser->json, numbers + held, BATCH - held)) > 0;) {
		size_t at = 0;

		for (held += got; at + layout->width <= held; at += layout->width, count++)
			if (unlikely(!add(parser, numbers + at))) {
				cursor_fail(&parser->cursor, "%s %zu is bad", what, (size_t)count);
				return;
			}
		held -= at;
		memmove(numbers, numbers + at, held * sizeof(*numbers));
	}
	if (held > 0 || count != layout->stated_count)
		cursor_fail(&parser->cursor, "the %ss are not as many as its header says", what);
	layout->is_read = true;
}

static void
read_strings(struct parser *parser)
{
	struct snapshot *const snapshot = parser->snapshot;

	(void)buffer_reserve(&snapshot->texts, 0);
	for (json_enter(parser->json, JSON_ARRAY); json_next_item(parser->json);) {
		buffer_add(&snapshot->texts, json_string(parser->json));
		if (!cursor_failed(&parser->cursor))
			vec_push(&snapshot->text_ends, snapshot->texts.length);
	}
}

/* Returns false if the file does not start as a snapshot does. */
static bool
read_members(struct parser *parser)
{
	const struct snapshot *const snapshot = parser->snapshot;
	struct json *const json = parser->json;
	struct text key;

	json_enter(json, JSON_OBJECT);
	if (!json_next_key(json, &key) || !text_is(key, "snapshot"))
		return false;
	read_header(parser);
	while (json_next_key(json, &key))
		if (text_is(key, "nodes") && !parser->node.is_read)
			read_records(parser, &parser->node, "node", add_node);
		else if (text_is(key, "edges") && !parser->edge.is_read)
			read_records(parser, &parser->edge, "edge", add_edge);
		else if (text_is(key, "strings") && snapshot->text_ends.count == 0)
			read_strings(parser);
		else
			json_skip(json);
	json_finish(json);
	if (!parser->node.is_read || snapshot->edge_count != parser->owned_edges)
		cursor_fail(&parser->cursor, "nodes or edges are missing");
	if (parser->last_string >= snapshot->text_ends.count)
		cursor_fail(&parser->cursor, "strings are missing");
	return true;
}

bool
snapshot_parse(struct snapshot *snapshot)
{
	struct heap_space *const space = snapshot->objects->space;
	struct parser parser = { .snapshot = snapshot };
	AUTO_BUFFER struct buffer start = {};

	cursor_start(&parser.cursor, space->input);
	space->input = nullptr;

	const size_t length = min_u64(cursor_fill(&parser.cursor, MAGIC_WINDOW), MAGIC_WINDOW);

	buffer_add(&start, (struct text){ (const char *)parser.cursor.at, length });
	parser.json = json_open(&parser.cursor);

	const bool is_snapshot = read_members(&parser);

	if (!is_snapshot) {
		(void)heap_space_refuse(space, "%s",
			magic_advice(buffer_text(&start), FILE_HEAP,
				"is no heap snapshot, whose first key is \"snapshot\""));
	} else if (cursor_failed(&parser.cursor)) {
		cursor_report(&parser.cursor, space->report, "%s",
			parser.node.is_read &&
					snapshot->objects->count == parser.node.stated_count ?
				"all nodes are there, but not all is known of them" :
				"nodes are missing");
		space->is_damaged = true;
	}
	json_close(parser.json);
	cursor_close(&parser.cursor);
	return is_snapshot;
}
