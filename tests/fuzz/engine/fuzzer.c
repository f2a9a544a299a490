/* libFuzzer's entry points, for the target that FUZZ_TARGET names. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/table.h"
#include "engine.h"
#include "qtrace/records.h"

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const char *input, size_t size);
size_t LLVMFuzzerCustomMutator(char *input, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(char *input, size_t size, size_t room);

constexpr size_t RECORDS_LIMIT = 5000;

static const struct fuzz_target *target;
static size_t command_count;
static unsigned random_state;

int
LLVMFuzzerInitialize(const int *argc, char ***argv)
{
	(void)argc;
	(void)argv;
	target = fuzz_target(getenv("FUZZ_TARGET"));
	while (target->commands[command_count] != nullptr)
		command_count++;
	return 0;
}

static bool
has_few_starts(struct qt_block_times *starts)
{
	struct qt_block_batch batch;
	size_t count = 0;

	while (starts != nullptr && count < RECORDS_LIMIT &&
		qt_block_times_next(starts, &batch) == QT_RECORD)
		count += batch.count;
	qt_block_times_close(starts);
	return count < RECORDS_LIMIT;
}

static bool
has_few_timestamps(struct qt_timestamps *timestamps)
{
	struct qt_timestamp_batch batch;
	size_t count = 0;

	while (timestamps != nullptr && count < RECORDS_LIMIT &&
		qt_timestamps_next(timestamps, &batch) == QT_RECORD)
		count += batch.count;
	qt_timestamps_close(timestamps);
	return count < RECORDS_LIMIT;
}

/* A record may be repeated billions of times, and printing those would pass for a hang. */
static bool
is_short_trace(const char *path)
{
	struct report report = {};
	struct qt_trace *const trace = qt_open(path, &report);
	const bool is_short = trace != nullptr && has_few_starts(qt_block_times_open(trace)) &&
		has_few_timestamps(qt_timestamps_open(trace, QT_STREAM_INSN));

	qt_close(trace);
	report_free(&report);
	return is_short;
}

/* The input's hash picks one command, so that a file of the format is an input as it is. */
int
LLVMFuzzerTestOneInput(const char *input, size_t size)
{
	fuzz_write_files(target, (struct text){ input, size });
	if (freopen(target->files[0], "r", stdin) == nullptr)
		err(1, "%s", target->files[0]);
	if (!target->is_trace || is_short_trace(target->files[0]))
		fuzz_run_inside(target->commands[XXH3_64bits(input, size) % command_count]);
	return 0;
}

size_t
fuzz_below(size_t limit)
{
	return (size_t)rand_r(&random_state) % limit;
}

size_t
fuzz_mutate_bytes(char *input, size_t size, size_t room)
{
	return LLVMFuzzerMutate(input, size, room);
}

size_t
LLVMFuzzerCustomMutator(char *input, size_t size, size_t room, unsigned seed)
{
	static fuzz_mutator *const mutators[] = { [FUZZ_BYTES] = fuzz_mutate_bytes,
		[FUZZ_MEMORY] = fuzz_mutate_memory,
		[FUZZ_ARCHIVE] = fuzz_mutate_archive };

	random_state = seed;
	return mutators[fuzz_below(8) > 0 ? target->shape : FUZZ_BYTES](input, size, room);
}
