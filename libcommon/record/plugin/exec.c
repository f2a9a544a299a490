#include "record/plugin/exec.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "record/plugin/channel.h"
#include "record/plugin/memory.h"

/* The kernel takes no more pointers than this. */
constexpr size_t WORDS_LIMIT = 1 << 20;

/* Strings for execve. Those of the program are not read here, since they may be bad pointers. */
struct words {
	const char **at;
	size_t count;
};

static void
add_word(struct words *words, const char *word)
{
	if (words->count < WORDS_LIMIT - 1)
		words->at[words->count++] = word;
}

static void
add_guest_words(struct words *words, uint64_t array, size_t first)
{
	uint64_t word;

	for (size_t i = first; (word = memory_read_pointer(array, i)) != 0; i++)
		add_word(words, memory_host_address(word));
}

/* A variable that is meant for the program's loader must not reach QEMU's, so -E passes it on. */
static void
add_environment(struct words *variables, struct words *command, uint64_t array)
{
	uint64_t word;

	for (size_t i = 0; (word = memory_read_pointer(array, i)) != 0; i++) {
		const char *const variable = memory_host_address(word);
		char start[sizeof("LD_")];

		memory_read_string(word, start, sizeof(start));

		const bool is_loaders = strcmp(start, "LD_") == 0 &&
			strchr(variable, '=') != nullptr && strchr(variable, ',') == nullptr;

		if (is_loaders)
			add_word(command, "-E");
		add_word(is_loaders ? command : variables, variable);
	}
}

/* Write the text of REC_FIND. Returns its length. */
static size_t
describe(int directory, uint64_t path, uint64_t arguments, char *text)
{
	char given[PATH_MAX];
	char name[2 * PATH_MAX];
	uint64_t word;

	memory_read_string(path, given, sizeof(given));
	if (directory == AT_FDCWD || given[0] == '/')
		(void)snprintf(name, sizeof(name), "%s", given);
	else
		(void)snprintf(name, sizeof(name), "/dev/fd/%d%s%s", directory,
			given[0] != '\0' ? "/" : "", given);
	if (faccessat(AT_FDCWD, name, X_OK, AT_EACCESS) != 0 || realpath(name, text) == nullptr)
		text[0] = '\0';

	char *end = stpcpy(text + strlen(text) + 1, name) + 1;

	for (size_t i = 0; end < text + REC_REQUEST_TEXT - 1 &&
		(word = memory_read_pointer(arguments, i)) != 0;
		i++, end += strlen(end) + 1)
		memory_read_string(word, end, (size_t)(text + REC_REQUEST_TEXT - end));
	return (size_t)(end - text);
}

/* The new QEMU needs the shared memory, and room for it. Returns -1 if it cannot have both. */
static int
open_shared(void)
{
	struct rlimit space;

	if (getrlimit(RLIMIT_AS, &space) != 0 || space.rlim_cur < 2 * sizeof(*shared))
		return -1;
	return open(shared->path, O_RDWR); /* NOLINT(android-cloexec-open) */
}

/* The reply has the command up to the program's own arguments. */
static void
start_qemu(const char *reply, size_t length, uint64_t arguments, uint64_t environment)
{
	struct words command = { (const char **)calloc(WORDS_LIMIT, sizeof(char *)), 0 };
	struct words variables = { (const char **)calloc(WORDS_LIMIT, sizeof(char *)), 0 };

	if (command.at != nullptr && variables.at != nullptr) {
		add_word(&command, reply);
		add_environment(&variables, &command, environment);
		for (const char *word = reply; (word += strlen(word) + 1) < reply + length;)
			add_word(&command, word);
		if (memory_read_pointer(arguments, 0) != 0)
			add_guest_words(&command, arguments, 1);
		channel.shared->intent = REC_FOLLOWED_EXEC;
		(void)execve(reply, (char **)command.at, (char **)variables.at);
	}
	free((void *)command.at);
	free((void *)variables.at);
}

void
exec_follow(int directory, uint64_t path, uint64_t arguments, uint64_t environment)
{
	char *const text = channel_text();
	const size_t length = describe(directory, path, arguments, text);
	const int fd = text[0] != '\0' ? open_shared() : -1;
	uint64_t numbers[3] = { length, (uint64_t)fd };

	if (channel_request(REC_FIND, numbers) && numbers[0] > 0)
		start_qemu(text, (size_t)numbers[0], arguments, environment);
	if (fd >= 0)
		(void)close(fd);
	channel.shared->intent = REC_EXEC;
}
