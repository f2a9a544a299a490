/* The references and roots of an HPROF file, as Eclipse MAT has them. */
#include "base/sort.h"
#include "heap/hprof/dump.h"

constexpr size_t BATCH = 256;

/* An object's kind is the tag of a root that holds it, or one of these. */
enum { NO_ROOT = 0, UNKNOWN_ROOT = HPROF_ROOT_THREAD + 1 };

const char *const hprof_root_names[] = {
	[NO_ROOT] = "",
	[HPROF_ROOT_JNI_GLOBAL] = "jni_global",
	[HPROF_ROOT_JNI_LOCAL] = "jni_local",
	[HPROF_ROOT_JAVA_FRAME] = "java_frame",
	[HPROF_ROOT_NATIVE_STACK] = "native_stack",
	[HPROF_ROOT_SYSTEM_CLASS] = "system_class",
	[HPROF_ROOT_THREAD_BLOCK] = "thread_block",
	[HPROF_ROOT_MONITOR] = "monitor",
	[HPROF_ROOT_THREAD] = "thread",
	[UNKNOWN_ROOT] = "unknown",
};

enum { LINK_CLASS = HPROF_DOMAIN + 1, LINK_CONSTANT };

static const char *const link_names[] = {
	[HPROF_SUPER] = "super",
	[HPROF_LOADER] = "loader",
	[HPROF_SIGNERS] = "signers",
	[HPROF_DOMAIN] = "protection_domain",
	[LINK_CLASS] = "class",
	[LINK_CONSTANT] = "constant",
};

/* A reference's slot is one of these, plus LABELS times a number. A field's is a file offset. */
enum label { LABEL_FIELD, LABEL_INDEX, LABEL_LINK, LABEL_ROOT, LABELS };

struct collector {
	const struct hprof *dump;
	reference_visitor *visit;
	void *argument;
	size_t count;
	struct heap_reference found[BATCH];
	const struct id_word *words[BATCH]; /* NULL where the target is known */
};

static uint64_t
label(enum label kind, uint64_t number)
{
	return number * LABELS + kind;
}

bool
hprof_name_reference(const struct heap_objects *objects, const struct heap_reference *reference,
	struct buffer *to)
{
	const struct hprof *const dump = objects->dump;
	const uint64_t number = reference->slot / LABELS;

	switch (reference->slot % LABELS) {
	case LABEL_FIELD:
		const struct text name = hprof_name(dump, dump->start + number);

		hprof_add_name(to, name);
		return name.bytes != nullptr;
	case LABEL_INDEX:
		heap_name_element(to, number);
		return true;
	default:
		buffer_add_byte(to, '<');
		buffer_add(to,
			text_of(reference->slot % LABELS == LABEL_LINK ? link_names[number] :
									 hprof_root_names[number]));
		buffer_add_byte(to, '>');
		return true;
	}
}

void
hprof_find_roots(struct hprof *dump)
{
	struct table threads; /* 1 more than the object, by serial number */

	table_init(&threads, sizeof(uint32_t));
	for (size_t i = 0; i < dump->root_records.count; i++) {
		const struct hprof_record record = hprof_record_at(dump, dump->root_records.at[i]);
		const uint64_t serial = record.tag == HPROF_ROOT_THREAD ? hprof_u4(record.values) :
									  0;

		if (record.tag == HPROF_ROOT_THREAD)
			*(uint32_t *)table_get(&threads,
				table_number_key(&serial)) = hprof_object(dump, record.id) + 1;
	}
	for (size_t i = 0; i < dump->root_records.count; i++) {
		const struct hprof_record record = hprof_record_at(dump, dump->root_records.at[i]);
		struct hprof_root root = { HEAP_NO_OBJECT, hprof_object(dump, record.id),
			record.tag == HPROF_ROOT_UNKNOWN ? UNKNOWN_ROOT : record.tag };

		if (root.object == HEAP_NO_OBJECT)
			continue;
		if (record.tag == HPROF_ROOT_JNI_LOCAL || record.tag == HPROF_ROOT_JAVA_FRAME)
			root.thread = id_number(&threads, hprof_u4(record.values)) - 1;
		/* A root in its own right says more than a thread's local. */
		if (dump->objects->items[root.object].kind == NO_ROOT ||
			root.thread == HEAP_NO_OBJECT)
			dump->objects->items[root.object].kind = root.kind;
		vec_push(&dump->roots, root);
	}
	sort_items(dump->roots.at, dump->roots.count, sizeof(*dump->roots.at));
	table_free(&threads);
}

/* Ids without an object are normal: shared classes name objects that are not dumped. */
static void
flush(struct collector *collector)
{
	size_t kept = 0;

	for (size_t i = 0; i < collector->count; i++) {
		struct heap_reference reference = collector->found[i];

		if (collector->words[i] != nullptr)
			reference.to = id_rank(collector->words[i], reference.word);
		collector->found[kept] = reference;
		kept += reference.to != HEAP_NO_OBJECT;
	}
	collector->visit(collector->argument, collector->found, kept);
	collector->count = 0;
}

static ALWAYS_INLINE void
add(struct collector *collector, struct heap_reference reference, const struct id_word *word)
{
	collector->words[collector->count] = word;
	collector->found[collector->count] = reference;
	if (++collector->count == BATCH)
		flush(collector);
}

static ALWAYS_INLINE void
add_id(struct collector *collector, uint32_t from, uint64_t slot, const uint8_t *at,
	enum heap_strength strength)
{
	const struct hprof *const dump = collector->dump;
	const uint64_t id = hprof_id(at, dump->id_size);

	if (id == 0)
		return;

	const struct id_word *const word = id_set_word(&dump->ids, dump->page_cache, id);

	__builtin_prefetch(word);
	add(collector, (struct heap_reference){ slot, id, from, HEAP_NO_OBJECT, strength }, word);
}

static void
add_class_references(struct collector *collector, uint32_t from, const uint8_t *record)
{
	const struct hprof *const dump = collector->dump;

	for (enum hprof_list list = HPROF_CONSTANTS; list <= HPROF_STATICS; list++)
		for (struct hprof_members members = hprof_class_members(dump, record, list);
			hprof_next_member(&members);)
			if (members.type == HPROF_OBJECT)
				add_id(collector, from,
					list == HPROF_CONSTANTS ?
						label(LABEL_LINK, LINK_CONSTANT) :
						label(LABEL_FIELD,
							(uint64_t)(members.name - dump->start)),
					members.value, HEAP_STRONG);
	for (enum hprof_link link = HPROF_SUPER; link <= HPROF_DOMAIN; link++)
		add_id(collector, from, label(LABEL_LINK, link),
			hprof_link(record, dump->id_size, link), HEAP_STRONG);
}

/* The values of a class's own fields come first, and then its superclass's. */
static ALWAYS_INLINE void
add_fields(struct collector *collector, uint32_t from, const struct hprof_class *class,
	const uint8_t *values)
{
	const struct hprof *const dump = collector->dump;

	for (; class != dump->classes.at; class = &dump->classes.at[class->next_with_fields]) {
		for (uint32_t i = 0; i < class->field_count; i++) {
			const struct hprof_field *const field =
				&dump->fields.at[class->first_field + i];

			add_id(collector, from,
				label(LABEL_FIELD, (uint64_t)(field->name - dump->start)),
				values + field->offset, field->is_weak ? HEAP_WEAK : HEAP_STRONG);
		}
		values += class->own_bytes;
	}
}

static ALWAYS_INLINE void
add_references(struct collector *collector, uint32_t from)
{
	const struct hprof *const dump = collector->dump;
	const struct hprof_record record = hprof_record_at(dump, dump->records[from]);
	const struct hprof_class *const class =
		&dump->classes.at[hprof_class_of(dump, dump->class_cache, &record)];

	if (record.tag == HPROF_INSTANCE && class->is_whole && record.length == class->all_bytes)
		add_fields(collector, from, class, record.values);
	else if (record.tag == HPROF_CLASS)
		add_class_references(collector, from, record.start);
	else if (record.tag == HPROF_OBJECT_ARRAY)
		for (size_t i = 0; i < record.length; i++)
			add_id(collector, from, label(LABEL_INDEX, i),
				record.values + i * dump->id_size, HEAP_STRONG);
	add(collector,
		(struct heap_reference){ label(LABEL_LINK, LINK_CLASS), class->id, from,
			class->object, HEAP_STRONG },
		nullptr);
}

/* Add the roots of one thread, or of none, from an index on. Returns the index after them. */
static ALWAYS_INLINE size_t
add_roots(struct collector *collector, uint32_t thread, size_t next)
{
	const struct hprof *const dump = collector->dump;

	for (; next < dump->roots.count && dump->roots.at[next].thread == thread; next++) {
		const struct hprof_root root = dump->roots.at[next];

		add(collector,
			(struct heap_reference){ label(LABEL_ROOT, root.kind),
				dump->objects->items[root.object].address, thread, root.object,
				HEAP_STRONG },
			nullptr);
	}
	return next;
}

void
hprof_visit_references(struct heap_objects *objects, uint32_t first, uint32_t end,
	reference_visitor *visit, void *argument)
{
	const struct hprof *const dump = objects->dump;
	struct collector collector = { dump, visit, argument, .count = 0 };
	size_t root = first > 0 ? sorted_above(dump->roots.at, dump->roots.count,
					  sizeof(*dump->roots.at), first - 1) :
				  0;

	if (first == HEAP_NO_OBJECT)
		(void)add_roots(&collector, first, root);
	for (uint32_t i = first; i < end; i++) {
		__builtin_prefetch(dump->records[min_u64(i + 16, end - 1)]);
		add_references(&collector, i);
		root = add_roots(&collector, i, root);
	}
	flush(&collector);
}
