/* The half of profile.h that follows the stacks. */
#pragma once

#include "qtrace/cost/profile.h"

/* Returns false after reporting why not. */
[[nodiscard]] bool qt_call_graph_read(struct qt_profile *, struct qt_trace *, struct qt_locator *,
	bool has_call_sites, const struct selection *);
