#include <sys/resource.h>
#include <sys/wait.h>

#include "cli/tool.h"
#include "record/record.h"
#include "tsv/write/stdout.h"

static const struct tool_option option_counts = { 'c', "count", nullptr,
	"keep only how often each block ran, not the order", 0 };
static const struct tool_option option_memory = { 'M', "memory", nullptr,
	"record loads and stores too, for qt-mem", 0 };
static const struct tool_option option_output = { 'o', "output", "FILE",
	"the archive to write (default trace.qtz)", 0 };
static const struct tool_option option_qemu = { LONG_ONLY, "qemu", "FILE",
	"the emulator to use (default qemu-ARCH in the PATH)", 0 };
static const struct tool_option option_sysroot = { 'r', "root", "DIR",
	"look here first for the program's loader, libraries and other files", 0 };

static const struct command command = {
	.name = "qt-record",
	.summary = "Record every block that a Linux command runs, under QEMU, for the qt- tools.",
	.operands = "PROGRAM [ARG...]",
	.least_operands = 1,
	.most_operands = SIZE_MAX,
	.takes_command = true,
	.example = "qt-record -o run.qtz sort /etc/passwd",
	.options = { &option_counts, &option_memory, &option_output, &option_qemu,
		&option_sysroot },
};

int
main(int argc, char **argv)
{
	struct tool *const tool = tool_start(&command, argc, argv);
	const char *const archive = tool_has(tool, &option_output) ?
		tool_option(tool, &option_output) :
		"trace.qtz";
	const struct rec_options options = { .has_accesses = tool_has(tool, &option_memory),
		.only_counts = tool_has(tool, &option_counts) };
	struct rec_program program = { .words = tool->operands,
		.word_count = tool->operand_count,
		.launcher.qemu = tool_option(tool, &option_qemu),
		.launcher.root = tool_option(tool, &option_sysroot) };

	if (options.has_accesses && options.only_counts)
		tool_fail(tool, "-M needs the order of the blocks, which -c does not keep");
	if (!rec_program_find(&program, &tool->report))
		tool_stop(tool);
	if (strcmp(archive, "-") == 0)
		tool_fail(tool,
			"-o -: standard output is the program's; give a file for the archive");
	if (!rec_record(&program, archive, options, &tool->report))
		tool_stop(tool);
	rec_program_free(&program);

	const int own_status = tool_finish(tool);

	if (own_status != STATUS_OK || WIFEXITED(program.status))
		return own_status != STATUS_OK ? own_status : WEXITSTATUS(program.status);
	/* End as the program did, but leave its core file as the only one. */
	(void)setrlimit(RLIMIT_CORE, &(struct rlimit){});
	die_of(WTERMSIG(program.status));
	return 128 + WTERMSIG(program.status);
}
