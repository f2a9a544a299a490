/* Copy lines without their first "0x". sed takes a minute over the 4 GB of the largest test. */
#include <stdio.h>
#include <string.h>

int
main(void)
{
	char line[256];

	while (fgets_unlocked(line, sizeof(line), stdin) != nullptr) {
		char *const prefix = strstr(line, "0x");

		if (prefix != nullptr)
			memmove(prefix, prefix + 2, strlen(prefix + 2) + 1);
		(void)fputs_unlocked(line, stdout);
	}
	return fclose(stdout) != 0;
}
