/* The objects of an HPROF file. */
#include "heap/hprof/dump.h"

static const char misfit[] = "an object does not fit its class";

static void
add_total(struct hprof *dump, uint32_t class, uint64_t size, uint64_t count)
{
	struct heap_objects *const objects = dump->objects;

	objects->counts[objects->count] = count;
	heap_objects_add(objects,
		(struct heap_object){ .size = size, .class = dump->classes.at[class].number });
}

static void
list_totals(struct hprof *dump)
{
	dump->objects->counts = allocate(
		dump->classes.count + dump->untallied.count, sizeof(*dump->objects->counts));
	for (size_t i = 0; i < dump->untallied.count; i++) {
		const struct hprof_record record = hprof_record_at(dump, dump->untallied.at[i]);
		const uint32_t class = hprof_class_of(dump, nullptr, &record);
		const uint64_t size = hprof_size(dump, &record, class);

		if (size == NUMBER_UNKNOWN)
			hprof_damage(dump, record.start, misfit);
		add_total(dump, class, size, 1);
	}
	for (uint32_t i = 0; i < dump->classes.count; i++)
		if (dump->classes.at[i].tally.count > 0)
			add_total(dump, i, hprof_tallied_size(dump, i),
				dump->classes.at[i].tally.count);
}

/* The result is a record whose size is unknown, if there is one. */
static void *
list_part(void *argument)
{
	struct hprof_part *const part = argument;
	const struct hprof *const dump = part->dump;
	struct id_cache pages = {};
	struct id_cache classes = {};
	struct hprof_record record;

	for (size_t i = 0; i < part->count; i++) {
		for (const uint8_t *at = part->segments[i].start; at < part->segments[i].end;
			at = record.end) {
			record = hprof_record_at(dump, at);
			if (unlikely(!hprof_is_object(record.tag)))
				continue;

			const uint32_t object = id_rank(
				id_set_word(&dump->ids, &pages, record.id), record.id);
			const uint32_t class = hprof_class_of(dump, &classes, &record);
			const uint64_t size = hprof_size(dump, &record, class);

			if (unlikely(size == NUMBER_UNKNOWN))
				part->result = (void *)at;
			dump->records[object] = at;
			dump->objects->items[object] = (struct heap_object){ .address = record.id,
				.size = size,
				.class = dump->classes.at[class].number };
		}
	}
	return nullptr;
}

static void
list_objects(struct hprof *dump)
{
	struct heap_objects *const objects = dump->objects;
	struct hprof_part parts[HPROF_PARTS_LIMIT];

	while (objects->capacity < dump->object_count)
		heap_objects_grow(objects);
	objects->count = dump->object_count;
	dump->records = (const uint8_t **)allocate_huge(objects->count, sizeof(*dump->records));

	const size_t count = hprof_run_parts(dump, list_part, parts);

	for (size_t i = 0; i < count; i++)
		if (parts[i].result != nullptr)
			hprof_damage(dump, parts[i].result, misfit);
	for (size_t i = 0; i < dump->classes.count; i++)
		dump->classes.at[i].object = hprof_object(dump, dump->classes.at[i].id);
	hprof_find_roots(dump);
	hprof_prepare_strings(dump);
}

/* The agent of JDK 8 and before numbers its objects one by one. */
static bool
is_from_agent(const struct hprof *dump)
{
	size_t unaligned = 0;

	for (size_t i = 0; i < dump->classes.count; i++)
		unaligned += dump->classes.at[i].id % ID_ALIGNMENT != 0;
	return unaligned > dump->classes.count / 2;
}

static bool
read_dump(struct heap_objects *objects, bool)
{
	struct heap_space *const space = objects->space;
	struct hprof *const dump = objects->dump = allocate(1, sizeof(*dump));

	dump->objects = objects;
	dump->start = (const uint8_t *)space->file.bytes;
	dump->end = dump->start + space->file.size;
	dump->page_cache = allocate(1, sizeof(*dump->page_cache));
	dump->class_cache = allocate(1, sizeof(*dump->class_cache));
	table_init(&dump->names, sizeof(struct text));
	table_init(&dump->class_numbers, sizeof(uint32_t));
	if (!hprof_read_records(dump))
		return false;
	if (is_from_agent(dump))
		return heap_space_refuse(space,
			"is from the hprof agent, which gives no addresses or sizes; dump with jcmd or jmap");
	hprof_take_census(dump);
	if (dump->object_count > HEAP_OBJECTS_LIMIT)
		return heap_space_refuse(space, "has more than %zu objects", HEAP_OBJECTS_LIMIT);
	hprof_read_classes(dump);
	hprof_find_sizes(dump);
	if ((space->needs & HEAP_NEED_ONLY_TOTALS) && !space->is_damaged)
		list_totals(dump);
	else
		list_objects(dump);
	objects->is_partial = space->is_damaged;
	return true;
}

/* Statics are what keeps most of a heap, so each class is an owner by its own name. */
static void
name_owners(struct heap_objects *objects, uint32_t frames[])
{
	const struct hprof *const dump = objects->dump;
	AUTO_BUFFER struct buffer name = {};

	for (size_t i = 0; i < dump->classes.count; i++) {
		if (dump->classes.at[i].object == HEAP_NO_OBJECT)
			continue;
		name.length = 0;
		buffer_add(&name, text_of("class "));
		buffer_add(&name, heap_class_name(objects, dump->classes.at[i].number));
		frames[dump->classes.at[i].object] = table_intern(
			&objects->classes, buffer_text(&name));
	}
}

/* Its pages come back if they are needed for text. */
static void
release_file(struct heap_objects *objects)
{
	struct hprof *const dump = objects->dump;

	mapped_file_release(&objects->space->file, objects->space->file.size);
	if (!(objects->space->needs & HEAP_NEED_TEXT)) {
		free((void *)dump->records);
		dump->records = nullptr;
	}
}

static void
close_dump(struct heap_objects *objects)
{
	struct hprof *const dump = objects->dump;

	for (size_t i = 0; i < dump->classes.count; i++)
		free(dump->classes.at[i].tally.residues);
	table_free(&dump->names);
	table_free(&dump->class_numbers);
	id_set_free(&dump->ids);
	free(dump->classes.at);
	free(dump->segments.at);
	free((void *)dump->samples.at);
	free((void *)dump->untallied.at);
	free((void *)dump->root_records.at);
	free(dump->hierarchy.at);
	free(dump->fields.at);
	free((void *)dump->records);
	free(dump->roots.at);
	free(dump->page_cache);
	free(dump->class_cache);
	free(dump);
}

const struct heap_runtime heap_runtime_hprof = {
	.read = read_dump,
	.length = hprof_length,
	.text = hprof_text,
	.kind_names = hprof_root_names,
	.references = hprof_visit_references,
	.name_reference = hprof_name_reference,
	.name_owners = name_owners,
	.release_references = release_file,
	.close = close_dump,
};
