/*
 * The tools, run inside one process. The makefile renames each one's main to main_TOOL, and has the
 * linker send the calls of the functions that are wrapped here to their stand-ins.
 */
#include <dlfcn.h>
#include <err.h>
#include <getopt.h>
#include <sanitizer/asan_interface.h>
#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli/tool.h"
#include "engine.h"
#include "tsv/write/stdout.h"

#define STAND_IN(function) typeof(function) stand_in_##function __asm__("__wrap_" #function)
#define REAL(function) typeof(function) real_##function __asm__("__real_" #function)

STAND_IN(_exit);
STAND_IN(stdout_write);
STAND_IN(stdout_close);
STAND_IN(tool_start);
STAND_IN(mmap64);
STAND_IN(munmap);
REAL(_exit);
REAL(tool_start);
REAL(mmap64);
REAL(munmap);

typedef void overflow_handler(void *place, uintptr_t base, uintptr_t result);
overflow_handler stand_in_overflow __asm__("__wrap___ubsan_handle_pointer_overflow");
overflow_handler real_overflow __asm__("__real___ubsan_handle_pointer_overflow");

static jmp_buf stopped;
static bool is_in_tool;
static struct tool *last_tool;

/* A sanitizer that has found a fault ends the process by a call of its own. */
void
stand_in__exit(int status)
{
	if (is_in_tool && status <= STATUS_FAILED)
		longjmp(stopped, 1);
	real__exit(status);
}

void
stand_in_stdout_write(struct text text)
{
	if (__asan_region_is_poisoned((void *)text.bytes, text.length) != nullptr)
		abort();
}

void
stand_in_stdout_close(void)
{
}

struct tool *
stand_in_tool_start(const struct command *command, int argc, char **argv)
{
	if (last_tool != nullptr)
		*last_tool = (struct tool){};
	optind = 0;
	return last_tool = real_tool_start(command, argc, argv);
}

static size_t
rest_of_page(size_t size)
{
	return -size % (size_t)getpagesize();
}

/* Without this, a read past the end of a mapped file would show only at the end of its page. */
void *
stand_in_mmap64(void *address, size_t size, int access, int flags, int fd, off_t offset)
{
	char *const bytes = real_mmap64(address, size, access, flags, fd, offset);

	if (bytes != MAP_FAILED && fd >= 0)
		ASAN_POISON_MEMORY_REGION(bytes + size, rest_of_page(size));
	return bytes;
}

int
stand_in_munmap(void *bytes, size_t size)
{
	ASAN_UNPOISON_MEMORY_REGION((char *)bytes + size, rest_of_page(size));
	return real_munmap(bytes, size);
}

/*
 * The end of an empty array is NULL + 0, which gcc and clang define but clang's sanitizer reports.
 */
void
stand_in_overflow(void *place, uintptr_t base, uintptr_t result)
{
	if (base == 0 && result == 0)
		return;
	real_overflow(place, base, result);
	abort();
}

void
fuzz_run_inside(const char *command)
{
	char *const line = format_string("main_%s", command);
	char *words[FUZZ_WORDS_LIMIT + 1];
	const int count = fuzz_split(line, words);
	int (*const tool_main)(int, char **) = dlsym(RTLD_DEFAULT, words[0]);
	const int first_free_fd = dup(STDIN_FILENO);

	if (tool_main == nullptr)
		errx(1, "%s: no such tool", command);
	is_in_tool = true;
	if (setjmp(stopped) == 0)
		(void)tool_main(count, words);
	is_in_tool = false;
	closefrom(first_free_fd);
	free(line);
}
