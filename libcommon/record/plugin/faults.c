#include "record/plugin/faults.h"

#include <setjmp.h>
#include <signal.h>
#include <unwind.h>

#include "record/plugin/channel.h"
#include "record/plugin/imports.h"
#include "record/plugin/memory.h"

typedef void signal_handler(int, siginfo_t *, void *);

constexpr int FIRST_REAL_TIME_SIGNAL = 32;
/* QEMU's unwinder takes a return address, and looks this far before it. */
constexpr uintptr_t RETURN_DISTANCE = 2;

static signal_handler *_Atomic qemu_handler;

/* Where QEMU does not export its unwinder, each instruction stores its address here. */
static struct qemu_plugin_scoreboard *addresses;
thread_local unsigned faults_cpu;

static thread_local struct {
	_Atomic uint64_t arrived; /* a bit for each signal from outside that is to be delivered */
	volatile int fault;       /* the signal that the host raised for an access, or 0 */
	volatile uint64_t fault_address;
} signals __attribute__((tls_model("initial-exec")));

/* QEMU moves the real-time signals out of the way of its own. */
static int32_t
guest_signal(int number)
{
	if (host_to_target_signal != nullptr)
		return host_to_target_signal(number);
	return number < FIRST_REAL_TIME_SIGNAL ? number : REC_UNKNOWN_SIGNAL;
}

/* After a fault QEMU's handler returns only if the fault was its own business. */
static void
on_host_signal(int number, siginfo_t *info, void *context)
{
	const bool is_fault = (number == SIGSEGV || number == SIGBUS) && info->si_code > 0;

	if (is_fault) {
		signals.fault = number;
		signals.fault_address = memory_guest_address(info->si_addr);
	} else {
		signals.arrived |= UINT64_C(1) << (number - 1);
	}
	qemu_handler(number, info, context);
	if (is_fault)
		signals.fault = 0;
}

/* QEMU has one handler for all signals. */
static int
on_sigaction(int number, const struct sigaction *action, struct sigaction *former)
{
	if (action == nullptr || action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN ||
		!(action->sa_flags & SA_SIGINFO) || action->sa_sigaction == on_host_signal)
		return sigaction(number, action, former);

	struct sigaction wrapped = *action;

	qemu_handler = action->sa_sigaction;
	wrapped.sa_sigaction = on_host_signal;
	return sigaction(number, &wrapped, former);
}

static _Unwind_Reason_Code
look_at_frame(struct _Unwind_Context *frame, void *address)
{
	int is_exact;
	const uintptr_t host_address = _Unwind_GetIPInfo(frame, &is_exact);
	uint64_t words[8];

	if (!cpu_unwind_state_data(nullptr, host_address + (is_exact ? RETURN_DISTANCE : 0), words))
		return _URC_NO_REASON;
	*(uint64_t *)address = words[0];
	return _URC_END_OF_STACK;
}

/* The address of the instruction that this thread is in, or 0. */
static uint64_t
current_address(void)
{
	uint64_t address = 0;

	if (cpu_unwind_state_data != nullptr)
		(void)_Unwind_Backtrace(look_at_frame, &address);
	else if (addresses != nullptr)
		address = qemu_plugin_u64_get((struct qemu_plugin_u64){ addresses, 0 }, faults_cpu);
	return address;
}

[[noreturn]] static void
on_long_jump(sigjmp_buf place, int value)
{
	if (!channel_is_in_syscall())
		channel_leave_block((struct departure){ .address = current_address(),
			.signal = signals.fault != 0 ? signals.fault : REC_UNKNOWN_SIGNAL,
			.fault_address = signals.fault_address });
	signals.fault = 0;
	siglongjmp(place, value);
}

static void
note_deliveries(void)
{
	uint64_t arrived = atomic_exchange(&signals.arrived, 0);

	if (arrived == 0)
		channel_note_fault();
	for (; arrived != 0; arrived &= arrived - 1)
		channel_add_trap(&(struct rec_trap){
			.kind = REC_SIGNAL, .number = guest_signal(__builtin_ctzg(arrived) + 1) });
}

/* The program's own mask never has SIGSEGV. */
static int
on_sigprocmask(int how, const sigset_t *set, sigset_t *former)
{
	const int result = sigprocmask(how, set, former);

	if (how == SIG_SETMASK && set != nullptr && sigismember(set, SIGSEGV) &&
		!channel_is_in_syscall())
		note_deliveries();
	return result;
}

static int
on_kill(pid_t pid, int number)
{
	if (pid == getpid() && !channel_is_in_syscall())
		channel_die_of(number);
	return kill(pid, number);
}

void
faults_watch(void)
{
	const bool sees_jumps = imports_redirect("__longjmp_chk", (any_function *)on_long_jump);

	if (cpu_unwind_state_data == nullptr &&
		qemu_plugin_register_vcpu_tb_exec_cond_cb != nullptr)
		addresses = qemu_plugin_scoreboard_new(sizeof(uint64_t));
	if (!(imports_redirect("siglongjmp", (any_function *)on_long_jump) || sees_jumps) ||
		!imports_redirect("sigaction", (any_function *)on_sigaction) ||
		!imports_redirect("sigprocmask", (any_function *)on_sigprocmask) ||
		!imports_redirect("kill", (any_function *)on_kill))
		shared->omissions |= REC_LACKS_SIGNALS | REC_LACKS_CUTS;
	if (cpu_unwind_state_data == nullptr && addresses == nullptr)
		shared->omissions |= REC_LACKS_CUTS;
}

void
faults_prepare(struct qemu_plugin_tb *tb)
{
	for (size_t i = 0; addresses != nullptr && i < qemu_plugin_tb_n_insns(tb); i++) {
		struct qemu_plugin_insn *const insn = qemu_plugin_tb_get_insn(tb, i);

		qemu_plugin_register_vcpu_insn_exec_inline_per_vcpu(insn, QEMU_INLINE_STORE,
			(struct qemu_plugin_u64){ addresses, 0 }, qemu_plugin_insn_vaddr(insn));
	}
}

bool
faults_need_cpu(void)
{
	return addresses != nullptr;
}
