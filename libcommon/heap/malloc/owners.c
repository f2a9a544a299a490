/*
 * An object is named after the nearest root, so that a stale pointer deep in one container does not
 * claim another. A stack is full of stale pointers, so it has no say in what a variable holds; nor
 * has other memory in what a stack holds.
 */
#include "heap/malloc/owners.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "heap/index.h"
#include "heap/malloc/stacks.h"

enum rank { BY_VARIABLE, BY_THREAD, BY_MAPPING };

struct root {
	uint32_t object;
	uint32_t name;
	enum rank rank;
};

struct namer {
	const struct heap_graph *graph;
	struct heap_objects *objects;
	VEC(struct root) roots;
	uint32_t *names;
	uint32_t *levels; /* from 1, rising from each search to the next; 0 until it is reached */
	uint32_t *queue;
	uint32_t queued;
	uint32_t shared, mapping;
	struct buffer text;
};

static uint32_t
intern(const struct namer *namer, const char *name)
{
	return table_intern(&namer->objects->classes, text_of(name));
}

static uint32_t
name_thread(struct namer *namer, uint32_t id)
{
	if (id == 0)
		return intern(namer, "(thread)");
	namer->text.length = 0;
	buffer_printf(&namer->text, "(thread %" PRIu32 ")", id);
	return table_intern(&namer->objects->classes, buffer_text(&namer->text));
}

/* A variable without a symbol goes by its file. */
static struct root
name_root(struct namer *namer, struct heap_reference reference)
{
	struct heap_objects *const objects = namer->objects;
	const struct thread_stack *const stack = stack_holding(&objects->stacks, reference.slot);
	struct heap_place place;
	struct sym_location location;

	if (stack != nullptr)
		return (struct root){ reference.to, name_thread(namer, stack->thread), BY_THREAD };
	heap_locate(objects->files, &reference.slot, 1, true, &place, &location);
	if (place.module == nullptr && place.region != nullptr &&
		heap_unresolved_count(objects->files, &place, nullptr) != nullptr)
		return (struct root){ reference.to, HEAP_CLASS_UNKNOWN, BY_VARIABLE };
	if (place.module == nullptr)
		return (struct root){ reference.to, namer->mapping, BY_MAPPING };

	struct text name = sym_location_name(&location);

	if (name.bytes == nullptr || text_starts(name, ".")) {
		const struct text file = path_base(heap_place_object(&place));

		namer->text.length = 0;
		buffer_printf(&namer->text, "(%.*s)", (int)file.length, file.bytes);
		name = buffer_text(&namer->text);
	}
	return (struct root){ reference.to, table_intern(&objects->classes, name), BY_VARIABLE };
}

static void
add_roots(void *argument, const struct heap_reference references[], size_t count)
{
	struct namer *const namer = argument;

	for (size_t i = 0; i < count; i++)
		if (references[i].slot != NUMBER_NONE)
			vec_push(&namer->roots, name_root(namer, references[i]));
}

static void
add_registers(struct namer *namer, const struct heap_thread *thread)
{
	for (size_t i = 0; i < thread->register_count; i++) {
		const uint32_t object = heap_index_find(
			heap_index_of(namer->objects), thread->registers[i]);

		if (object != HEAP_NO_OBJECT)
			vec_push(&namer->roots,
				(struct root){ object, name_thread(namer, thread->id), BY_THREAD });
	}
}

static ALWAYS_INLINE void
offer(struct namer *namer, uint32_t object, uint32_t name, uint32_t level)
{
	if (namer->levels[object] == 0) {
		namer->levels[object] = level;
		namer->names[object] = name;
		namer->queue[namer->queued++] = object;
	} else if (namer->levels[object] == level && namer->names[object] != name) {
		namer->names[object] = namer->shared;
	}
}

/* Breadth first, so an object's name is settled before it is passed on. */
static void
spread(struct namer *namer, enum rank rank)
{
	const struct heap_graph *const graph = namer->graph;
	const uint32_t first = namer->queued;

	for (size_t i = 0; i < namer->roots.count; i++)
		if (namer->roots.at[i].rank == rank)
			offer(namer, namer->roots.at[i].object, namer->roots.at[i].name, first + 1);
	for (uint32_t next = first; next < namer->queued; next++) {
		const uint32_t node = namer->queue[next];

		for (uint32_t edge = graph->first[node]; edge < graph->first[node + 1]; edge++)
			offer(namer, graph->targets[edge], namer->names[node],
				namer->levels[node] + 1);
	}
}

uint32_t *
malloc_name_roots(const struct heap_graph *graph)
{
	struct heap_objects *const objects = graph->objects;
	struct namer namer = { graph, objects,
		.names = allocate_huge(graph->top, sizeof(*namer.names)),
		.levels = allocate_huge(graph->top, sizeof(*namer.levels)),
		.queue = allocate_huge(graph->top, sizeof(*namer.queue)) };
	const uint32_t leaked = objects->unsaved_roots == 0 ? intern(&namer, "(leaked)") :
							      HEAP_CLASS_UNKNOWN;

	namer.shared = intern(&namer, "(shared)");
	namer.mapping = intern(&namer, "(mapping)");
	heap_visit_roots(objects, add_roots, &namer);
	for (size_t i = 0; i < objects->space->thread_count; i++)
		add_registers(&namer, &objects->space->threads[i]);
	spread(&namer, BY_VARIABLE);
	spread(&namer, BY_THREAD);
	spread(&namer, BY_MAPPING);
	for (uint32_t i = 0; i < graph->top; i++)
		if (namer.levels[i] == 0)
			namer.names[i] = leaked;
	buffer_free(&namer.text);
	free(namer.queue);
	free(namer.roots.at);
	free(namer.levels);
	return namer.names;
}
