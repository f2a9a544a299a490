/*
 * A heap dump of HotSpot, which is read in these steps:
 *
 *	records.c   the names, the list of classes, and where the segments are
 *	census.c    one pass over the segments: the ids, the roots, and the objects of each class
 *	classes.c   the fields and superclasses
 *	sizes.c     how the JVM laid objects out, which the dump does not say
 *	objects.c   a row for each class from the census, or a second pass for each object
 */
#pragma once

#include "heap/hprof/format.h"
#include "heap/hprof/ids.h"
#include "heap/references.h"

/* Padding repeats with this many elements, since it is the largest alignment. */
constexpr size_t HPROF_RESIDUES = 256;

constexpr size_t HPROF_PARTS_LIMIT = 8;

struct hprof_tally {
	uint64_t count;
	uint64_t length;    /* the sum of the records' */
	uint64_t *residues; /* of arrays: how many have each length, modulo HPROF_RESIDUES */
};

/* An instance field that holds a reference. */
struct hprof_field {
	const uint8_t *name;
	uint32_t offset; /* among the values of its own class */
	bool is_weak;
};

/* Class 0 is the unknown one, and a primitive type's number is also that of its array class. */
struct hprof_class {
	uint64_t id;
	struct text name;      /* as in the file; NULL bytes if it is missing */
	uint32_t number;       /* among the objects' classes */
	uint32_t object;       /* the class's own, once objects are listed */
	const uint8_t *record; /* NULL if the dump lacks it */
	bool has_own_sizes;    /* its instances differ */
	struct hprof_tally tally;

	bool is_whole; /* the records of it and all its superclasses are there */
	uint32_t super;
	uint32_t next_with_fields; /* among its superclasses, or 0 */
	uint32_t own_bytes;        /* of the values in an instance's record */
	uint64_t all_bytes;
	uint32_t first_field, field_count;
	uint64_t size; /* of an instance */
};

struct hprof_segment {
	const uint8_t *start, *end;
};

/* A root, or a reference from a thread to what one of its frames holds. */
struct hprof_root {
	uint64_t thread; /* the object, or HEAP_NO_OBJECT */
	uint32_t object;
	uint16_t kind;
};

struct hprof_layout {
	unsigned header, array_header, reference, alignment;
};

typedef VEC(const uint8_t *) hprof_records;

struct hprof {
	struct heap_objects *objects;
	const uint8_t *start, *end;
	unsigned id_size;
	struct table names; /* struct text by id */
	struct table class_numbers;
	VEC(struct hprof_class) classes;
	VEC(struct hprof_segment) segments;

	struct id_set ids;
	uint64_t object_count;
	uint64_t id_bits;        /* that any id has */
	hprof_records samples;   /* the first few instances of each class */
	hprof_records untallied; /* classes, and other objects that each have their own size */
	hprof_records root_records;

	VEC(uint32_t) hierarchy; /* the whole classes, each after its superclass */
	VEC(struct hprof_field) fields;
	uint32_t class_class, string_class;
	struct hprof_layout layout;

	const uint8_t **records;                   /* by object */
	VEC(struct hprof_root) roots;              /* in order of their threads */
	struct id_cache *page_cache, *class_cache; /* of the main thread */

	/* Where a string's fields are, or UINT32_MAX. Only JDK 6 has the last, and is not read. */
	uint32_t string_value, string_coder, string_offset;
	bool has_big_endian_strings;
};

/* Report damage, unless some has been. */
void hprof_damage(const struct hprof *, const uint8_t *at, const char *problem);

/* Returns false after reporting why the file is of no use. */
[[nodiscard]] bool hprof_read_records(struct hprof *);

/* NULL bytes if the dump lacks the name whose id is here. */
struct text hprof_name(const struct hprof *, const uint8_t *id);

/* Add modified UTF-8 as UTF-8. */
void hprof_add_name(struct buffer *, struct text);

/* Some segments in a row, for one thread. */
struct hprof_part {
	struct hprof *dump;
	struct hprof_segment *segments;
	size_t count;
	void *result;
};

/* Run a function on each part. Returns how many there are. */
size_t hprof_run_parts(
	struct hprof *, void *(*run)(void *part), struct hprof_part[HPROF_PARTS_LIMIT]);

/* This ends each segment before its first bad record. */
void hprof_take_census(struct hprof *);

void hprof_read_classes(struct hprof *);

/* The first class of this name that has a record, or 0. */
uint32_t hprof_class_named(const struct hprof *, const char *name);

/* These return false if there is no such member. An offset is among the class's own values. */
bool hprof_static(const struct hprof *, uint32_t class, const char *name, uint64_t *value);
bool hprof_field(
	const struct hprof *, uint32_t class, const char *name, enum hprof_type, uint32_t *offset);

void hprof_find_sizes(struct hprof *);

/* NUMBER_UNKNOWN if the record does not fit its class. */
uint64_t hprof_size(const struct hprof *, const struct hprof_record *, uint32_t number);

/* Of the objects in a class's tally. */
uint64_t hprof_tallied_size(const struct hprof *, uint32_t number);

extern const char *const hprof_root_names[];

/* Once the objects are listed. This gives the roots their kinds. */
void hprof_find_roots(struct hprof *);

heap_reference_source hprof_visit_references;
bool hprof_name_reference(
	const struct heap_objects *, const struct heap_reference *, struct buffer *);

void hprof_prepare_strings(struct hprof *);
uint64_t hprof_length(const struct heap_objects *, const struct heap_object *);
bool hprof_text(const struct heap_objects *, const struct heap_object *, struct buffer *);

static ALWAYS_INLINE struct hprof_members
hprof_class_members(const struct hprof *dump, const uint8_t *record, enum hprof_list list)
{
	return hprof_members(record, dump->end, dump->id_size, list);
}

/* A record that the census has passed. */
static ALWAYS_INLINE struct hprof_record
hprof_record_at(const struct hprof *dump, const uint8_t *at)
{
	struct hprof_record record;

	(void)hprof_decode(at, dump->end, dump->id_size, &record);
	return record;
}

/* The class of an object. The cache may be NULL. */
static ALWAYS_INLINE uint32_t
hprof_class_of(const struct hprof *dump, struct id_cache *cache, const struct hprof_record *record)
{
	if (record->tag == HPROF_PRIMITIVE_ARRAY)
		return record->type;
	if (unlikely(record->tag == HPROF_CLASS))
		return dump->class_class;
	return cache != nullptr ? id_cached_number(&dump->class_numbers, cache, record->class_id) :
				  id_number(&dump->class_numbers, record->class_id);
}

/* HEAP_NO_OBJECT if the dump lacks it. */
static ALWAYS_INLINE uint32_t
hprof_object(const struct hprof *dump, uint64_t id)
{
	return id_rank(id_set_word(&dump->ids, dump->page_cache, id), id);
}
