/* The objects in a dump of a JVM, V8 or libgcj, or the allocations in use under glibc's malloc. */
#pragma once

#include "base/table.h"
#include "heap/files.h"
#include "heap/malloc/stacks.h"

constexpr uint32_t HEAP_NO_OBJECT = UINT32_MAX;

constexpr size_t HEAP_OBJECTS_LIMIT = 2000000000;
constexpr int HEAP_CLASS_UNKNOWN = 0;

struct heap_object {
	uint64_t address;
	uint64_t size;  /* NUMBER_UNKNOWN only in a damaged dump of a JVM */
	uint32_t class; /* equal names have equal numbers */
	uint16_t kind;  /* in the runtime's own numbers */
	bool is_root : 1;
	bool lacks_pointers : 1;
	bool has_header : 1; /* of unknown size, so that references are not to its start */
};

struct heap_objects;

/* Whether a reference keeps its target alive. A weak one does, but a path takes it only at need. */
enum heap_strength : uint8_t { HEAP_STRONG, HEAP_WEAK, HEAP_IGNORED };

struct heap_reference {
	uint64_t slot; /* where the word is, or NUMBER_NONE for a register; or the runtime's own */
	uint64_t word;
	uint32_t from; /* HEAP_NO_OBJECT for a root */
	uint32_t to;
	enum heap_strength strength;
};

typedef void reference_visitor(void *argument, const struct heap_reference[], size_t count);

/*
 * Visit the references of some objects in their order, or with HEAP_NO_OBJECT for both, the roots.
 */
typedef void heap_reference_source(
	struct heap_objects *, uint32_t first, uint32_t end, reference_visitor *, void *argument);

/* What differs between the kinds of heap. */
struct heap_runtime {
	/* Add the objects, and name them if asked. Returns false after reporting why not. */
	bool (*read)(struct heap_objects *, bool with_classes);

	/* A number, NUMBER_NONE or NUMBER_UNKNOWN. It and the text need the classes. */
	uint64_t (*length)(const struct heap_objects *, const struct heap_object *);

	/* Add an object's text in UTF-8. Returns false if it is missing. NULL if none has any. */
	bool (*text)(const struct heap_objects *, const struct heap_object *, struct buffer *);

	const char *const *kind_names; /* NULL if kinds go by their numbers */
	bool is_collected; /* every object is live, and a reference is to its start alone */

	/* For a dump that lists its references and roots. Otherwise memory is scanned for them. */
	heap_reference_source *references;
	bool (*name_reference)(/* returns false if the name is missing */
		const struct heap_objects *, const struct heap_reference *, struct buffer *);
	void (*name_owners)(
		struct heap_objects *, uint32_t frames[]); /* where a class says too little */
	void (*release_references)(struct heap_objects *); /* they are not visited again */
	void (*close)(struct heap_objects *);

	bool has_ids;         /* in place of addresses, and in no order */
	bool has_root_object; /* the first object stands for the roots, and dominates all others */
};

struct heap_objects {
	const struct heap_runtime *runtime;
	struct heap_space *space;
	struct heap_files *files;

	struct heap_object *items; /* in order of address, and disjoint */
	size_t count, capacity;
	bool is_partial;  /* some objects or roots are missing, which has been reported */
	uint64_t *counts; /* NULL, or how many objects each item stands for */
	void *dump;       /* the runtime's own */
	struct table classes;
	struct heap_index *index; /* once it is needed */

	struct range *root_memory; /* where the pointers are that keep objects alive */
	size_t root_count;
	uint64_t unsaved_roots; /* the address of memory that may hold more, or 0 */
	stack_list stacks;
	struct range_map parts; /* of a process's private memory: see malloc/rest.h */
};

/* The space must outlive them. Returns NULL after reporting why not. */
struct heap_objects *heap_objects_open(struct heap_space *, const char *root, bool with_classes);
void heap_objects_close(struct heap_objects *);

/* The one that has this id or holds this address, or HEAP_NO_OBJECT. It looks at them all. */
uint32_t heap_objects_find(const struct heap_objects *, uint64_t address);

/* Empty for an allocation that has no class, and NULL bytes if it is unknown. */
static inline struct text
heap_class_name(const struct heap_objects *objects, uint32_t class)
{
	return class != HEAP_CLASS_UNKNOWN ? table_key(&objects->classes, class) : (struct text){};
}

/* What follows is for the runtimes. */

extern const struct heap_runtime heap_runtime_gcj, heap_runtime_hprof, heap_runtime_malloc,
	heap_runtime_snapshot;

void heap_objects_grow(struct heap_objects *);

static ALWAYS_INLINE void
heap_objects_add(struct heap_objects *objects, struct heap_object object)
{
	if (unlikely(objects->count == objects->capacity))
		heap_objects_grow(objects);
	objects->items[objects->count++] = object;
}

/* Put them in order. Any that overlaps an earlier one is dropped, as damage. */
void heap_objects_sort(struct heap_objects *);

constexpr uint32_t HEAP_DROPPED = UINT32_MAX - 1;

/* Remove those that have been given that class. */
void heap_objects_sweep(struct heap_objects *);

/* What a class or vtable pointer was found to stand for. */
struct heap_naming {
	uint32_t class;
	uint64_t *unresolved; /* for an unknown class: see heap_files_take_missing */
};

typedef uint32_t heap_namer(struct heap_objects *, uint64_t pointer);

/* Ask the namer once for each pointer. The table's values are struct heap_naming. */
struct heap_naming heap_name_once(
	struct heap_objects *, struct table *, uint64_t pointer, heap_namer *);

static inline void
heap_set_class(struct heap_object *object, struct heap_naming naming)
{
	object->class = naming.class;
	if (naming.unresolved != nullptr)
		++*naming.unresolved;
}
