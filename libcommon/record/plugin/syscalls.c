#include "record/plugin/syscalls.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "qtrace/syscalls.h"
#include "record/plugin/channel.h"
#include "record/plugin/exec.h"
#include "record/plugin/memory.h"
#include "record/plugin/qemu.h"

enum action { NONE, SPAWN, EXIT, EXIT_GROUP, EXECVE, EXECVEAT, MMAP, MUNMAP, MREMAP, PRCTL };

constexpr int CACHED_NUMBERS = 512;
constexpr size_t THREAD_NAME_SIZE = 16;
constexpr int64_t LAST_ERROR = 4095;
/* QEMU's own results, for a call that will start again and for the end of a signal handler. */
constexpr int64_t RESTARTS = -512;
constexpr int64_t RETURNS_FROM_SIGNAL = -513;

struct call {
	const char *arguments;
	enum action action;
};

static const struct {
	const char *name;
	enum action action;
} actions[] = { { "clone", SPAWN }, { "clone3", SPAWN }, { "execve", EXECVE },
	{ "execveat", EXECVEAT }, { "exit", EXIT }, { "exit_group", EXIT_GROUP }, { "fork", SPAWN },
	{ "mmap", MMAP }, { "mmap2", MMAP }, { "mremap", MREMAP }, { "munmap", MUNMAP },
	{ "prctl", PRCTL }, { "vfork", SPAWN } };

static struct call cached[CACHED_NUMBERS];
static thread_local bool has_forked;

static struct call
look_up(int64_t number)
{
	const struct qt_syscall *const known = qt_syscall(machine, (uint64_t)number);
	struct call call = { known != nullptr ? known->arguments : "xxxxxx", NONE };

	for (size_t i = 0; known != nullptr && i < countof(actions); i++)
		if (strcmp(known->name, actions[i].name) == 0)
			call.action = actions[i].action;
	return call;
}

static struct call
call_of(int64_t number)
{
	return number >= 0 && number < CACHED_NUMBERS ? cached[number] : look_up(number);
}

/* QEMU extends the sign of a 32-bit guest's numbers. */
static uint64_t
as_word(uint64_t number)
{
	return machine == EM_ARM ? (uint32_t)number : number;
}

static void
act(enum action action, const uint64_t arguments[])
{
	if (action == EXIT || action == EXIT_GROUP) {
		channel.shared->exit_code = (uint8_t)arguments[0];
		channel.shared->intent = action == EXIT ? REC_EXIT : REC_EXIT_GROUP;
	}
	if (action == EXECVE)
		exec_follow(AT_FDCWD, arguments[0], arguments[1], arguments[2]);
	if (action == EXECVEAT)
		exec_follow((int)arguments[0], arguments[1], arguments[2], arguments[3]);
	if (action == MUNMAP || action == MREMAP || (action == MMAP && (arguments[3] & MAP_FIXED)))
		memory_note_loss(arguments[0], arguments[1]);
	if (action == MREMAP && (arguments[3] & MREMAP_FIXED))
		memory_note_loss(arguments[4], arguments[2]);
	if (action == PRCTL && arguments[0] == PR_SET_NAME) {
		memory_read_string(arguments[1], channel_text(), THREAD_NAME_SIZE);
		(void)channel_request(REC_RENAME, (uint64_t[3]){});
	}
}

static void
on_syscall(unsigned, int64_t number, uint64_t first, uint64_t second, uint64_t third,
	uint64_t fourth, uint64_t fifth, uint64_t sixth, uint64_t, uint64_t, void *)
{
	const uint64_t given[] = { first, second, third, fourth, fifth, sixth };
	const struct call call = call_of(number);

	if (!channel_is_open())
		return;

	struct rec_call *const noted = channel_call();
	struct rec_trap *const trap = &noted->trap;

	*trap = (struct rec_trap){ .kind = REC_SYSCALL, .number = (int32_t)number };
	for (size_t i = 0; call.arguments[i] != '\0'; i++) {
		char *const text = noted->text + trap->text_length;

		trap->arguments[i] = as_word(given[i]);
		if (call.arguments[i] == 's') {
			memory_read_string(trap->arguments[i], text, PATH_MAX);
			trap->text_length += (uint32_t)strlen(text) + 1;
		}
	}
	channel_enter_syscall();
	act(call.action, trap->arguments);
}

static void
on_return(unsigned, int64_t number, int64_t result, void *)
{
	const bool is_parent = has_forked;

	has_forked = false;
	if (!channel_is_in_syscall())
		return;

	struct rec_trap *const trap = &channel_call()->trap;
	const enum action action = call_of(number).action;
	const bool has_failed = result < 0 && result >= -LAST_ERROR;

	trap->has_result = result != RESTARTS && result != RETURNS_FROM_SIGNAL;
	trap->result = has_failed ? result : (int64_t)as_word((uint64_t)result);
	channel_leave_syscall();
	if (action == SPAWN && result > 0)
		(void)channel_request(REC_SPAWN,
			(uint64_t[3]){
				(uint64_t)result, (uint64_t)(is_parent ? result : getpid()) });
	if (action == MMAP && !has_failed && (trap->arguments[3] & MAP_ANONYMOUS))
		memory_note_anonymous((uint64_t)trap->result, trap->arguments[1]);
}

static void
on_old_syscall(uint64_t, unsigned cpu, int64_t number, uint64_t first, uint64_t second,
	uint64_t third, uint64_t fourth, uint64_t fifth, uint64_t sixth, uint64_t, uint64_t)
{
	on_syscall(cpu, number, first, second, third, fourth, fifth, sixth, 0, 0, nullptr);
}

static void
on_old_return(uint64_t, unsigned cpu, int64_t number, int64_t result)
{
	on_return(cpu, number, result, nullptr);
}

static void
note_fork(void)
{
	has_forked = true;
}

void
syscalls_watch(uint64_t plugin)
{
	for (int number = 0; number < CACHED_NUMBERS; number++)
		cached[number] = look_up(number);
	/* QEMU turns the program's fork and vfork into a fork of its own. */
	(void)pthread_atfork(nullptr, note_fork, channel_disown);
	qemu_plugin_register_vcpu_syscall_cb(
		plugin, QEMU_CALLBACK(on_old_syscall, on_syscall), nullptr);
	qemu_plugin_register_vcpu_syscall_ret_cb(
		plugin, QEMU_CALLBACK(on_old_return, on_return), nullptr);
}
