/* The classes of a heap snapshot's nodes, as in the Summary of Chrome's DevTools. */
#include "heap/snapshot/snapshot.h"

/* Chromium marks only the top of a tree of DOM nodes. What is attached is so by any path. */
static void
spread_attachment(const struct snapshot *snapshot, enum attachment state)
{
	VEC(uint32_t) stack = {};

	for (uint32_t i = 0; i < snapshot->objects->count; i++)
		if (snapshot->attachments[i] == state &&
			snapshot_node_type(snapshot, i) == NODE_NATIVE)
			vec_push(&stack, i);
	while (stack.count > 0) {
		const struct range edges = snapshot_edges(snapshot, stack.at[--stack.count]);

		for (uint64_t edge = edges.from; edge < edges.to; edge++) {
			const uint32_t to = snapshot->targets[edge];

			if (snapshot->edge_types[edge] != EDGE_HIDDEN &&
				snapshot->edge_types[edge] != EDGE_WEAK &&
				snapshot->attachments[to] == ATTACHMENT_UNKNOWN &&
				snapshot_node_type(snapshot, to) == NODE_NATIVE) {
				snapshot->attachments[to] = state;
				vec_push(&stack, to);
			}
		}
	}
	free(stack.at);
}

static uint32_t
class_of_type(const struct snapshot *snapshot, size_t kind)
{
	static const char *const names[NODE_TYPES] = { [NODE_HIDDEN] = "(system)",
		[NODE_CODE] = "(compiled code)",
		[NODE_CLOSURE] = "Function",
		[NODE_REGEXP] = "RegExp" };
	const char *const name = names[snapshot->types[kind]];
	AUTO_FREE char *const type = format_string("(%s)", snapshot->type_names[kind]);

	return table_intern(&snapshot->objects->classes, text_of(name != nullptr ? name : type));
}

/* An HTML element's name is its start tag, which loses its attributes. */
static uint32_t
class_of_name(const struct snapshot *snapshot, struct text name, bool is_detached)
{
	AUTO_BUFFER struct buffer class = {};
	const size_t lead = text_starts(name, "Detached <") ? strlen("Detached ") : 0;
	struct text attributes = text_after(name, lead);
	struct text tag = {};

	(void)buffer_reserve(&class, 0);
	if (is_detached || lead > 0)
		buffer_add(&class, text_of("Detached "));
	if (text_starts(attributes, "<") && text_has(attributes, ' ')) {
		(void)text_split(&attributes, ' ', &tag);
		buffer_add(&class, tag);
		buffer_add_byte(&class, '>');
	} else {
		buffer_add(&class, attributes);
	}
	return table_intern(&snapshot->objects->classes, buffer_text(&class));
}

void
snapshot_name_classes(struct snapshot *snapshot)
{
	struct heap_objects *const objects = snapshot->objects;
	uint32_t by_type[SNAPSHOT_TYPES_LIMIT] = {};
	AUTO_FREE uint32_t (*const by_name)[2] = allocate(
		snapshot -> text_ends.count, sizeof(*by_name));

	spread_attachment(snapshot, ATTACHED);
	spread_attachment(snapshot, DETACHED);
	for (size_t i = 0; i < SNAPSHOT_TYPES_LIMIT && snapshot->type_names[i] != nullptr; i++)
		by_type[i] = class_of_type(snapshot, i);
	for (uint32_t i = 0; i < objects->count; i++) {
		const enum node_type type = snapshot_node_type(snapshot, i);
		const uint32_t name = snapshot->nodes[i].name;
		const bool is_detached = type == NODE_NATIVE &&
			snapshot->attachments[i] == DETACHED;

		if (type != NODE_OBJECT && type != NODE_NATIVE) {
			objects->items[i].class = by_type[objects->items[i].kind];
		} else if (name < snapshot->text_ends.count) {
			if (by_name[name][is_detached] == HEAP_CLASS_UNKNOWN)
				by_name[name][is_detached] = class_of_name(
					snapshot, snapshot_string(snapshot, name), is_detached);
			objects->items[i].class = by_name[name][is_detached];
		}
	}
}
