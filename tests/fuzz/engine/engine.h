/* What only the program that libFuzzer drives has. */
#pragma once

#include "../fuzz.h"

/* Run a command line in this process, with its output and messages dropped. */
void fuzz_run_inside(const char *command);

/* Random numbers for the mutators, which follow from libFuzzer's seed. */
size_t fuzz_below(size_t limit);

fuzz_mutator fuzz_mutate_bytes, fuzz_mutate_memory, fuzz_mutate_archive;
