/*
 * What the plugin uses of QEMU's interface, in its versions 1 to 7, which is QEMU 7.2 to 11.1.
 * Debian ships no header for it. A weak function is NULL where QEMU lacks it.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define QEMU_EXPORT __attribute__((visibility("default")))

constexpr int QEMU_NO_REGISTERS = 0;
constexpr int QEMU_LOADS_AND_STORES = 3;
constexpr int QEMU_INLINE_STORE = 1;

struct qemu_plugin_tb;
struct qemu_plugin_insn;

/* The start of it. */
struct qemu_info {
	const char *target_name;
};

struct qemu_plugin_u64 {
	struct qemu_plugin_scoreboard *scoreboard;
	size_t offset;
};

typedef void qemu_on_execution(unsigned cpu, void *data);
typedef void qemu_on_access(unsigned cpu, uint32_t info, uint64_t address, void *data);

/* In version 7 these callbacks lose the plugin as their first argument, and gain data as their
 * last. */
#define QEMU_CALLBACK(old, new) \
	(qemu_plugin_version < 7 ? (void (*)(void))(old) : (void (*)(void))(new))

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void (*)(void), void *data);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t plugin, void (*)(void), void *data);
void qemu_plugin_register_vcpu_syscall_ret_cb(uint64_t plugin, void (*)(void), void *data);

void qemu_plugin_register_vcpu_tb_exec_cb(
	struct qemu_plugin_tb *, qemu_on_execution *, int flags, void *data);
void qemu_plugin_register_vcpu_insn_exec_cb(
	struct qemu_plugin_insn *, qemu_on_execution *, int flags, void *data);
void qemu_plugin_register_vcpu_mem_cb(
	struct qemu_plugin_insn *, qemu_on_access *, int flags, int kinds, void *data);

size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *);
struct qemu_plugin_insn *qemu_plugin_tb_get_insn(const struct qemu_plugin_tb *, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_plugin_insn *);
const void *qemu_plugin_insn_haddr(const struct qemu_plugin_insn *);
size_t qemu_plugin_insn_size(const struct qemu_plugin_insn *);
char *qemu_plugin_insn_disas(const struct qemu_plugin_insn *); /* for free() */
bool qemu_plugin_mem_is_store(uint32_t info);
unsigned qemu_plugin_mem_size_shift(uint32_t info);

/* These came with version 2, which QEMU demanded from 9.0 on. */
[[gnu::weak]] struct qemu_plugin_scoreboard *qemu_plugin_scoreboard_new(size_t);
[[gnu::weak]] uint64_t qemu_plugin_u64_get(struct qemu_plugin_u64, unsigned cpu);
[[gnu::weak]] void qemu_plugin_register_vcpu_insn_exec_inline_per_vcpu(
	struct qemu_plugin_insn *, int operation, struct qemu_plugin_u64, uint64_t operand);

/* These only tell the version: 9.1, which brought QEMU_INLINE_STORE, 9.2 and 11.0. */
[[gnu::weak]] void qemu_plugin_register_vcpu_tb_exec_cond_cb(void);
[[gnu::weak]] void qemu_plugin_read_memory_vaddr(void);
[[gnu::weak]] void qemu_plugin_set_pc(void);

/* These are not of the interface. Debian's QEMU 7.2 exports them, as does that of "make deps". */
[[gnu::weak]] bool cpu_unwind_state_data(void *cpu, uintptr_t host_address, uint64_t words[]);
[[gnu::weak]] int host_to_target_signal(int);

static inline void *
qemu_data(uint64_t number)
{
	return (void *)number; /* NOLINT(performance-no-int-to-ptr): QEMU only hands it back */
}

QEMU_EXPORT extern int qemu_plugin_version;
QEMU_EXPORT int qemu_plugin_install(
	uint64_t plugin, const struct qemu_info *, int argc, char **argv);
