#include "record/plugin/accesses.h"

#include <elf.h>
#include <endian.h>
#include <string.h>

#include "record/plugin/channel.h"

/* The data of on_repeat has these above the translation. */
constexpr int INDEX_SHIFT = 32;
constexpr int PER_REPEAT_SHIFT = 48;

static thread_local uint64_t repeat_accesses __attribute__((tls_model("initial-exec")));

/* Those of x86, apart from REX and lock. */
static const uint8_t prefixes[] = { 0xf2, 0xf3, 0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67 };

/* What QEMU says of each kind of access, so that it is asked only once. */
static _Atomic uint64_t kinds[256];

static uint32_t
ask_kind(uint32_t info)
{
	return REC_ACCESS | (qemu_plugin_mem_is_store(info) ? REC_STORE : 0) |
		qemu_plugin_mem_size_shift(info) << REC_SIZE_SHIFT;
}

static ALWAYS_INLINE _Atomic uint64_t *
kind_of(uint32_t info)
{
	return &kinds[info * UINT32_C(0x9e3779b1) >> 24];
}

[[gnu::noinline]] static void
on_new_kind(uint32_t info, uint64_t address, uint32_t index)
{
	const uint32_t kind = ask_kind(info);

	*kind_of(info) = (uint64_t)~info << 32 | kind;
	channel_add(kind | index, address, true);
}

static void
on_access(unsigned, uint32_t info, uint64_t address, void *index)
{
	const uint64_t kind = atomic_load_explicit(kind_of(info), memory_order_relaxed);

	if (unlikely(kind >> 32 != (uint32_t)~info))
		on_new_kind(info, address, (uint32_t)(uintptr_t)index);
	else
		channel_add((uint32_t)kind | (uint32_t)(uintptr_t)index, address, true);
}

/* QEMU reports no accesses for these aarch64 instructions; for those of SVE, up to version 9.1. */
static void
note_omissions(const uint8_t *bytes)
{
	uint32_t word;

	memcpy(&word, bytes, sizeof(word));
	word = le32toh(word);
	if ((word & 0xffffffe0) == 0xd50b7420)
		shared->omissions |= REC_LACKS_ZVA;
	if ((word & 0x9e000000) == 0x84000000 && qemu_plugin_read_memory_vaddr == nullptr)
		shared->omissions |= REC_LACKS_SVE;
}

void
accesses_watch(struct qemu_plugin_insn *insn, size_t index)
{
	if (machine == EM_AARCH64)
		note_omissions(qemu_plugin_insn_haddr(insn));
	qemu_plugin_register_vcpu_mem_cb(
		insn, on_access, QEMU_NO_REGISTERS, QEMU_LOADS_AND_STORES, qemu_data(index));
}

/* QEMU 10 began to, and 9.2 is the last version that the plugin can tell from it. */
unsigned
accesses_per_hidden_repeat(struct qemu_plugin_insn *insn)
{
	if (machine != EM_X86_64 || qemu_plugin_read_memory_vaddr == nullptr)
		return 0;

	const uint8_t *const bytes = qemu_plugin_insn_haddr(insn);
	const size_t last = qemu_plugin_insn_size(insn) - 1;
	bool repeats = false;

	for (size_t i = 0; i < last; i++) {
		repeats |= (bytes[i] & 0xfe) == 0xf2;
		if ((bytes[i] & 0xf0) != 0x40 &&
			memchr(prefixes, bytes[i], sizeof(prefixes)) == nullptr)
			return 0;
	}
	if (repeats && bytes[last] >= 0xa4 && bytes[last] <= 0xa7) /* movs, cmps */
		return 2;
	return repeats && bytes[last] >= 0xaa && bytes[last] <= 0xaf; /* stos, lods, scas */
}

static void
on_first_repeat(unsigned, void *)
{
	repeat_accesses = 0;
}

static void
on_repeat(unsigned cpu, uint32_t info, uint64_t address, void *argument)
{
	const uint64_t data = (uintptr_t)argument;
	const uint64_t per_repeat = data >> PER_REPEAT_SHIFT;
	const uint64_t before = repeat_accesses++;

	if (before > 0 && before % per_repeat == 0)
		channel_add((uint32_t)data, 0, false);
	if (shared->wants_accesses)
		on_access(cpu, info, address,
			qemu_data(before < per_repeat ? (uint16_t)(data >> INDEX_SHIFT) : 0));
}

void
accesses_watch_repeats(struct qemu_plugin_insn *insn, size_t index, uint32_t translation)
{
	qemu_plugin_register_vcpu_insn_exec_cb(insn, on_first_repeat, QEMU_NO_REGISTERS, nullptr);
	qemu_plugin_register_vcpu_mem_cb(insn, on_repeat, QEMU_NO_REGISTERS, QEMU_LOADS_AND_STORES,
		qemu_data((uint64_t)accesses_per_hidden_repeat(insn) << PER_REPEAT_SHIFT |
			index << INDEX_SHIFT | translation));
}
