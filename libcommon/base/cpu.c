#include "base/cpu.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

static enum cpu_level
hardware_level(void)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512bw") &&
		__builtin_cpu_supports("avx512vl"))
		return CPU_AVX512;
	if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
		return CPU_AVX2;
#endif
	return CPU_PORTABLE;
}

enum cpu_level
cpu_level(void)
{
	static const char *const names[] = { [CPU_PORTABLE] = "portable", [CPU_AVX2] = "avx2" };
	const char *const limit = getenv("TRACETAB_CPU");
	const enum cpu_level best = hardware_level();

	for (enum cpu_level level = CPU_PORTABLE; limit != nullptr && level < best; level++)
		if (strcmp(limit, names[level]) == 0)
			return level;
	return best;
}

int
cpu_count(void)
{
	cpu_set_t allowed;

	return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}
