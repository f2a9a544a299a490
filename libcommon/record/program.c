#include "record/program.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/vec.h"

bool
rec_program_find(struct rec_program *program, struct report *report)
{
	AUTO_FREE char *const name = rec_search_path(program->words[0]);
	AUTO_FREE char *const path = name != nullptr ? realpath(name, nullptr) : nullptr;

	if (path == nullptr)
		report_add(report, STATUS_FAILED, "%s: %s", program->words[0], strerror(errno));
	return path != nullptr &&
		rec_launch_prepare(&program->launcher, path, name, program->words[0],
			&program->launch, report);
}

bool
rec_program_start(struct rec_program *program, int shared_fd, struct report *report)
{
	AUTO_BUFFER struct buffer command = {};
	VEC(const char *) words = {};

	rec_launch_command(&program->launcher, &program->launch, shared_fd, &command);
	for (size_t at = 0; at < command.length; at += strlen(command.bytes + at) + 1)
		vec_push(&words, command.bytes + at);
	for (size_t i = 1; i < program->word_count; i++)
		vec_push(&words, program->words[i]);
	vec_push(&words, nullptr);

	const int error = posix_spawn(
		&program->pid, command.bytes, nullptr, nullptr, (char **)words.at, environ);

	if (error != 0)
		report_add(report, STATUS_FAILED, "%s: %s", command.bytes, strerror(error));
	free((void *)words.at);
	return error == 0;
}

void
rec_program_free(struct rec_program *program)
{
	rec_launch_free(&program->launch);
	rec_launcher_free(&program->launcher);
}

bool
rec_program_check(struct rec_program *program, bool waits)
{
	while (!program->has_ended) {
		const pid_t got = waitpid(program->pid, &program->status, waits ? 0 : WNOHANG);

		if (got == 0)
			break;
		program->has_ended = got > 0 || errno != EINTR;
	}
	return program->has_ended;
}
