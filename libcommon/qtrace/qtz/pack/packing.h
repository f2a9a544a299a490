/* Turn the emulator's directory into an archive, and back into the same bytes. */
#pragma once

#include "qtrace/qtz/writer.h"

/* Told often how far the work is: so many blocks packed, or else bytes of a stream restored. */
typedef void qt_progress(const char *stream_name, uint64_t done);

/*
 * Pass an archive to the sink, having read it back and compared it with the directory; one that
 * fails that gets no index. A stream that is damaged is packed as it is, with a warning.
 */
void qt_pack(const char *path, qtz_sink *, void *context, qt_progress *, struct report *);

/* Restore the streams in a directory, which must be new or empty. */
void qt_unpack(const char *path, const char *directory, qt_progress *, struct report *);
