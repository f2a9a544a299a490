/* What the processor offers. Vector routines have a portable twin, chosen at run time. */
#pragma once

enum cpu_level { CPU_PORTABLE, CPU_AVX2, CPU_AVX512 };

#ifdef __x86_64__
#include <immintrin.h>
#define TARGET_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define TARGET_AVX512 \
	__attribute__((target("avx512f,avx512bw,avx512vl,avx512vbmi2,bmi,bmi2,popcnt")))
#endif

/* The best level that the processor has and the variable TRACETAB_CPU allows. */
enum cpu_level cpu_level(void);

/* How many processors this process may run on. */
int cpu_count(void);
