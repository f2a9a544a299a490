/* The text of a heap snapshot's nodes. */
#include "heap/snapshot/snapshot.h"

/* Each step of "s += x" is a node, so the text of all of them would take quadratic time. */
constexpr size_t PIECES_LIMIT = 512;

/* HEAP_NO_OBJECT if there is no such edge. They are among a string's first few. */
static uint32_t
follow(const struct snapshot *snapshot, uint32_t node, const char *name)
{
	const struct range edges = snapshot_edges(snapshot, node);

	for (uint64_t edge = edges.from; edge < min_u64(edges.to, edges.from + 8); edge++)
		if (snapshot->edge_types[edge] == EDGE_INTERNAL &&
			text_is(snapshot_string(snapshot, snapshot->edge_names[edge]), name))
			return snapshot->targets[edge];
	return HEAP_NO_OBJECT;
}

static size_t
count_characters(struct text text)
{
	size_t count = 0;

	for (size_t i = 0; i < text.length; i++)
		count += (text.bytes[i] & 0xc0) != 0x80;
	return count;
}

/* Add a string's text, until it is past V8's limit. Returns false if a piece is not known. */
static bool
add_pieces(const struct snapshot *snapshot, uint32_t string, struct buffer *text)
{
	uint32_t stack[PIECES_LIMIT + 2];
	size_t depth = 0;
	size_t length = 0;

	stack[depth++] = string;
	for (size_t steps = 0; depth > 0 && length < SNAPSHOT_TEXT_LIMIT; steps++) {
		const uint32_t node = stack[--depth];

		if (node == HEAP_NO_OBJECT || steps == PIECES_LIMIT)
			return false;
		if (snapshot_node_type(snapshot, node) == NODE_CONCATENATED) {
			stack[depth++] = follow(snapshot, node, "second");
			stack[depth++] = follow(snapshot, node, "first");
			continue;
		}

		const struct text piece = snapshot_node_name(snapshot, node);

		/* The file does not say which part of its parent a sliced string is. */
		if (snapshot_node_type(snapshot, node) != NODE_STRING || piece.bytes == nullptr)
			return false;
		buffer_add(text, piece);
		length += count_characters(piece);
	}
	return true;
}

static bool
is_string(enum node_type type)
{
	return type == NODE_STRING || type == NODE_CONCATENATED || type == NODE_SLICED;
}

bool
snapshot_text(
	const struct heap_objects *objects, const struct heap_object *object, struct buffer *text)
{
	const struct snapshot *const snapshot = objects->dump;
	const uint32_t node = (uint32_t)(object - objects->items);

	if (is_string(snapshot_node_type(snapshot, node)))
		return add_pieces(snapshot, node, text);

	const struct text name = snapshot_node_name(snapshot, node);
	const struct text class = heap_class_name(objects, object->class);

	if (class.bytes == nullptr || !text_equal(name, class))
		buffer_add(text, name);
	return name.bytes != nullptr;
}

/* Only text in Latin-1 that was not cut shows its length: V8 mangles surrogates. */
uint64_t
snapshot_length(const struct heap_objects *objects, const struct heap_object *object)
{
	const struct snapshot *const snapshot = objects->dump;
	const uint32_t node = (uint32_t)(object - objects->items);
	AUTO_BUFFER struct buffer text = {};

	if (!is_string(snapshot_node_type(snapshot, node)))
		return NUMBER_NONE;
	(void)buffer_reserve(&text, 0);
	if (!add_pieces(snapshot, node, &text))
		return NUMBER_UNKNOWN;
	for (size_t i = 0; i < text.length; i++)
		if ((uint8_t)text.bytes[i] > 0xc3)
			return NUMBER_UNKNOWN;

	const size_t length = count_characters(buffer_text(&text));
	const bool has_lone_surrogate = length > 0 &&
		text_find(buffer_text(&text), "???") != nullptr;

	return length < SNAPSHOT_TEXT_LIMIT && !has_lone_surrogate ? length : NUMBER_UNKNOWN;
}
