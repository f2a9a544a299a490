/* Pack a trace with a chunk for every batch of blocks, so that a small one has many chunks. */
#include <elf.h>
#include <stdio.h>

#include "qtrace/qtz/pack/transfer.h"

static struct qtz_writer *writer;

static void
print_bytes(void *file, struct text bytes)
{
	(void)fwrite(bytes.bytes, 1, bytes.length, file);
}

static void
end_chunk(const char *stream_name, uint64_t done)
{
	(void)stream_name;
	(void)done;
	qtz_writer_flush(writer);
}

int
main(int argc, char **argv)
{
	struct qtz_subject subject = { EM_ARM, QTZ_EMULATOR, 0 };
	struct report report = {};
	struct qt_trace *const trace = argc == 2 ? qt_open(argv[1], &report) : nullptr;

	if (trace == nullptr)
		return 2;
	subject.streams = qt_transferable_streams(trace);
	writer = qtz_writer_open(&subject, print_bytes, stdout);

	const bool is_packed = qt_transfer(trace, subject.streams, writer, end_chunk);

	qtz_writer_finish(writer);
	qtz_writer_close(writer);
	qt_close(trace);
	report_free(&report);
	return is_packed ? 0 : 2;
}
