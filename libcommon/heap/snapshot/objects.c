/* The objects of a heap snapshot. */
#include "heap/snapshot/snapshot.h"

static void
forget_names(struct snapshot *snapshot)
{
	pages_free(snapshot->edge_names, snapshot->edge_capacity * sizeof(*snapshot->edge_names));
	snapshot->edge_names = nullptr;
	buffer_free(&snapshot->texts);
	free(snapshot->text_ends.at);
	snapshot->text_ends = (typeof(snapshot->text_ends)){};
}

static bool
read_snapshot(struct heap_objects *objects, bool with_classes)
{
	const unsigned needs = objects->space->needs;
	struct snapshot *const snapshot = objects->dump = allocate(1, sizeof(*snapshot));

	snapshot->objects = objects;
	snapshot->runtime = heap_runtime_snapshot;
	snapshot->runtime.kind_names = (const char *const *)snapshot->type_names;
	objects->runtime = &snapshot->runtime;
	if (!snapshot_parse(snapshot))
		return false;
	objects->is_partial = objects->space->is_damaged;
	snapshot->is_users = allocate(objects->count, sizeof(*snapshot->is_users));
	if (with_classes)
		snapshot_name_classes(snapshot);
	if (needs & HEAP_NEED_REGISTERS)
		snapshot_weigh_edges(snapshot);
	if (!(needs & HEAP_NEED_TEXT))
		forget_names(snapshot);
	return true;
}

static void
forget_edges(struct snapshot *snapshot)
{
	pages_free(snapshot->targets, snapshot->edge_capacity * sizeof(*snapshot->targets));
	pages_free(snapshot->edge_types, snapshot->edge_capacity * sizeof(*snapshot->edge_types));
	pages_free(snapshot->nodes, snapshot->node_capacity * sizeof(*snapshot->nodes));
	snapshot->targets = nullptr;
	snapshot->edge_types = nullptr;
	snapshot->nodes = nullptr;
}

static void
release_edges(struct heap_objects *objects)
{
	if (!(objects->space->needs & HEAP_NEED_TEXT))
		forget_edges(objects->dump);
}

static void
close_snapshot(struct heap_objects *objects)
{
	struct snapshot *const snapshot = objects->dump;

	forget_names(snapshot);
	forget_edges(snapshot);
	for (size_t i = 0; i < SNAPSHOT_TYPES_LIMIT; i++)
		free(snapshot->type_names[i]);
	pages_free(snapshot->attachments, snapshot->node_capacity * sizeof(*snapshot->attachments));
	free(snapshot->is_users);
	free(snapshot);
}

const struct heap_runtime heap_runtime_snapshot = {
	.read = read_snapshot,
	.length = snapshot_length,
	.text = snapshot_text,
	.references = snapshot_visit_references,
	.name_reference = snapshot_name_reference,
	.release_references = release_edges,
	.close = close_snapshot,
	.has_ids = true,
	.has_root_object = true,
};
