#include "qtrace/model/event.h"

const char *
qt_event_name(enum qt_event_kind kind)
{
	static const char *const names[] = {
		[QT_FORK] = "fork",
		[QT_CLONE] = "clone",
		[QT_SWITCH] = "switch",
		[QT_EXEC] = "exec",
		[QT_MMAP] = "mmap",
		[QT_MUNMAP] = "munmap",
		[QT_EXIT] = "exit",
		[QT_KTHREAD] = "kthread",
		[QT_NAME] = "name",
		[QT_SYMBOL_ADD] = "symbol-add",
		[QT_SYMBOL_REMOVE] = "symbol-remove",
	};

	return names[kind];
}

struct qt_event
qt_blank_event(enum qt_event_kind kind, uint64_t time)
{
	return (struct qt_event){
		.kind = kind,
		.time = time,
		.arg = NUMBER_NONE,
		.tgid = NUMBER_NONE,
		.start = NUMBER_NONE,
		.end = NUMBER_NONE,
		.file_offset = NUMBER_NONE,
	};
}
