/* Makes a dense mesh of allocations under one root, and stops itself. */
#include <signal.h>
#include <stdlib.h>

enum { COUNT = 2000000, POINTERS = 8 };

static void *volatile root;

int
main(void)
{
	void ***const all = calloc(COUNT, sizeof(*all));

	/* The spare word is the one that malloc shares with the next chunk. */
	for (int i = 0; i < COUNT; i++)
		all[i] = calloc(POINTERS + 1, sizeof(*all[i]));
	for (int i = 0; i < COUNT; i++)
		for (int j = 0; j < POINTERS; j++)
			all[i][j] = all[random() % COUNT];
	root = all[0];
	free(all);
	return raise(SIGSTOP);
}
