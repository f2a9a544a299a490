/* Calls whose numbers follow from the text. It is compiled twice, once with SECOND defined. */
#include <stdio.h>

#define KEPT [[gnu::noipa]]

extern volatile long sink;
void second(void);

KEPT static void
helper(int rounds)
{
	for (int i = 0; i < rounds; i++)
		sink += i;
}

#ifdef SECOND
void
second(void)
{
	for (int i = 0; i < 3; i++)
		helper(1000);
}
#else
volatile long sink;

KEPT static long
fibonacci(int n)
{
	if (n < 2)
		return n;
	return fibonacci(n - 1) + fibonacci(n - 2);
}

KEPT static void
by_tail(void)
{
	sink++;
	helper(10);
}

KEPT static void
never(void)
{
	puts("never");
}

int
main(int argc, char **)
{
	for (int i = 0; i < 5; i++)
		by_tail();
	second();
	if (argc > 1)
		never();
	return fibonacci(15) != 610;
}
#endif
