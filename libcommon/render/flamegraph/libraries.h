/* Give the heaviest libraries colours of their own, in place of those of native code. */
#pragma once

#include "render/flamegraph/code_kinds.h"

void libraries_colour(struct code_kinds *, const struct profile *);
