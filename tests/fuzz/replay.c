/*
 * replay TARGET INPUT...: run each of a target's commands on each input, in the current directory,
 * and print its status, the input and the command. The tools come from PATH.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "fuzz.h"
#include "io/mapped_file.h"

constexpr int HANG_SECONDS = 60;

/* Returns the status as a shell gives it. */
static int
run(const struct fuzz_target *target, const char *command)
{
	const pid_t child = fork();
	int status;

	if (child == 0) {
		char *words[FUZZ_WORDS_LIMIT + 1];

		(void)fuzz_split(format_string("%s", command), words);
		(void)alarm(HANG_SECONDS);
		if (freopen(target->files[0], "r", stdin) != nullptr &&
			freopen("/dev/null", "w", stdout) != nullptr)
			execvp(words[0], words);
		err(127, "%s", command);
	}
	if (child < 0 || waitpid(child, &status, 0) != child)
		err(1, "%s", command);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int
main(int argc, char **argv)
{
	const struct fuzz_target *const target = fuzz_target(argv[1]);
	struct report report = {};
	struct mapped_file input;

	setlinebuf(stdout);
	for (int i = 2; i < argc; i++) {
		if (!mapped_file_open(&input, argv[i], &report))
			errx(1, "%s", report_last(&report).bytes);
		fuzz_write_files(target, mapped_file_text(&input));
		mapped_file_close(&input);
		for (const char *const *command = target->commands; *command != nullptr; command++)
			printf("%d\t%s\t%s\n", run(target, *command), argv[i], *command);
	}
	return 0;
}
