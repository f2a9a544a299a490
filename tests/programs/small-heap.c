/* Stop with a heap of a few pages that has chunks in use, cached, in bins and mmapped. */
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>

enum { CHUNKS = 60, MMAPPED_FROM = 4096 };

static void **chunks[CHUNKS];
static void *volatile mmapped;

int
main(void)
{
	(void)mallopt(M_TOP_PAD, 0);
	(void)mallopt(M_MMAP_THRESHOLD, MMAPPED_FROM);
	for (int i = 0; i < CHUNKS; i++) {
		chunks[i] = malloc(i % 20 == 0 ? 1100 : 24 + i % 3 * 80);
		*chunks[i] = chunks[i / 2];
	}
	mmapped = malloc(2 * MMAPPED_FROM);
	for (int i = 0; i < CHUNKS; i += 2)
		free(chunks[i]);
	return raise(SIGSTOP);
}
