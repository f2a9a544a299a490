/* counters -w: readings become the measurements of the live view. */
#pragma once

#include "counters/sampler.h"

/* Unless the samples are counted, sources that give only one stay on show until the user quits. */
void watch(struct sampler *, bool changes_only, bool is_counted, struct report *);
