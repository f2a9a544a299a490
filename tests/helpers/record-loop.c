/*
 * Write the archive that a recorder would for this x86-64 program, whose loop runs three times:
 *
 *	7f0000001000	mov ecx, 3
 *	7f0000001005	push rax;  dec ecx;  jne 7f0000001005
 *	7f000000100a	syscall
 */
#include <elf.h>
#include <stdio.h>

#include "qtrace/qtz/writer.h"

constexpr uint64_t BASE = 0x7f0000001000;
constexpr uint64_t STACK = 0x7ffffffff000;

static void
print_bytes(void *file, struct text bytes)
{
	(void)fwrite(bytes.bytes, 1, bytes.length, file);
}

static void
write_code(struct qtz_writer *writer, uint64_t address, struct text bytes, const char *lengths)
{
	const struct qt_code code = { address, (uint32_t)strlen(lengths), .isa = &qt_isa_x86_64 };

	qtz_write_code(writer, &(struct qtz_block){ code, bytes, (const uint8_t *)lengths });
}

static void
write_events(struct qtz_writer *writer)
{
	const struct text path = TEXT_LITERAL("/bin/loop");
	struct qt_event event = qt_blank_event(QT_SWITCH, 1);

	event.arg = 70000;
	qtz_write_event(writer, &event);

	event = qt_blank_event(QT_MMAP, 1);
	event.start = BASE;
	event.end = BASE + 0x1000;
	event.file_offset = 0x1000;
	event.texts = &path;
	event.text_count = 1;
	event.build_id = text_of("\x12\x34");
	qtz_write_event(writer, &event);
}

int
main(void)
{
	static const struct qtz_subject subject = { EM_X86_64, QTZ_PROGRAM,
		1 << QT_STREAM_STATIC | 1 << QT_STREAM_BB | 1 << QT_STREAM_INSN |
			1 << QT_STREAM_EXC | 1 << QT_STREAM_PID | 1 << QT_STREAM_LOAD |
			1 << QT_STREAM_STORE };
	static const uint64_t times[] = { 1, 5, 8, 11, 12 };
	static const uint32_t blocks[] = { 1, 2, 2, 3, 0 };
	static const uint64_t store_times[] = { 3, 6, 9 };
	static const uint64_t stored_at[] = { STACK - 8, STACK - 16, STACK - 24 };
	struct qtz_writer *const writer = qtz_writer_open(&subject, print_bytes, stdout);

	write_code(writer, 0, text_of(""), "");
	write_code(writer, BASE, (struct text)TEXT_LITERAL("\xb9\3\0\0\0\x50\xff\xc9\x75\xfb"),
		"\5\1\2\2");
	write_code(writer, BASE + 5, text_of("\x50\xff\xc9\x75\xfb"), "\1\2\2");
	write_code(writer, BASE + 10, text_of("\x0f\x05"), "\2");
	write_events(writer);
	qtz_write_timestamps(writer, QT_STREAM_STORE,
		&(struct qt_timestamp_batch){ 3, store_times, stored_at, nullptr });
	qtz_write_blocks(writer, &(struct qt_block_batch){ 4, 1, times, blocks }, nullptr);
	qtz_writer_finish(writer);
	qtz_writer_close(writer);
	return 0;
}
