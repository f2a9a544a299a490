#include "record/plugin/syscalls.h"

#include <elf.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "record/plugin/channel.h"
#include "record/plugin/memory.h"
#include "record/plugin/qemu.h"

enum call { OTHER, SPAWN, EXIT, EXIT_GROUP, EXECVE, EXECVEAT, MMAP, MUNMAP, MREMAP, PRCTL };

constexpr int NUMBERS = 436;
constexpr size_t THREAD_NAME_SIZE = 16;

/* SPAWN is clone, clone3, fork and vfork. */
static const uint8_t x86_64_calls[NUMBERS] = { [9] = MMAP,
	[11] = MUNMAP,
	[25] = MREMAP,
	[56] = SPAWN,
	[57] = SPAWN,
	[58] = SPAWN,
	[59] = EXECVE,
	[60] = EXIT,
	[157] = PRCTL,
	[231] = EXIT_GROUP,
	[322] = EXECVEAT,
	[435] = SPAWN };
static const uint8_t aarch64_calls[NUMBERS] = { [93] = EXIT,
	[94] = EXIT_GROUP,
	[167] = PRCTL,
	[215] = MUNMAP,
	[216] = MREMAP,
	[220] = SPAWN,
	[221] = EXECVE,
	[222] = MMAP,
	[281] = EXECVEAT,
	[435] = SPAWN };
static const uint8_t arm_calls[NUMBERS] = { [1] = EXIT,
	[2] = SPAWN,
	[11] = EXECVE,
	[91] = MUNMAP,
	[120] = SPAWN,
	[163] = MREMAP,
	[172] = PRCTL,
	[190] = SPAWN,
	[192] = MMAP,
	[248] = EXIT_GROUP,
	[387] = EXECVEAT,
	[435] = SPAWN };

static const uint8_t *calls;
static uint64_t argument_mask; /* QEMU extends the sign of a 32-bit guest's arguments */
static thread_local bool has_forked;

static enum call
call_of(int64_t number)
{
	return number >= 0 && number < NUMBERS ? calls[number] : OTHER;
}

static void
intend(enum rec_intent intent, uint64_t argument)
{
	if (!channel_is_open())
		return;
	if (intent == REC_EXEC)
		memory_read_string(argument, channel_text(), PATH_MAX);
	channel.shared->exit_code = (uint8_t)argument;
	channel.shared->intent = intent;
}

static void
rename_thread(uint64_t name)
{
	if (!channel_is_open())
		return;
	memory_read_string(name, channel_text(), THREAD_NAME_SIZE);
	(void)channel_request(REC_RENAME, (uint64_t[3]){});
}

static void
enter(enum call call, const uint64_t arguments[5])
{
	if (call == EXIT || call == EXIT_GROUP)
		intend(call == EXIT ? REC_EXIT : REC_EXIT_GROUP, arguments[0]);
	if (call == EXECVE || call == EXECVEAT)
		intend(REC_EXEC, arguments[call == EXECVEAT]);
	if (call == MUNMAP || call == MREMAP || (call == MMAP && (arguments[3] & MAP_FIXED)))
		memory_note_loss(arguments[0], arguments[1]);
	if (call == MREMAP && (arguments[3] & MREMAP_FIXED))
		memory_note_loss(arguments[4], arguments[2]);
	if (call == PRCTL && arguments[0] == PR_SET_NAME)
		rename_thread(arguments[1]);
}

static void
on_syscall(uint64_t plugin, unsigned cpu, int64_t number, uint64_t first, uint64_t second,
	uint64_t third, uint64_t fourth, uint64_t fifth, uint64_t sixth, uint64_t seventh,
	uint64_t eighth)
{
	const uint64_t mask = argument_mask;

	(void)plugin, (void)cpu, (void)sixth, (void)seventh, (void)eighth;
	enter(call_of(number),
		(uint64_t[]){ first & mask, second & mask, third & mask, fourth, fifth & mask });
}

static void
on_return(uint64_t plugin, unsigned cpu, int64_t number, int64_t result)
{
	(void)plugin, (void)cpu;
	if (channel.shared != nullptr && shared->stop == REC_RUNNING)
		channel.shared->intent = REC_NO_INTENT;
	if (call_of(number) == SPAWN && result > 0)
		(void)channel_request(REC_SPAWN,
			(uint64_t[3]){
				(uint64_t)result, (uint64_t)(has_forked ? result : getpid()) });
	has_forked = false;
}

static void
note_fork(void)
{
	has_forked = true;
}

bool
syscalls_watch(uint64_t plugin, uint32_t elf_machine)
{
	if (elf_machine == EM_X86_64)
		calls = x86_64_calls;
	else if (elf_machine == EM_AARCH64)
		calls = aarch64_calls;
	else if (elf_machine == EM_ARM)
		calls = arm_calls;
	argument_mask = elf_machine == EM_ARM ? UINT32_MAX : UINT64_MAX;
	/* QEMU turns the program's fork and vfork into a fork of its own. */
	(void)pthread_atfork(nullptr, note_fork, channel_disown);
	qemu_plugin_register_vcpu_syscall_cb(plugin, on_syscall);
	qemu_plugin_register_vcpu_syscall_ret_cb(plugin, on_return);
	return calls != nullptr;
}
