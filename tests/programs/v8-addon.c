/* An add-on for Node: a function that spins for a fifth of a second. */
#include <stddef.h>
#include <time.h>

int napi_create_function(void *env, const char *name, size_t length,
	void *(*callback)(void *, void *), void *data, void **result);

static void *
crunch(void *, void *)
{
	for (const clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 5;)
		for (volatile int i = 0; i < 1000000; i++) {
		}
	return nullptr;
}

void *
napi_register_module_v1(void *env, void *)
{
	void *function;

	napi_create_function(env, "crunch", 6, crunch, nullptr, &function);
	return function;
}
