#include "record/launch.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/memory.h"

static const char plugin_from_tools[] = "../lib/tracetab/qt-record.so";

/* QEMU's argument for the plugin, in which a comma is doubled. Returns false if there is none. */
static bool
add_plugin_option(struct buffer *option, int shared_fd, struct report *report)
{
	AUTO_FREE char *const own_path = realpath("/proc/self/exe", nullptr);
	const struct text own = text_of(own_path != nullptr ? own_path : "");
	AUTO_FREE char *const path = format_string(
		"%.*s%s", (int)(own.length - path_base(own).length), own.bytes, plugin_from_tools);
	const bool exists = access(path, R_OK) == 0;

	if (!exists)
		report_add(report, STATUS_FAILED,
			"%s: %s; it is built and installed with qt-record", path, strerror(errno));
	buffer_add(option, text_of("file="));
	for (const char *at = path; *at != '\0'; at++)
		buffer_fill(option, *at, *at == ',' ? 2 : 1);
	buffer_printf(option, ",fd=%d%c", shared_fd, '\0');
	return exists;
}

static int
spawn(struct rec_program *program, const char *plugin_option)
{
	const char *const start[] = { program->qemu, "-plugin", plugin_option, "-0",
		program->words[0], "-L", program->root };
	const size_t count = countof(start) - (program->root != nullptr ? 0 : 2);
	const char **const words = allocate(count + program->word_count + 1, sizeof(*words));

	memcpy(words, start, count * sizeof(*words));
	memcpy(words + count, program->words, program->word_count * sizeof(*words));
	words[count] = program->path;

	const int error = posix_spawnp(
		&program->pid, words[0], nullptr, nullptr, (char **)words, environ);

	free(words);
	return error;
}

bool
rec_launch(struct rec_program *program, int shared_fd, struct report *report)
{
	AUTO_BUFFER struct buffer option = {};
	const bool has_plugin = add_plugin_option(&option, shared_fd, report);
	const int error = has_plugin ? spawn(program, option.bytes) : 0;

	if (error != 0)
		report_add(report, STATUS_FAILED,
			"%s: %s; on Debian it is in the package qemu-user", program->qemu,
			strerror(error));
	return has_plugin && error == 0;
}

void
rec_launch_report_failure(const struct rec_program *program, struct report *report)
{
	report_add(report, STATUS_FAILED,
		"%s did not start %s; it must take plugins, as Debian's package qemu-user does and qemu-user-static does not",
		program->qemu, program->words[0]);
}
