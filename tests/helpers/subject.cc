/*
 * A process for the heap tools to look at. It allocates and frees at random in several threads,
 * prints what it holds as "addr size class reachable", and stops itself. Arguments: a seed, the
 * steps that each thread takes, and perhaps "wide", to fill more than one heap of an arena, or
 * "overflow" or "sbrk", to spoil the main heap.
 */
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

namespace zoo
{
struct Animal {
	virtual ~Animal() = default;
	void *friends[2] = {};
};
struct Named {
	virtual ~Named() = default;
	long letters[3] = {};
};
struct Pet : Animal, Named {
};
template <class T> struct Cage : Animal {
	T size = 1;
};
struct Stray : Animal {
};
} // namespace zoo

enum { THREADS = 5, SLOTS = 2000, WIDE = 800 };

zoo::Animal *keeper;
zoo::Named *by_its_middle;
zoo::Animal *herd;
void *large[4];
void *wide[WIDE];
void *slots[THREADS][SLOTS];
extern const char motto[] = "read-only text";
char scribble[] = "as it was linked";

static pthread_barrier_t done;
static unsigned first_seed;
static long steps;
static const char *variant;

/* The row is printed at once, so that no copy of a leaked pointer is kept. */
static void
tell(void *block, const char *type, int is_reachable)
{
	printf("0x%0*zx\t%zu\t%s\t%d\n", (int)(2 * sizeof(block)), (size_t)block,
		malloc_usable_size(block), type, is_reachable);
}

/* Stale bytes in a block could look like a vtable pointer, or keep a leak alive. */
static void *
cleared(void *block)
{
	return memset(block, 0, malloc_usable_size(block));
}

static void *
churn(void *argument)
{
	const size_t thread = (size_t)argument;
	unsigned seed = first_seed * THREADS + (unsigned)thread;

	for (long i = 0; i < steps; i++) {
		void **const slot = &slots[thread][rand_r(&seed) % SLOTS];
		const int choice = rand_r(&seed) % 16;
		const size_t size = 1 + (size_t)rand_r(&seed) % (choice < 12 ? 160 : 3000);

		free(*slot);
		*slot = choice % 3 == 0 ? nullptr :
					  cleared(choice == 1 ? memalign(64, size) : malloc(size));
	}
	for (int i = 0; thread == 1 && strcmp(variant, "wide") == 0 && i < WIDE; i++)
		wide[i] = calloc(1, 100000);
	pthread_barrier_wait(&done);
	while (thread != 0)
		pause();
	return nullptr;
}

/* keeper holds a Cage, which holds two Animals, which both hold a Pet. */
static void
make_classes()
{
	zoo::Animal *const cage = new zoo::Cage<double>;
	zoo::Pet *const shared = new zoo::Pet;
	zoo::Pet *const pet = new zoo::Pet;

	keeper = new zoo::Animal;
	keeper->friends[1] = cage;
	tell(keeper, "zoo::Animal", 1);
	tell(cage, "zoo::Cage<double>", 1);
	tell(shared, "zoo::Pet", 1);
	for (void *&inmate : cage->friends) {
		inmate = new zoo::Animal;
		static_cast<zoo::Animal *>(inmate)->friends[0] = shared;
		tell(inmate, "zoo::Animal", 1);
	}
	by_its_middle = pet;
	tell(pet, "zoo::Pet", 1);
	herd = new zoo::Animal[7];
	tell(reinterpret_cast<size_t *>(herd) - 1, "zoo::Animal[]", 1);
}

/* Two strays hold each other, and one of them the keeper's Cage. */
static void
make_leaks()
{
	zoo::Stray *const pair[] = { new zoo::Stray, new zoo::Stray };

	for (int i = 0; i < 2; i++) {
		pair[i]->friends[0] = pair[1 - i];
		tell(pair[i], "zoo::Stray", 0);
	}
	pair[1]->friends[1] = keeper->friends[1];
}

/* Data that looks like an mmapped chunk, as a JVM's often does. */
static void
make_lookalike()
{
	void *const pages = mmap(
		nullptr, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	static_cast<size_t *>(pages)[8192 / sizeof(size_t) + 1] = 0x40002;
}

static void
wipe_stack()
{
	char bytes[32 << 10];

	explicit_bzero(bytes, sizeof(bytes));
}

int
main(int, char **argv)
{
	static char buffer[BUFSIZ];
	pthread_t thread;

	setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	first_seed = (unsigned)atoi(argv[1]);
	steps = atol(argv[2]);
	variant = argv[3] != nullptr ? argv[3] : "";
	scribble[0] = 'A';
	/* With fewer arenas than threads, a thread's cache is not always the first chunk of one. */
	mallopt(M_ARENA_MAX, 3);
	mallopt(M_MMAP_THRESHOLD, 128 << 10);

	make_classes();
	make_leaks();
	make_lookalike();
	large[0] = malloc(1 << 20);
	large[1] = memalign(4096, 1 << 20);
	large[2] = realloc(memalign(256, 1 << 20), 3 << 20);
	large[3] = memalign(1 << 20, 300000);
	if (strcmp(variant, "sbrk") == 0 && sbrk(8192) == nullptr)
		return 1;

	pthread_barrier_init(&done, nullptr, THREADS);
	for (size_t i = 1; i < THREADS; i++)
		pthread_create(&thread, nullptr, churn, (void *)i);
	churn(nullptr);

	for (void *block : large)
		tell(block, "-", 1);
	for (void *block : wide)
		if (block != nullptr)
			tell(block, "-", 1);
	for (auto &of_thread : slots)
		for (void *block : of_thread)
			if (block != nullptr)
				tell(block, "-", 1);
	fflush(stdout);
	if (strcmp(variant, "overflow") == 0)
		memset((void *)keeper, 'x', malloc_usable_size(keeper) + sizeof(size_t));
	wipe_stack();
	raise(SIGSTOP);
	return 0;
}
