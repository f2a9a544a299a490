/* Which edges of a heap snapshot retain their targets, by the rules of Chrome's DevTools. */
#include "heap/snapshot/snapshot.h"

constexpr size_t BATCH = 256;

/* V8 gives a WeakMap's value two edges of this name, from the key and from the table. Or 0. */
static uint64_t
table_in_name(struct text name)
{
	uint64_t id;

	if (!text_ends(name, ")") || text_find(name, " / part of key (") == nullptr ||
		text_find(name, ") pair in WeakMap (table @") == nullptr)
		return 0;
	name.length--;
	return parse_decimal(text_after_last(name, '@'), &id) ? id : 0;
}

static void
mark_edges_from_tables(struct snapshot *snapshot)
{
	const struct heap_objects *const objects = snapshot->objects;
	const size_t count = snapshot->text_ends.count;
	AUTO_FREE bool *const names_table = allocate(count, sizeof(*names_table));

	for (uint32_t i = 0; i < count; i++)
		names_table[i] = table_in_name(snapshot_string(snapshot, i)) != 0;
	for (uint32_t edge = 0, node = 0; edge < snapshot->edge_count; edge++) {
		const uint32_t name = snapshot->edge_names[edge];

		if (likely(name >= count || !names_table[name]) ||
			snapshot->edge_types[edge] != EDGE_INTERNAL)
			continue;
		while (snapshot->nodes[node].end_edge <= edge)
			node++;
		if (table_in_name(snapshot_string(snapshot, name)) == objects->items[node].address)
			snapshot->edge_types[edge] = EDGE_FROM_TABLE;
	}
}

static bool
leads_to_globals(const struct snapshot *snapshot, uint64_t edge)
{
	const uint32_t target = snapshot->targets[edge];

	return snapshot->edge_types[edge] == EDGE_SHORTCUT ||
		(snapshot->edge_types[edge] == EDGE_ELEMENT &&
			snapshot_node_type(snapshot, target) == NODE_SYNTHETIC &&
			text_is(snapshot_node_name(snapshot, target), "(Document DOM trees)"));
}

static void
mark_users_nodes(struct snapshot *snapshot)
{
	constexpr size_t AHEAD = 8;
	const size_t count = snapshot->objects->count;
	AUTO_FREE uint32_t *const queue = allocate_huge(count + 2 * AHEAD, sizeof(*queue));
	bool *const is_users = snapshot->is_users;
	size_t end = 0;

	for (struct range edges = snapshot_edges(snapshot, 0); edges.from < edges.to; edges.from++)
		if (leads_to_globals(snapshot, edges.from) &&
			!is_users[snapshot->targets[edges.from]])
			is_users[queue[end++] = snapshot->targets[edges.from]] = true;
	for (size_t next = 0; next < end; next++) {
		const uint64_t soon = snapshot_edges(snapshot, queue[next + AHEAD]).from;

		__builtin_prefetch(&snapshot->nodes[queue[next + 2 * AHEAD]]);
		__builtin_prefetch(&snapshot->targets[min_u64(soon, snapshot->edge_count)]);
		__builtin_prefetch(&snapshot->edge_types[min_u64(soon, snapshot->edge_count)]);
		for (struct range edges = snapshot_edges(snapshot, queue[next]);
			edges.from < edges.to; edges.from++)
			if (snapshot->edge_types[edges.from] != EDGE_WEAK &&
				!is_users[snapshot->targets[edges.from]])
				is_users[queue[end++] = snapshot->targets[edges.from]] = true;
	}
}

void
snapshot_weigh_edges(struct snapshot *snapshot)
{
	if (snapshot->edge_count == 0)
		return;
	mark_edges_from_tables(snapshot);
	mark_users_nodes(snapshot);
}

/* V8's own tables point at much of the program's data, and have no say in who retains that. */
static ALWAYS_INLINE bool
retains(const struct snapshot *snapshot, uint32_t from, uint32_t to, enum edge_type type)
{
	if (type == EDGE_WEAK || type == EDGE_FROM_TABLE)
		return false;
	return from == 0 ||
		(type != EDGE_SHORTCUT && (snapshot->is_users[from] || !snapshot->is_users[to]));
}

/* A reference's slot is the number of its edge. */
void
snapshot_visit_references(struct heap_objects *objects, uint32_t first, uint32_t end,
	reference_visitor *visit, void *argument)
{
	const struct snapshot *const snapshot = objects->dump;
	struct heap_reference found[BATCH];
	size_t count = 0;

	if (first == HEAP_NO_OBJECT && objects->count > 0)
		found[count++] = (struct heap_reference){ NUMBER_NONE, 0, first, 0, HEAP_STRONG };
	for (uint32_t from = first; from < end; from++) {
		const struct range edges = snapshot_edges(snapshot, from);

		for (uint64_t edge = edges.from; edge < edges.to; edge++) {
			const uint32_t to = snapshot->targets[edge];

			found[count++] = (struct heap_reference){ edge, 0, from, to,
				retains(snapshot, from, to, snapshot->edge_types[edge]) ?
					HEAP_STRONG :
					HEAP_IGNORED };
			if (count == BATCH) {
				visit(argument, found, count);
				count = 0;
			}
		}
	}
	visit(argument, found, count);
}

bool
snapshot_name_reference(const struct heap_objects *objects, const struct heap_reference *reference,
	struct buffer *to)
{
	const struct snapshot *const snapshot = objects->dump;

	if (reference->from == HEAP_NO_OBJECT)
		return true;

	const uint32_t number = snapshot->edge_names[reference->slot];

	if (edge_has_index(snapshot->edge_types[reference->slot])) {
		heap_name_element(to, number);
		return true;
	}
	buffer_add(to, snapshot_string(snapshot, number));
	return number < snapshot->text_ends.count;
}
