/* What qt-record's tests run. The first argument names the job. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile unsigned sink;

static __attribute__((noinline)) unsigned
fibonacci(unsigned n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static __attribute__((noinline)) int
by_value(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

static __attribute__((noinline)) void
spin(unsigned rounds)
{
	while (rounds-- > 0)
		sink = rounds;
}

static int
compute(void)
{
	static int values[3000];

	for (int i = 0; i < 3000; i++)
		values[i] = i * 7919 % 3001;
	qsort(values, 3000, sizeof(int), by_value);
	return printf("%u %d\n", fibonacci(20), values[5]) < 0;
}

static void *
run_thread(void *name)
{
	(void)prctl(PR_SET_NAME, name);
	spin(700000);
	return NULL;
}

/* Each of three threads and a child spins as long as the parent, which is more than a ring holds.
 */
static int
spread(void)
{
	static char names[][2] = { "a", "b", "c" };
	pthread_t threads[3];
	const pid_t child = fork();

	for (int i = 0; child != 0 && i < 3; i++)
		(void)pthread_create(&threads[i], NULL, run_thread, names[i]);
	spin(700000);
	for (int i = 0; child != 0 && i < 3; i++)
		(void)pthread_join(threads[i], NULL);
	return child == 0 ? 5 : wait(NULL) < 0;
}

static void *
idle(void *unused)
{
	for (;;)
		(void)pause();
	return unused;
}

static void *
replace_program(void *words)
{
	spin(1000);
	(void)execv(*(char **)words, words);
	abort();
}

/* Start idle threads, and then either exec from one more, or exit. */
static int
crowd(long count, char **words)
{
	pthread_attr_t small;
	pthread_t thread;

	(void)pthread_attr_init(&small);
	(void)pthread_attr_setstacksize(&small, 1 << 18);
	while (count-- > 0)
		(void)pthread_create(&thread, &small, idle, NULL);
	if (*words != NULL && pthread_create(&thread, NULL, replace_program, words) == 0)
		(void)idle(NULL);
	return 6;
}

/* One library after another, which the loader puts at the same address. */
static int
load(char **paths)
{
	for (; *paths != NULL; paths++) {
		void *const library = dlopen(*paths, RTLD_NOW);

		if (library == NULL)
			return 1;
		((void (*)(void))dlsym(library, "entry"))();
		(void)dlclose(library);
	}
	return 0;
}

int
main(int argc, char **argv)
{
	const char *const job = argc > 1 ? argv[1] : "compute";

	if (strcmp(job, "spread") == 0)
		return spread();
	if (strcmp(job, "crowd") == 0)
		return crowd(strtol(argv[2], NULL, 10), argv + 3);
	if (strcmp(job, "load") == 0)
		return load(argv + 2);
	if (strcmp(job, "raise") == 0) {
		spin(1000);
		return raise((int)strtol(argv[2], NULL, 10));
	}
	return compute();
}
