/*
 * The part of QEMU's plugin interface that is the same in its versions 1 to 5, which is QEMU 7.2 to
 * 10.2. Debian ships no header for it.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define QEMU_EXPORT __attribute__((visibility("default")))

constexpr int QEMU_NO_REGISTERS = 0;
constexpr int QEMU_LOADS_AND_STORES = 3;

struct qemu_plugin_tb;
struct qemu_plugin_insn;

typedef void qemu_on_translation(uint64_t plugin, struct qemu_plugin_tb *);
typedef void qemu_on_execution(unsigned cpu, void *data);
typedef void qemu_on_access(unsigned cpu, uint32_t info, uint64_t address, void *data);
typedef void qemu_on_syscall(uint64_t plugin, unsigned cpu, int64_t number, uint64_t, uint64_t,
	uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
typedef void qemu_on_syscall_return(uint64_t plugin, unsigned cpu, int64_t number, int64_t result);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, qemu_on_translation *);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t plugin, qemu_on_syscall *);
void qemu_plugin_register_vcpu_syscall_ret_cb(uint64_t plugin, qemu_on_syscall_return *);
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

/* This came with version 2, which QEMU has demanded ever since. */
[[gnu::weak]] void *qemu_plugin_scoreboard_new(size_t);

QEMU_EXPORT extern int qemu_plugin_version;
QEMU_EXPORT int qemu_plugin_install(uint64_t plugin, const void *info, int argc, char **argv);
