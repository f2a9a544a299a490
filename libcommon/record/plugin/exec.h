/* QEMU leaves an exec to the kernel, which would run the new program outside it. */
#pragma once

#include <stdint.h>

/*
 * The program is about to call execveat with these. Start QEMU on the new program in its place,
 * and return only if that cannot be done. QEMU then makes the call itself.
 */
void exec_follow(int directory, uint64_t path, uint64_t arguments, uint64_t environment);
