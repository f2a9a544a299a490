/*
 * A heap snapshot of V8. Its nodes are the objects, in the file's order, and the first is the root.
 */
#pragma once

#include "base/vec.h"
#include "heap/references.h"

/* V8 cuts the text of a string here, without a mark. */
constexpr size_t SNAPSHOT_TEXT_LIMIT = 1024;

constexpr size_t SNAPSHOT_TYPES_LIMIT = 64;

/* The types that matter here. A file lists its own, in any order. */
enum node_type {
	NODE_OTHER,
	NODE_OBJECT,
	NODE_NATIVE,
	NODE_HIDDEN,
	NODE_CODE,
	NODE_CLOSURE,
	NODE_REGEXP,
	NODE_SYNTHETIC,
	NODE_STRING,
	NODE_CONCATENATED,
	NODE_SLICED,
	NODE_TYPES
};

enum edge_type : uint8_t {
	EDGE_OTHER,
	EDGE_ELEMENT,
	EDGE_HIDDEN,
	EDGE_INTERNAL,
	EDGE_SHORTCUT,
	EDGE_WEAK,
	EDGE_TYPES,
	EDGE_FROM_TABLE, /* an internal one from a WeakMap's table to a value */
};

enum attachment : uint8_t { ATTACHMENT_UNKNOWN, ATTACHED, DETACHED };

struct snapshot_node {
	uint32_t name;
	uint32_t end_edge; /* its edges start where those of the node before it end */
};

struct snapshot {
	struct heap_runtime runtime; /* with the file's names for the types */
	struct heap_objects *objects;
	char *type_names[SNAPSHOT_TYPES_LIMIT];
	enum node_type types[SNAPSHOT_TYPES_LIMIT]; /* by an object's kind */

	/* By object. */
	struct snapshot_node *nodes;
	enum attachment *attachments;
	bool *is_users; /* reached from the program's globals */
	size_t node_capacity;

	/* By edge. A name is a string's number, or the index of an element or hidden edge. */
	uint32_t *targets, *edge_names;
	enum edge_type *edge_types;
	size_t edge_count, edge_capacity;

	struct buffer texts;
	VEC(uint64_t) text_ends;
};

/* Returns false after reporting why the file is of no use. */
[[nodiscard]] bool snapshot_parse(struct snapshot *);

/* Give the objects the classes that DevTools does. */
void snapshot_name_classes(struct snapshot *);

uint64_t snapshot_length(const struct heap_objects *, const struct heap_object *);
bool snapshot_text(const struct heap_objects *, const struct heap_object *, struct buffer *);

/* Work out what decides which edges retain. It needs the names. */
void snapshot_weigh_edges(struct snapshot *);

heap_reference_source snapshot_visit_references;
bool snapshot_name_reference(
	const struct heap_objects *, const struct heap_reference *, struct buffer *);

/* NULL bytes if the file lacks it. */
static inline struct text
snapshot_string(const struct snapshot *snapshot, uint32_t number)
{
	if (number >= snapshot->text_ends.count)
		return (struct text){};

	const uint64_t start = number > 0 ? snapshot->text_ends.at[number - 1] : 0;

	return (struct text){ snapshot->texts.bytes + start,
		snapshot->text_ends.at[number] - start };
}

static inline struct text
snapshot_node_name(const struct snapshot *snapshot, uint32_t node)
{
	return snapshot_string(snapshot, snapshot->nodes[node].name);
}

static inline enum node_type
snapshot_node_type(const struct snapshot *snapshot, uint32_t node)
{
	return snapshot->types[snapshot->objects->items[node].kind];
}

/* Those of a node's edges that the file has. */
static inline struct range
snapshot_edges(const struct snapshot *snapshot, uint32_t node)
{
	return (struct range){ node > 0 ? snapshot->nodes[node - 1].end_edge : 0,
		min_u64(snapshot->nodes[node].end_edge, snapshot->edge_count) };
}

static inline bool
edge_has_index(enum edge_type type)
{
	return type == EDGE_ELEMENT || type == EDGE_HIDDEN;
}
