/* qt-record makes the memory that it shares with the plugin. */
#pragma once

#include "base/report.h"
#include "record/shared.h"

/* *fd is for the plugin, and must stay open. Returns NULL after reporting why not. */
struct rec_shared *rec_shared_open(bool wants_accesses, int *fd, struct report *);
void rec_shared_close(struct rec_shared *);

/* Let another thread have a channel whose thread has gone. */
void rec_channel_release(struct rec_channel *);
