/* An array that grows at its end. All zeros is an empty one; free() its "at" when done. */
#pragma once

#include "base/memory.h"

#define VEC(type) \
	struct { \
		size_t count, capacity; \
		typeof(type) *at; \
	}

/* Append a value, which may be a compound literal, and give its address. */
#define vec_push(vec, ...) \
	({ \
		const typeof(*(vec)->at) vec_value = (__VA_ARGS__); \
		const typeof(&*(vec)) vec_self = (vec); \
\
		if (unlikely(vec_self->at == nullptr || vec_self->count == vec_self->capacity)) \
			vec_self->at = grow(vec_self->at, &vec_self->capacity, \
				vec_self->count + 1, sizeof(vec_value)); \
		vec_self->at[vec_self->count] = vec_value; \
		&vec_self->at[vec_self->count++]; \
	})
