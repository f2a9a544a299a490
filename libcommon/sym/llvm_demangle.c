#include "sym/llvm_demangle.h"

#include <setjmp.h>

#include "base/arena.h"

/* __cxa_demangle of libc++abi, renamed so that it cannot be taken for that of libstdc++. */
char *llvm_cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

/* Each block starts with its size, and is aligned for any type. */
constexpr size_t ALIGNMENT = alignof(max_align_t);

static thread_local struct {
	struct arena arena;
	size_t room;
	jmp_buf too_long;
} call;

void *
llvm_malloc(size_t size)
{
	if (size > call.room)
		longjmp(call.too_long, 1);
	call.room -= size;

	char *block = arena_allocate(&call.arena, size + ALIGNMENT);

	block += ALIGNMENT - (uintptr_t)block % ALIGNMENT;
	memcpy(block - sizeof(size), &size, sizeof(size));
	return block;
}

void *
llvm_realloc(void *old, size_t size)
{
	void *const block = llvm_malloc(size);
	size_t old_size;

	if (old == nullptr)
		return block;
	memcpy(&old_size, (const char *)old - sizeof(old_size), sizeof(old_size));
	return memcpy(block, old, old_size < size ? old_size : size);
}

void
llvm_free(void *)
{
}

static const char *
run(const char *mangled)
{
	int status;

	if (setjmp(call.too_long) != 0)
		return nullptr;
	return llvm_cxa_demangle(mangled, nullptr, nullptr, &status);
}

bool
llvm_demangle(const char *mangled, size_t limit, struct buffer *readable)
{
	/* The name's buffer doubles, and leaves its earlier ones behind. */
	call.room = 4 * limit;

	const char *const name = run(mangled);

	if (name != nullptr)
		buffer_add(readable, text_of(name));
	arena_free(&call.arena);
	return name != nullptr;
}
