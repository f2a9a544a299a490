#include "sym/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

#include "base/buffer.h"
#include "sym/llvm_demangle.h"
#include "sym/msvc/undecorate.h"

/*
 * libiberty's own limit refuses real names of 1,200 bytes, so it is lifted. Its use of the
 * stack grows with the name, and this bounds it instead.
 */
constexpr size_t MANGLED_LIMIT = 8 << 10;
/* Back-references let a short name expand exponentially. */
constexpr size_t READABLE_LIMIT = 1 << 20;
constexpr int OPTIONS = DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT;

struct collector {
	struct buffer readable;
	jmp_buf too_long;
};

static void
collect(const char *bytes, size_t length, void *argument)
{
	struct collector *const collector = argument;

	if (collector->readable.length > READABLE_LIMIT)
		longjmp(collector->too_long, 1);
	buffer_add(&collector->readable, (struct text){ bytes, length });
}

static bool
run_demanglers(const char *mangled, struct collector *collector)
{
	if (setjmp(collector->too_long) != 0)
		return false;
	/* Rust's older names are valid C++ names too, so Rust goes first. */
	if (rust_demangle_callback(mangled, OPTIONS & ~DMGL_NO_RECURSE_LIMIT, collect, collector))
		return true;
	collector->readable.length = 0;
	if (cplus_demangle_v3_callback(mangled, OPTIONS, collect, collector))
		return true;
	collector->readable.length = 0;
	return text_starts(text_of(mangled), "_Z") &&
		llvm_demangle(mangled, READABLE_LIMIT, &collector->readable);
}

static bool
demangle_itanium_or_rust(struct text name, struct collector *collector)
{
	char mangled[MANGLED_LIMIT + 1];

	if (!text_starts(name, "_") || name.length > MANGLED_LIMIT)
		return false;
	memcpy(mangled, name.bytes, name.length);
	mangled[name.length] = '\0';

	/* A symbol version, "@GLIBCXX_3.4", is no part of the mangling. */
	const size_t length = strcspn(mangled, "@");

	mangled[length] = '\0';
	if (!run_demanglers(mangled, collector))
		return false;
	buffer_add(&collector->readable, text_after(name, length));
	return true;
}

/* "f@@GLIBC_2.34" is the f that programs get, and is just "f" in a stripped library. */
static struct text
without_default_version(struct text name)
{
	const char *const at = text_find(name, "@@");

	if (at == nullptr || at == name.bytes ||
		text_has(text_after(name, (size_t)(at - name.bytes)), ' '))
		return name;
	return (struct text){ name.bytes, (size_t)(at - name.bytes) };
}

struct text
sym_demangle(struct text name, enum sym_dialect dialect, struct arena *arena)
{
	const bool is_x86 = dialect == SYM_DIALECT_WINDOWS_X86;
	const bool may_be_decorated = dialect >= SYM_DIALECT_WINDOWS || text_starts(name, "?");
	struct collector collector = {};

	/* Rust's names on Windows x86 get the underscore of C names too. */
	if ((dialect == SYM_DIALECT_MACH_O && name.length > 1 && name.bytes[0] == '_') ||
		(is_x86 && (text_starts(name, "__ZN") || text_starts(name, "__RN"))))
		name = text_after(name, 1);
	if (!may_be_decorated)
		name = without_default_version(name);

	bool is_changed = demangle_itanium_or_rust(name, &collector);

	if (!is_changed && may_be_decorated) {
		collector.readable.length = 0;
		is_changed = msvc_undecorate(name, is_x86, &collector.readable);
	}
	if (is_changed)
		name = arena_copy(arena, buffer_text(&collector.readable));
	buffer_free(&collector.readable);
	return name;
}
