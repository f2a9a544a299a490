/*
 * Java's objects as libgcj lays them out. libgcj-dump(5) has the layouts and the rules for naming.
 */
#pragma once

#include "heap/objects.h"

/* The collector's kinds of object. */
enum gcj_kind {
	GCJ_POINTER_FREE,
	GCJ_NORMAL,
	GCJ_UNCOLLECTABLE,
	GCJ_ATOMIC_UNCOLLECTABLE,
	GCJ_JAVA,
	GCJ_JAVA_DEBUG,
};

#define GCJ_UTF8_CLASS "(utf8)"

static inline bool
gcj_is_uncollectable(uint64_t kind)
{
	return kind == GCJ_UNCOLLECTABLE || kind == GCJ_ATOMIC_UNCOLLECTABLE;
}

/* A heap_namer for the address of a Class. It gives GCJ_NO_CLASS if there is none there. */
uint32_t gcj_name_class(struct heap_objects *, uint64_t class_address);

constexpr uint32_t GCJ_NO_CLASS = UINT32_MAX;

/* Name the objects that the summary gave no class, which have GCJ_NO_CLASS. */
void gcj_name_the_rest(struct heap_objects *);

enum gcj_finding { GCJ_FOUND, GCJ_NOT_THERE, GCJ_MISSING };

/* Add the text of a Utf8 constant of at most so many bytes, if its hash shows that it is one. */
enum gcj_finding gcj_read_utf8(
	const struct heap_objects *, uint64_t address, uint64_t room, struct buffer *);

uint64_t gcj_length(const struct heap_objects *, const struct heap_object *);
bool gcj_text(const struct heap_objects *, const struct heap_object *, struct buffer *);
