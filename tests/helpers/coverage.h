/* For "make coverage": a tool that stops by _exit would leave its counts unwritten. */
#pragma once

#include <gcov.h>
#include <unistd.h>

static inline int
after_writing_counts(int status)
{
	__gcov_dump();
	return status;
}

#define _exit(status) _exit(after_writing_counts(status))
