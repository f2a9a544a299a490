/* The QEMU plugin: it describes each block as it is translated, and notes each time it runs. */
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "record/arm_mode.h"
#include "record/plugin/accesses.h"
#include "record/plugin/block_cache.h"
#include "record/plugin/channel.h"
#include "record/plugin/faults.h"
#include "record/plugin/imports.h"
#include "record/plugin/memory.h"
#include "record/plugin/qemu.h"
#include "record/plugin/syscalls.h"

int qemu_plugin_version = 1;

/*
 * No one number suits QEMU 7.2, 9.0 and 11.1, and the last exports nothing that 11.0 does not. QEMU
 * reads the number after this has run.
 */
[[gnu::constructor]] static void
choose_version(void)
{
	if (qemu_plugin_set_pc != nullptr && !imports_program_has(" version 11.0."))
		qemu_plugin_version = 7;
	else if (qemu_plugin_scoreboard_new != nullptr)
		qemu_plugin_version = 2;
}

static void
on_block(unsigned, void *number)
{
	channel_add((uint32_t)(uintptr_t)number, 0, false);
}

static void
on_block_of_cpu(unsigned cpu, void *number)
{
	faults_cpu = cpu;
	on_block(cpu, number);
}

/* QEMU 7.2 may add a halfword in Thumb code; see arm_mode.h, which deals with what is left. */
static size_t
length_of(const struct qemu_plugin_tb *tb, size_t index)
{
	const struct qemu_plugin_insn *const insn = qemu_plugin_tb_get_insn(tb, index);
	const size_t size = qemu_plugin_insn_size(insn);

	if (index + 1 < qemu_plugin_tb_n_insns(tb))
		return (size_t)(qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(tb, index + 1)) -
			qemu_plugin_insn_vaddr(insn));
	return machine == EM_ARM && size > REC_ARM_WORD ? REC_ARM_WORD : size;
}

/* Give the translation in a record a number, and tell qt-record. 0 if recording has stopped. */
static uint32_t
number_of(uint8_t *record)
{
	struct rec_translation block;

	memcpy(&block, record, sizeof(block));

	const struct block_cache_key key = block_cache_key(record, block.size);

	block.number = block_cache_find(key);
	if (block.number != 0)
		return block.number;
	block.number = ++shared->translations;
	if (block.number >= REC_TRANSLATIONS_LIMIT)
		shared->stop = REC_OUT_OF_NUMBERS;
	if (!channel_add_code(memcpy(record, &block, sizeof(block)), block.size))
		return 0;
	block_cache_add(key, block.number);
	return block.number;
}

/* Write some of a block's instructions as a translation. Returns false if they have no code. */
static bool
describe(struct qemu_plugin_tb *tb, size_t first, size_t count, uint8_t *record)
{
	const struct qemu_plugin_insn *const start = qemu_plugin_tb_get_insn(tb, first);
	const uint8_t *const bytes = qemu_plugin_insn_haddr(start);
	struct rec_translation block = { .address = qemu_plugin_insn_vaddr(start),
		.insns = (uint16_t)count,
		.machine = (uint16_t)machine };
	uint8_t *to = record + sizeof(block);

	for (size_t i = 0; i < count; i++) {
		const size_t length = length_of(tb, first + i);

		/* QEMU does the work of the kernel's helper pages itself, without any code. */
		if (length == 0 || length > REC_INSN_LIMIT || bytes == nullptr)
			return false;
		*to++ = (uint8_t)length;
		block.byte_count += (uint16_t)length;
	}
	to = mempcpy(to, bytes, block.byte_count);
	if (machine == EM_ARM &&
		rec_arm_look(block.address, count, bytes, block.byte_count) == REC_LOOKS_EITHER) {
		char *const text = qemu_plugin_insn_disas(
			qemu_plugin_tb_get_insn(tb, first + count - 1));

		block.text_length = text != nullptr ? (uint8_t)strnlen(text, REC_TEXT_LIMIT) : 0;
		to = text != nullptr ? mempcpy(to, text, block.text_length) : to;
		free(text);
	}
	block.size = (uint32_t)(to - record);
	block.is_generated = !memory_note_code(block.address, bytes);
	memcpy(record, &block, sizeof(block));
	return true;
}

/*
 * An x86 instruction that turns out to cross a page is left for the next block, but up to QEMU 8.1
 * it is still listed in this one, in part. So one that may is a block of its own, which qt-record
 * hears of only if it runs.
 */
struct suspect {
	_Atomic uint32_t number;
	uint8_t record[sizeof(struct rec_translation) + 1 + REC_INSN_LIMIT];
};

static bool
may_end_in_ghost(struct qemu_plugin_tb *tb, size_t count)
{
	return qemu_plugin_version == 1 && machine == EM_X86_64 && count > 1 &&
		qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(tb, count - 1)) % REC_PAGE >
		REC_PAGE - REC_INSN_LIMIT;
}

static void
on_suspect(unsigned cpu, void *argument)
{
	struct suspect *const suspect = argument;
	uint8_t record[sizeof(suspect->record)]; /* another thread may be here too */

	if (suspect->number == 0 && channel_is_open())
		suspect->number = number_of(memcpy(record, suspect->record, sizeof(record)));
	if (suspect->number != 0)
		on_block(cpu, qemu_data(suspect->number));
}

/* QEMU does not tell when it drops a block, so the suspect is never freed. */
static void
watch_suspect(struct qemu_plugin_tb *tb, size_t index)
{
	struct suspect *const suspect = calloc(1, sizeof(*suspect));

	if (suspect == nullptr)
		abort();
	if (!describe(tb, index, 1, suspect->record)) {
		free(suspect);
		return;
	}
	qemu_plugin_register_vcpu_insn_exec_cb(
		qemu_plugin_tb_get_insn(tb, index), on_suspect, QEMU_NO_REGISTERS, suspect);
	if (shared->wants_accesses)
		accesses_watch(qemu_plugin_tb_get_insn(tb, index), 0);
}

/* A string instruction that repeats ends its block. The record is room to work in. */
static void
watch_accesses(struct qemu_plugin_tb *tb, size_t count, uint8_t *record)
{
	struct qemu_plugin_insn *const last = qemu_plugin_tb_get_insn(tb, count - 1);
	const bool repeats = accesses_per_hidden_repeat(last) > 0 &&
		describe(tb, count - 1, 1, record);

	for (size_t i = 0; shared->wants_accesses && i < count - repeats; i++)
		accesses_watch(qemu_plugin_tb_get_insn(tb, i), i);
	if (repeats)
		accesses_watch_repeats(last, count - 1, number_of(record));
}

static void
on_translation(struct qemu_plugin_tb *tb, void *)
{
	const size_t count = qemu_plugin_tb_n_insns(tb);
	uint8_t record[REC_TRANSLATION_LIMIT];

	if (count == 0 || count > REC_INSNS_LIMIT || !channel_is_open())
		return;

	const size_t sure_count = count - may_end_in_ghost(tb, count);
	const uint32_t number = describe(tb, 0, sure_count, record) ? number_of(record) : 0;

	faults_prepare(tb);
	if (number == 0)
		return;
	qemu_plugin_register_vcpu_tb_exec_cb(tb, faults_need_cpu() ? on_block_of_cpu : on_block,
		QEMU_NO_REGISTERS, qemu_data(number));
	watch_accesses(tb, sure_count, record);
	if (sure_count < count)
		watch_suspect(tb, sure_count);
}

static void
on_old_translation(uint64_t, struct qemu_plugin_tb *tb)
{
	on_translation(tb, nullptr);
}

static unsigned
machine_of(const char *target_name)
{
	if (strcmp(target_name, "x86_64") == 0)
		return EM_X86_64;
	if (strcmp(target_name, "aarch64") == 0)
		return EM_AARCH64;
	return strcmp(target_name, "arm") == 0 ? EM_ARM : EM_NONE;
}

int
qemu_plugin_install(uint64_t plugin, const struct qemu_info *info, int argc, char **argv)
{
	static const char option[] = "fd=";

	machine = machine_of(info->target_name);
	if (machine == EM_NONE || argc != 1 || strncmp(argv[0], option, strlen(option)) != 0 ||
		!channel_attach((int)strtol(argv[0] + strlen(option), nullptr, 10)))
		return -1;
	syscalls_watch(plugin);
	memory_init();
	faults_watch();
	qemu_plugin_register_vcpu_tb_trans_cb(
		plugin, QEMU_CALLBACK(on_old_translation, on_translation), nullptr);
	return 0;
}
