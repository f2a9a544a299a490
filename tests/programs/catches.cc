// Exceptions that pass functions with and without cleanups, again and again.
#define FUNCTION __attribute__((noipa))

static volatile int calls;

struct counter {
	~counter()
	{
		calls = calls + 1;
	}
};

FUNCTION static void
with_cleanup(int depth)
{
	const counter counted;

	if (depth == 0)
		throw depth;
	if (depth > 0)
		with_cleanup(depth - 1);
}

FUNCTION static void
without_cleanup(int depth)
{
	with_cleanup(depth);
	calls = calls + 1;
}

int
main()
{
	for (int depth = 0; depth < 4; depth++) {
		try {
			without_cleanup(depth);
		} catch (int) {
			calls = calls + 1;
		}
	}
}
