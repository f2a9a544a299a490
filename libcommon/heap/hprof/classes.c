/* The classes of an HPROF file: their names, fields and superclasses. */
#include "heap/hprof/dump.h"

uint32_t
hprof_class_named(const struct hprof *dump, const char *name)
{
	for (uint32_t i = 1; i < dump->classes.count; i++)
		if (dump->classes.at[i].record != nullptr &&
			text_is(dump->classes.at[i].name, name))
			return i;
	return 0;
}

bool
hprof_static(const struct hprof *dump, uint32_t class, const char *name, uint64_t *value)
{
	for (struct hprof_members statics =
			hprof_class_members(dump, dump->classes.at[class].record, HPROF_STATICS);
		hprof_next_member(&statics);)
		if ((statics.type == HPROF_INT || statics.type == HPROF_LONG) &&
			text_is(hprof_name(dump, statics.name), name)) {
			*value = hprof_id(statics.value, hprof_type_size(statics.type, 0));
			return true;
		}
	return false;
}

bool
hprof_field(const struct hprof *dump, uint32_t class, const char *name, enum hprof_type type,
	uint32_t *offset)
{
	uint32_t at = 0;

	for (struct hprof_members fields =
			hprof_class_members(dump, dump->classes.at[class].record, HPROF_FIELDS);
		hprof_next_member(&fields); at += hprof_type_size(fields.type, dump->id_size))
		if (fields.type == type && text_is(hprof_name(dump, fields.name), name)) {
			*offset = at;
			return true;
		}
	return false;
}

/* As Class.getName() has it: with dots, and a slash before the address of a hidden class. */
static uint32_t
intern_name(struct heap_objects *objects, struct text name)
{
	AUTO_BUFFER struct buffer dotted = {};

	if (name.bytes == nullptr)
		return HEAP_CLASS_UNKNOWN;
	hprof_add_name(&dotted, name);
	for (size_t i = 0; i < dotted.length; i++) {
		const struct text rest = text_after(buffer_text(&dotted), i);

		if (rest.bytes[0] == '/')
			dotted.bytes[i] = '.';
		else if (text_starts(rest, "+0x"))
			dotted.bytes[i] = '/';
	}
	return table_intern(&objects->classes, buffer_text(&dotted));
}

/* Its superclass is whole, or it has none. */
static void
read_fields(struct hprof *dump, uint32_t number)
{
	struct hprof_class *const class = &dump->classes.at[number];
	const struct hprof_class *const super = &dump->classes.at[class->super];
	const bool is_reference = text_is(class->name, "java/lang/ref/Reference");

	class->first_field = (uint32_t)dump->fields.count;
	for (struct hprof_members fields = hprof_class_members(dump, class->record, HPROF_FIELDS);
		hprof_next_member(&fields);
		class->own_bytes += hprof_type_size(fields.type, dump->id_size))
		if (fields.type == HPROF_OBJECT)
			vec_push(&dump->fields,
				(struct hprof_field){ fields.name, class->own_bytes,
					is_reference &&
						text_is(hprof_name(dump, fields.name),
							"referent") });
	class->field_count = (uint32_t)dump->fields.count - class->first_field;
	class->all_bytes = class->own_bytes + super->all_bytes;
	class->next_with_fields = super->own_bytes > 0 ? class->super : super->next_with_fields;
	class->is_whole = true;
	vec_push(&dump->hierarchy, number);
}

static uint64_t
super_id(const struct hprof *dump, const struct hprof_class *class)
{
	return hprof_id(hprof_link(class->record, dump->id_size, HPROF_SUPER), dump->id_size);
}

/* A class in a cycle, or under a missing one, never becomes whole. */
static void
order_classes(struct hprof *dump)
{
	struct hprof_class *const classes = dump->classes.at;
	AUTO_FREE bool *const is_seen = allocate(dump->classes.count, sizeof(*is_seen));
	AUTO_FREE uint32_t *const stack = allocate(dump->classes.count, sizeof(*stack));

	for (uint32_t i = 1; i < dump->classes.count; i++) {
		size_t depth = 0;

		for (uint32_t at = i; classes[at].record != nullptr && !is_seen[at];
			at = classes[at].super) {
			is_seen[at] = true;
			stack[depth++] = at;
			if (super_id(dump, &classes[at]) != 0)
				classes[at].super = id_number(
					&dump->class_numbers, super_id(dump, &classes[at]));
		}
		while (depth-- > 0) {
			const struct hprof_class *const class = &classes[stack[depth]];

			if (super_id(dump, class) == 0 || classes[class->super].is_whole)
				read_fields(dump, stack[depth]);
		}
	}
}

/* Whether the objects that the census counted for a class can be its own. */
static bool
fits_tally(const struct hprof_class *class)
{
	uint64_t arrays = 0;

	for (size_t i = 0; class->tally.residues != nullptr && i < HPROF_RESIDUES; i++)
		arrays += class->tally.residues[i];
	if (text_starts(class->name, "["))
		return arrays == class->tally.count;
	return class->tally.count == 0 ||
		(arrays == 0 && class->is_whole &&
			class->tally.length == class->tally.count * class->all_bytes);
}

void
hprof_read_classes(struct hprof *dump)
{
	for (size_t i = 0; i < dump->untallied.count; i++) {
		const struct hprof_record record = hprof_record_at(dump, dump->untallied.at[i]);
		const uint32_t class = id_number(&dump->class_numbers, record.id);

		if (record.tag == HPROF_CLASS && class != 0)
			dump->classes.at[class].record = record.start;
	}
	order_classes(dump);
	for (size_t i = 0; i < dump->classes.count; i++) {
		struct hprof_class *const class = &dump->classes.at[i];

		class->number = intern_name(dump->objects, class->name);
		if (!fits_tally(class))
			hprof_damage(dump, class->record != nullptr ? class->record : dump->end,
				"a class is missing, or does not fit its objects");
	}
	dump->class_class = hprof_class_named(dump, "java/lang/Class");
	dump->string_class = hprof_class_named(dump, "java/lang/String");
}
