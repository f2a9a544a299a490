#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/arguments.h"
#include "qtrace/qtz/pack/packing.h"
#include "tsv/write/stdout.h"

static const struct tool_option option_extract = { 'x', "extract", "DIR",
	"restore the streams of an archive in a new directory", 0 };

static const struct command command = {
	.name = "qt-pack",
	.summary = "Pack an emulator trace into one small file that the qt- tools read directly.",
	.operands = "TRACE",
	.most_operands = 1,
	.example = "qt-pack trace >packed.qtz",
	.options = { &option_extract },
};

constexpr int PROGRESS_MICROSECONDS = 100000;

#define CLEAR_LINE "\r\033[K"

static bool shows_progress;
static const char *work_on_streams;

/* A qt_progress. */
static void
show_progress(const char *stream_name, uint64_t done)
{
	static uint64_t next_time;

	if (!shows_progress || clock_microseconds(CLOCK_MONOTONIC) < next_time)
		return;
	next_time = clock_microseconds(CLOCK_MONOTONIC) + PROGRESS_MICROSECONDS;
	if (stream_name == nullptr)
		(void)fprintf(stderr, CLEAR_LINE "packing: %" PRIu64 " M blocks", done / 1000000);
	else
		(void)fprintf(stderr, CLEAR_LINE "%s qtrace.%s: %" PRIu64 " MB", work_on_streams,
			stream_name, done / 1000000);
}

/* A qtz_sink. */
static void
print_bytes(void *context, struct text bytes)
{
	(void)context;
	stdout_write(bytes);
}

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	const char *const path = argument_input(tool);
	const char *const directory = tool_option(tool, &option_extract);

	if (directory == nullptr && isatty(STDOUT_FILENO))
		tool_fail(tool, "will not write an archive to a terminal; add >NAME.qtz");
	shows_progress = isatty(STDERR_FILENO);
	work_on_streams = directory != nullptr ? "restoring" : "verifying";
	if (directory != nullptr)
		qt_unpack(path, directory, show_progress, &tool->report);
	else
		qt_pack(path, print_bytes, nullptr, show_progress, &tool->report);
	if (shows_progress)
		(void)fputs(CLEAR_LINE, stderr);
	return tool_finish(tool);
}
