/* Give all the records of a directory to an archive's writer, in the order that it wants them. */
#pragma once

#include "qtrace/qtz/pack/packing.h"

/* The streams that a trace has and that can be decoded, as a set for struct qtz_subject. */
uint32_t qt_transferable_streams(struct qt_trace *);

/*
 * Give those streams. Their damage goes into the archive as faults, and
 * into the trace's report as usual. Returns false after reporting that one cannot be opened.
 */
[[nodiscard]] bool qt_transfer(
	struct qt_trace *, uint32_t streams, struct qtz_writer *, qt_progress *);
