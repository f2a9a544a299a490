/* For "make coverage": a tool that stops by _exit would leave its counts unwritten. */
#pragma once

#include <gcov.h>
#include <unistd.h>

#define _exit(status) \
	_exit(({ \
		const int exit_status = (status); \
		__gcov_dump(); \
		exit_status; \
	}))
