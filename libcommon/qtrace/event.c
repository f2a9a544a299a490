#include "qtrace/event.h"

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
