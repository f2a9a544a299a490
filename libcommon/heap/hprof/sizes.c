/*
 * The sizes that objects had in the JVM. The dump has neither them nor the JVM's options, so they
 * follow from HotSpot's rules, the constants of the class Unsafe, and the gaps between addresses.
 */
#include "heap/hprof/dump.h"

constexpr uint64_t ALIGNMENT_LIMIT = 256;

/* The most that fields of the JVM's own, and the padding of @Contended, add to an instance. */
enum { INJECTED = 48, CONTENDED = 1024 };

/* The dump does not show what these classes and their subclasses have besides their fields. */
static const struct {
	const char *name;
	unsigned most;
} padded_classes[] = {
	{ "java/lang/Class", 2 * INJECTED },
	{ "java/lang/ClassLoader", INJECTED },
	{ "java/lang/InternalError", INJECTED },
	{ "java/lang/Module", INJECTED },
	{ "java/lang/StackFrameInfo", INJECTED },
	{ "java/lang/Thread", CONTENDED },
	{ "java/lang/VirtualThread", INJECTED },
	{ "java/lang/invoke/CallSite", INJECTED },
	{ "java/lang/invoke/MemberName", INJECTED },
	{ "java/lang/invoke/MethodHandleNatives$CallSiteContext", INJECTED },
	{ "java/lang/invoke/ResolvedMethodName", INJECTED },
	{ "java/util/concurrent/ConcurrentHashMap$CounterCell", CONTENDED },
	{ "java/util/concurrent/Exchanger$Node", CONTENDED },
	{ "java/util/concurrent/Exchanger$Slot", CONTENDED },
	{ "java/util/concurrent/ForkJoinPool", CONTENDED },
	{ "java/util/concurrent/ForkJoinPool$WorkQueue", CONTENDED },
	{ "java/util/concurrent/SubmissionPublisher$BufferedSubscription", CONTENDED },
	{ "java/util/concurrent/atomic/Striped64$Cell", CONTENDED },
	{ "jdk/internal/vm/StackChunk", INJECTED },
};

/* What is known of a class while its size is worked out. */
struct shape {
	uint64_t end;       /* of its fields */
	uint64_t least_gap; /* after an instance; 0 if none was seen */
	uint32_t padded;    /* the one of padded_classes that it comes from, or 0 */
	uint64_t most;      /* in that one: the most that is hidden in its family, */
	bool is_measured;   /* and whether a gap has shown that */
};

static uint64_t
round_up(uint64_t size, uint64_t unit)
{
	return (size + unit - 1) & -unit;
}

static uint64_t
array_size(const struct hprof_layout *layout, uint8_t type, uint64_t length)
{
	const unsigned element = hprof_type_size(type, layout->reference);

	return round_up(
		round_up(layout->array_header, element) + length * element, layout->alignment);
}

/*
 * From JDK 15 on, fields fill every hole. Before, those of a class follow its superclass's, the
 * longest first and references last, and only the hole before a long is filled.
 */
static uint64_t
end_of_fields(const struct hprof *dump, const uint8_t *record, uint64_t start, bool fills_holes)
{
	const unsigned reference = dump->layout.reference;
	uint64_t bytes[8 + 1] = {}; /* by the size of a field; references under 0 */
	uint64_t total = 0;

	for (struct hprof_members fields = hprof_class_members(dump, record, HPROF_FIELDS);
		hprof_next_member(&fields); total += hprof_type_size(fields.type, reference))
		bytes[hprof_type_size(fields.type, 0)] += hprof_type_size(fields.type, reference);
	if (fills_holes)
		return start + total;
	if (bytes[8] > 0 && start % 8 != 0) {
		uint64_t filler = bytes[4] > 0 ? 4 : min_u64(bytes[2] + bytes[1], 4);

		if (filler == 0 && bytes[0] > 0 && reference == 4)
			filler = 4;
		total += 4 - filler;
	}
	return round_up(start + total, reference);
}

/* Returns how many classes then have the size of their least gap, less those that overlap. */
static int64_t
lay_out_classes(struct hprof *dump, struct shape shapes[])
{
	uint32_t offset;
	/* That field came with JDK 15 too. */
	const bool fills_holes = hprof_field(
		dump, dump->class_class, "classData", HPROF_OBJECT, &offset);
	int64_t score = 0;

	shapes[0].end = dump->layout.header;
	for (size_t i = 0; i < dump->hierarchy.count; i++) {
		struct hprof_class *const class = &dump->classes.at[dump->hierarchy.at[i]];
		struct shape *const shape = &shapes[dump->hierarchy.at[i]];

		shape->end = end_of_fields(
			dump, class->record, shapes[class->super].end, fills_holes);
		class->size = round_up(shape->end, dump->layout.alignment);
		if (shape->least_gap != 0)
			score += (class->size == shape->least_gap) -
				(class->size > shape->least_gap);
	}
	return score;
}

static bool
read_layout(struct hprof *dump)
{
	const uint32_t modern = hprof_class_named(dump, "jdk/internal/misc/Unsafe");
	const uint32_t unsafe = modern != 0 ? modern : hprof_class_named(dump, "sun/misc/Unsafe");
	uint64_t base;
	uint64_t scale;

	if (!hprof_static(dump, unsafe, "ARRAY_BYTE_BASE_OFFSET", &base) ||
		!hprof_static(dump, unsafe, "ARRAY_OBJECT_INDEX_SCALE", &scale) || base < 12 ||
		base > 24 || base % 4 != 0 || (scale != 4 && scale != 8))
		return false;
	/* An array's length follows the header. */
	dump->layout.header = (unsigned)min_u64(base - 4, 16);
	dump->layout.array_header = (unsigned)base;
	dump->layout.reference = (unsigned)scale;
	return true;
}

/* For a dump without those constants: the layout that fits the gaps best. */
static void
fit_layout(struct hprof *dump, struct shape shapes[])
{
	static const struct hprof_layout layouts[] = { { 12, 16, 4, 0 }, { 12, 16, 8, 0 },
		{ 16, 24, 8, 0 }, { 16, 24, 4, 0 }, { 8, 12, 4, 0 }, { 8, 12, 8, 0 } };
	struct hprof_layout best = dump->layout;
	int64_t best_score = INT64_MIN;

	for (size_t i = 0; i < countof(layouts); i++) {
		dump->layout = layouts[i];
		dump->layout.alignment = best.alignment;

		const int64_t score = lay_out_classes(dump, shapes);

		if (score > best_score) {
			best = dump->layout;
			best_score = score;
		}
	}
	dump->layout = best;
	if (best_score <= 0) {
		hprof_damage(dump, dump->end, "nothing tells how large the objects were");
		dump->layout.header = 0;
	}
}

/* A virtual thread's StackChunk ends in its frames, and a bit for each reference that would fit. */
static uint64_t
stack_bytes(const struct hprof *dump, const struct hprof_record *record, uint32_t class)
{
	uint32_t offset;

	if (likely(!dump->classes.at[class].has_own_sizes) || record->tag != HPROF_INSTANCE ||
		!hprof_field(dump, class, "size", HPROF_INT, &offset) ||
		record->length < offset + 4)
		return 0;

	const uint64_t bytes = (uint64_t)hprof_u4(record->values + offset) * dump->id_size;
	const uint64_t bits = bytes / (dump->layout.reference == 8 ? 8 : 4);

	return bytes + round_up(bits, 8UL * dump->id_size) / 8;
}

static void
measure_gaps(const struct hprof *dump, const hprof_records *records, struct shape shapes[])
{
	for (size_t i = 0; i < records->count; i++) {
		const struct hprof_record record = hprof_record_at(dump, records->at[i]);
		const uint32_t class = hprof_class_of(dump, nullptr, &record);
		struct shape *const shape = &shapes[class];
		const uint64_t gap = id_set_gap(&dump->ids, record.id) -
			stack_bytes(dump, &record, class);

		if (shape->least_gap == 0 || gap < shape->least_gap)
			shape->least_gap = gap;
	}
}

/*
 * A class with few instances may have free space after each. So no class is taken to hide more
 * than the one in its family that hides least, but for alignment.
 */
static void
add_hidden_bytes(struct hprof *dump, struct shape shapes[])
{
	for (size_t i = 0; i < dump->hierarchy.count; i++) {
		const uint32_t number = dump->hierarchy.at[i];
		const struct hprof_class *const class = &dump->classes.at[number];
		struct shape *const shape = &shapes[number];

		shape->padded = shapes[class->super].padded;
		for (size_t j = 0; j < countof(padded_classes); j++)
			if (text_is(class->name, padded_classes[j].name)) {
				shape->padded = number;
				shape->most = padded_classes[j].most;
			}
		if (shape->padded != 0 &&
			shape->least_gap - class->size <= shapes[shape->padded].most) {
			shapes[shape->padded].most = shape->least_gap - class->size;
			shapes[shape->padded].is_measured = true;
		}
	}
	for (size_t i = 0; i < dump->hierarchy.count; i++) {
		struct hprof_class *const class = &dump->classes.at[dump->hierarchy.at[i]];
		const struct shape *const shape = &shapes[dump->hierarchy.at[i]];
		const uint64_t hidden = shapes[shape->padded].most;

		if (shape->padded == 0 || shape->least_gap < class->size)
			continue;
		if (shape->least_gap - class->size <= hidden + dump->layout.alignment)
			class->size = shape->least_gap;
		else if (shapes[shape->padded].is_measured)
			class->size += hidden;
	}
}

void
hprof_find_sizes(struct hprof *dump)
{
	AUTO_FREE struct shape *const shapes = allocate(dump->classes.count, sizeof(*shapes));
	const uint64_t bits = dump->id_bits | ALIGNMENT_LIMIT;

	dump->layout.alignment = (unsigned)(bits & -bits);
	measure_gaps(dump, &dump->samples, shapes);
	if (!read_layout(dump))
		fit_layout(dump, shapes);
	measure_gaps(dump, &dump->untallied, shapes);
	(void)lay_out_classes(dump, shapes);
	add_hidden_bytes(dump, shapes);
}

/* Statics are at the end of their class's object. HotSpot adds false ones with names in <>. */
static uint64_t
class_object_size(const struct hprof *dump, const uint8_t *record)
{
	uint64_t size = dump->classes.at[dump->class_class].size;

	for (struct hprof_members statics = hprof_class_members(dump, record, HPROF_STATICS);
		hprof_next_member(&statics);)
		if (!text_starts(hprof_name(dump, statics.name), "<"))
			size += hprof_type_size(statics.type, dump->layout.reference);
	return round_up(size, dump->layout.alignment);
}

uint64_t
hprof_size(const struct hprof *dump, const struct hprof_record *record, uint32_t number)
{
	const struct hprof_class *const class = &dump->classes.at[number];

	if (unlikely(dump->layout.header == 0 || (record->type == 0 && !class->is_whole) ||
		    (record->tag == HPROF_INSTANCE && record->length != class->all_bytes)))
		return NUMBER_UNKNOWN;
	if (unlikely(record->tag == HPROF_CLASS))
		return class_object_size(dump, record->start);
	if (record->tag == HPROF_INSTANCE)
		return round_up(
			class->size + stack_bytes(dump, record, number), dump->layout.alignment);

	const uint64_t size = array_size(&dump->layout, record->type, record->length);
	const uint64_t gap = hprof_is_cut_array(record) ? id_set_gap(&dump->ids, record->id) : size;

	return gap != UINT64_MAX ? gap : size;
}

uint64_t
hprof_tallied_size(const struct hprof *dump, uint32_t number)
{
	const struct hprof_class *const class = &dump->classes.at[number];
	const uint8_t type = number <= HPROF_LONG ? (uint8_t)number : HPROF_OBJECT;
	uint64_t length = class->tally.length;
	uint64_t size = 0;

	if (class->tally.residues == nullptr)
		return class->tally.count * class->size;
	for (size_t i = 0; i < HPROF_RESIDUES; i++) {
		size += class->tally.residues[i] * array_size(&dump->layout, type, i);
		length -= class->tally.residues[i] * i;
	}
	return size + length * hprof_type_size(type, dump->layout.reference);
}
