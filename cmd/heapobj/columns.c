#include "columns.h"

#include "heap/malloc/rest.h"

/* DevTools shows the ids of a V8 snapshot in decimal. */
static struct value
address_of(const struct object_row *row, const struct heap_object *object)
{
	return row->objects->runtime->has_ids ? value_number(object->address) :
						value_address(object->address);
}

static struct value
object_address(const void *record, size_t)
{
	const struct object_row *const row = record;

	return address_of(row, row->object);
}

static struct value
object_count(const void *record, size_t)
{
	const struct object_row *const row = record;

	return value_number(
		row->objects->counts != nullptr ? row->objects->counts[row->reference.to] : 1);
}

static struct value
object_class(const void *record, size_t)
{
	const struct object_row *const row = record;

	return value_text(heap_class_name(row->objects, row->object->class));
}

static struct value
object_kind(const void *record, size_t)
{
	const struct object_row *const row = record;
	const char *const *const names = row->objects->runtime->kind_names;

	return names != nullptr ? value_string(names[row->object->kind]) :
				  value_number(row->object->kind);
}

static struct value
object_length(const void *record, size_t)
{
	const struct object_row *const row = record;

	return value_number(row->objects->runtime->length(row->objects, row->object));
}

static struct value
object_text(const void *record, size_t)
{
	const struct object_row *const row = record;
	const struct heap_runtime *const runtime = row->objects->runtime;

	row->text->length = 0;
	if (runtime->text != nullptr && !runtime->text(row->objects, row->object, row->text))
		return value_unknown();
	return row->text->length > 0 ? value_text(buffer_text(row->text)) : value_none();
}

static struct value
written(const void *record, size_t)
{
	const struct object_row *const row = record;
	const struct heap_object *const object = row->object;

	return value_number(malloc_written_bytes(row->objects->space,
		(struct range){ object->address, object->address + object->size }));
}

static bool
is_rest(const struct object_row *row)
{
	return row->reference.to == HEAP_NO_OBJECT;
}

static struct value
reachable(const void *record, size_t)
{
	const struct object_row *const row = record;

	if (is_rest(row))
		return value_none();
	return value_number(heap_graph_reachable(row->graph, row->reference.to));
}

static bool
has_dominators(const void *record, size_t)
{
	const struct object_row *const row = record;

	return row->dominators != nullptr;
}

static struct value
dominator(const void *record, size_t)
{
	const struct object_row *const row = record;
	const uint32_t nearest = is_rest(row) ? row->graph->top :
						row->dominators->nearest[row->reference.to];

	return nearest != row->graph->top ? address_of(row, &row->objects->items[nearest]) :
					    value_none();
}

static struct value
retained(const void *record, size_t)
{
	const struct object_row *const row = record;

	return value_number(
		is_rest(row) ? row->object->size : row->dominators->retained[row->reference.to]);
}

static struct value
class_retained(const void *record, size_t index)
{
	const struct object_row *const row = record;

	return is_rest(row) || row->dominators->is_outermost[row->reference.to] ?
		retained(row, index) :
		value_number(0);
}

static struct value
owners(const void *record, size_t)
{
	const struct object_row *const row = record;

	if (is_rest(row))
		return object_class(row, 0);
	return value_stack(row->owners, row->dominators->owners[row->reference.to]);
}

/* NULL for a root. */
static const struct heap_object *
referrer(const struct object_row *row)
{
	return row->reference.from != HEAP_NO_OBJECT ? &row->objects->items[row->reference.from] :
						       nullptr;
}

/* A dump that lists its references does not say where they were. */
static bool
has_slots(const struct object_row *row)
{
	return row->objects->runtime->references == nullptr;
}

static struct value
from_address(const void *record, size_t)
{
	const struct object_row *const row = record;
	const struct heap_object *const from = referrer(row);

	if (from != nullptr)
		return address_of(row, from);
	return has_slots(row) ? value_address_or_mark(row->reference.slot) : value_none();
}

static struct value
from_offset(const void *record, size_t)
{
	const struct object_row *const row = record;
	const struct heap_object *const from = referrer(row);

	return from != nullptr && has_slots(row) ?
		value_number(row->reference.slot - from->address) :
		value_none();
}

static struct value
reference_name(const void *record, size_t)
{
	const struct object_row *const row = record;

	row->text->length = 0;
	if (!has_slots(row) &&
		!row->objects->runtime->name_reference(row->objects, &row->reference, row->text))
		return value_unknown();
	return row->text->length > 0 ? value_text(buffer_text(row->text)) : value_none();
}

static struct value
reference_word(const void *record, size_t)
{
	const struct object_row *const row = record;

	return row->objects->runtime->has_ids ? value_none() : value_address(row->reference.word);
}

static struct value
reference_kind(const void *record, size_t)
{
	static const char *const names[] = {
		[HEAP_STRONG] = "strong", [HEAP_WEAK] = "weak", [HEAP_IGNORED] = "ignored"
	};
	const struct object_row *const row = record;

	return value_string(names[row->reference.strength]);
}

static struct value
from_class(const void *record, size_t)
{
	const struct object_row *const row = record;
	const struct heap_object *const from = referrer(row);

	return from != nullptr ? value_text(heap_class_name(row->objects, from->class)) :
				 value_none();
}

#define OBJECT_COLUMNS(address_use) \
	{ COL_ADDR, address_use, "the object's address, or its id in a V8 snapshot", \
		COMPUTED(object_address), .needs = NEED_EACH }, \
		{ COL_SIZE, DEFAULT, "the bytes that it was given", \
			VIA(object_row, object, size) }, \
		{ COL_CLASS, DEFAULT, "its Java, JavaScript or C++ class", COMPUTED(object_class), \
			.needs = NEED_CLASSES }, \
		{ COL_KIND, EXTRA, \
			"its heap, its type of node, or the kind of root that holds it", \
			COMPUTED(object_kind), .needs = NEED_EACH }, \
		{ COL_LENGTH, EXTRA, "the length of an array or string", COMPUTED(object_length), \
			.needs = NEED_CLASSES | NEED_TEXT }, \
		{ COL_TEXT, EXTRA, "the text of a string, or the name of a class or function", \
			COMPUTED(object_text), .needs = NEED_CLASSES | NEED_TEXT }, \
		{ COL_DIRTY, EXTRA, "its bytes that a process has written to", COMPUTED(written), \
			.needs = NEED_EACH }, \
		{ COL_REACHABLE, EXTRA, "1, or 0 if no root leads to it", COMPUTED(reachable), \
			.needs = NEED_GRAPH }, \
		{ COL_DOMINATOR, EXTRA, "the nearest object on every path to it", \
			COMPUTED(dominator), .needs = NEED_DOMINATORS, \
			.is_known = has_dominators }, \
		{ COL_RETAINED, EXTRA, "its size and that of all that it dominates", \
			COMPUTED(retained), .needs = NEED_DOMINATORS, \
			.is_known = has_dominators }, \
		{ COL_CLASS_RETAINED, EXTRA, \
			"retained, or 0 under an object of its class; a weight", \
			COMPUTED(class_retained), \
			.needs = NEED_DOMINATORS | NEED_OUTERMOST | NEED_CLASSES, \
			.is_known = has_dominators }, \
	{ \
		COL_OWNERS, EXTRA, \
			"its root, the classes of its dominators and its own, as a stack", \
			COMPUTED(owners), .needs = NEED_DOMINATORS | NEED_OWNERS | NEED_CLASSES, \
			.is_known = has_dominators \
	}

const struct column_def object_columns[] = { OBJECT_COLUMNS(DEFAULT), {} };

const struct column_def sum_columns[] = {
	OBJECT_COLUMNS(EXTRA),
	{ COL_COUNT, DEFAULT, "how many objects the row stands for", COMPUTED(object_count) },
	{},
};

const struct column_def path_columns[] = {
	OBJECT_COLUMNS(DEFAULT),
	{ COL_FROM, EXTRA, "the object before it, or the address of the root",
		COMPUTED(from_address) },
	{ COL_OFFSET, EXTRA, "where in that object the pointer is", COMPUTED(from_offset) },
	{ COL_NAME, EXTRA, "the field or element that it is in, or the kind of root",
		COMPUTED(reference_name), .needs = NEED_TEXT },
	{},
};

const struct column_def reference_columns[] = {
	{ COL_FROM, DEFAULT, "the object that holds the pointer", COMPUTED(from_address) },
	{ COL_OFFSET, DEFAULT, "where in it the pointer is", COMPUTED(from_offset) },
	{ COL_TO, DEFAULT, "the object that it points to, or into", COMPUTED(object_address) },
	{ COL_NAME, EXTRA, "the field or element that the pointer is in", COMPUTED(reference_name),
		.needs = NEED_TEXT },
	{ COL_KIND, EXTRA, "strong, weak, or ignored if it retains nothing",
		COMPUTED(reference_kind), .needs = NEED_STRENGTHS },
	{ COL_WORD, EXTRA, "the pointer itself", COMPUTED(reference_word) },
	{ COL_FROM_CLASS, EXTRA, "the class of from", COMPUTED(from_class), .needs = NEED_CLASSES },
	{ COL_TO_CLASS, EXTRA, "the class of to", COMPUTED(object_class), .needs = NEED_CLASSES },
	{},
};

const struct column_def block_columns[] = {
	{ COL_ADDR, DEFAULT, "the block's address", ADDRESS(gcj_block, address) },
	{ COL_KIND, DEFAULT, "the kind of its objects", MEMBER(gcj_block, kind) },
	{ COL_SIZE, DEFAULT, "the size of each", MEMBER(gcj_block, size) },
	{ COL_USED, DEFAULT, "its bytes in live objects", MEMBER(gcj_block, used) },
	{ COL_FREE, DEFAULT, "its bytes that could hold more", MEMBER(gcj_block, free) },
	{ COL_WASTED, DEFAULT, "its bytes that are too few for one more",
		MEMBER(gcj_block, wasted) },
	{ COL_COUNT, EXTRA, "its live objects", MEMBER(gcj_block, count) },
	{ COL_TOTAL, EXTRA, "all its bytes", MEMBER(gcj_block, total) },
	{},
};
