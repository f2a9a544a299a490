/* Run a program under QEMU, and record it. */
#pragma once

#include "record/program.h"
#include "record/timeline.h"

/*
 * Returns once the program and its traced children have ended, with its status set; or false, after
 * reporting why, if it could not be started. Signals to stop are passed on to it meanwhile.
 */
[[nodiscard]] bool rec_record(
	struct rec_program *, const char *archive_path, struct rec_options, struct report *);
