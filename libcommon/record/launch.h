/* Start QEMU on a program, with the plugin. */
#pragma once

#include "record/program.h"

/* This sets the program's pid. Returns false after reporting why not. */
[[nodiscard]] bool rec_launch(struct rec_program *, int shared_fd, struct report *);

/* Report that QEMU ended before it ran any of the program. */
void rec_launch_report_failure(const struct rec_program *, struct report *);
