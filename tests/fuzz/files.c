#include <err.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "fuzz.h"

static void
write_file(const char *path, struct text content)
{
	const int fd = open(path, O_WRONLY | O_CREAT, 0600);

	if (fd < 0 || write(fd, content.bytes, content.length) != (ssize_t)content.length ||
		ftruncate(fd, (off_t)content.length) != 0 || close(fd) != 0)
		err(1, "%s", path);
}

static int
remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
	(void)info;
	(void)kind;
	(void)place;
	return remove(path);
}

void
fuzz_write_files(const struct fuzz_target *target, struct text input)
{
	for (const char *const *file = target->files; *file != nullptr; file++) {
		const char *const divider = file[1] != nullptr ? text_find(input, FUZZ_DIVIDER) :
								 nullptr;
		const size_t length = divider != nullptr ? (size_t)(divider - input.bytes) :
							   input.length;

		if (length > 0 || file == target->files)
			write_file(*file, (struct text){ input.bytes, length });
		else
			(void)unlink(*file);
		input = text_after(input, length + (divider != nullptr ? strlen(FUZZ_DIVIDER) : 0));
	}
	(void)nftw(FUZZ_OUTPUT, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}

int
fuzz_split(char *command, char *words[FUZZ_WORDS_LIMIT + 1])
{
	int count = 0;

	while (count < FUZZ_WORDS_LIMIT && command != nullptr)
		words[count++] = strsep(&command, " ");
	words[count] = nullptr;
	return count;
}
