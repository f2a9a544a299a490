/* Print each line undecorated, or else as it is. The argument "x86" sets is_x86. */
#include "sym/msvc/undecorate.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"

int
main(int argc, char **argv)
{
	const bool is_x86 = argc > 1 && strcmp(argv[1], "x86") == 0;
	AUTO_BUFFER struct buffer readable = {};
	char *line = nullptr;
	size_t capacity = 0;
	ssize_t got;

	while ((got = getline(&line, &capacity, stdin)) > 0) {
		const size_t length = (size_t)got - (line[got - 1] == '\n');
		/* With nothing after it, so that the sanitizers see any read past its end. */
		char *const copy = allocate(length > 0 ? length : 1, 1);
		const struct text name = { memcpy(copy, line, length), length };

		readable.length = 0;
		if (!msvc_undecorate(name, is_x86, &readable))
			buffer_add(&readable, name);
		buffer_add_byte(&readable, '\n');
		(void)fwrite(readable.bytes, 1, readable.length, stdout);
		free(copy);
	}
	free(line);
	return fflush(stdout) != 0;
}
