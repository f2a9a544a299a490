#include "record/diagnosis.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"

constexpr char EVEX_PREFIX = 0x62;

/* ud2 and udf, with which a program stops itself on any processor. */
static bool
is_meant(const struct qt_isa *isa, struct text bytes)
{
	const uint8_t *const byte = (const uint8_t *)bytes.bytes;

	if (isa == &qt_isa_x86_64)
		return text_starts(bytes, "\x0f\x0b");
	if (isa == &qt_isa_thumb)
		return bytes.length >= 2 && byte[1] == 0xde;
	return bytes.length == 4 &&
		(isa == &qt_isa_arm ? byte[3] == 0xe7 && byte[2] >= 0xf0 :
				      byte[3] == 0 && byte[2] == 0);
}

void
rec_explain_illegal(const struct rec_numbering *numbering, struct rec_names *names,
	const void *owner, uint32_t block, struct report *report)
{
	const struct qt_code *const code = &numbering->by_number.at[block].code;
	const struct qt_word word = rec_numbering_word(numbering, block, code->insns - 1);

	if (is_meant(code->isa, word.bytes))
		return;

	AUTO_FREE char *const place = rec_names_describe(names, owner, word.address);
	const bool is_x86 = code->isa == &qt_isa_x86_64;

	report_add(report, STATUS_OK, "%s, at 0x%" PRIx64 ", has %s; %s", place, word.address,
		is_x86 && word.bytes.bytes[0] == EVEX_PREFIX ?
			"an AVX-512 instruction, and QEMU has none" :
			"an instruction that this QEMU lacks",
		is_x86 ? "build it with -march=x86-64-v3" :
			 "build it with an older -march, or give a newer QEMU with --qemu");
}

void
rec_explain_omissions(struct rec_timeline *timeline, uint32_t omissions, struct report *report)
{
	static const struct {
		enum rec_omission omission;
		const char *what;
	} texts[] = {
		{ REC_LACKS_SIGNALS, "signals, which this QEMU does not show" },
		{ REC_LACKS_CUTS,
			"where in its block a fault came, which this QEMU does not show; such a block counts whole" },
		{ REC_LACKS_ZVA,
			"the stores of dc zva, with which memset clears memory; QEMU does not report them" },
		{ REC_LACKS_SVE,
			"the loads and stores of SVE, which this QEMU does not report; set QEMU_CPU=max,sve=off" },
	};

	for (size_t i = 0; i < countof(texts); i++)
		if (omissions & texts[i].omission)
			rec_timeline_omit(timeline, false, text_of(texts[i].what), report);
}
