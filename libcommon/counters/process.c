#include "counters/process.h"

#include <fnmatch.h>

#include "base/number.h"

pid_t
pid_in_path(const char *path)
{
	struct text text = text_of(path);
	uint64_t number;

	if (text_starts(text, "/proc/"))
		return pid_of_text((struct text){ path + 6, strcspn(path + 6, "/") });
	if (fnmatch("*hsperfdata_*/*", path, 0) == 0)
		return pid_of_text(path_base(text));
	if (fnmatch("*Stats2-*", path, 0) == 0)
		return pid_of_text(text_after_last(text, '-'));
	if (fnmatch("*Metrics-*-*.pma", path, 0) != 0)
		return 0;
	text.length -= strlen(".pma");
	return parse_hex(text_after_last(text, '-'), &number) && number <= INT32_MAX ?
		(pid_t)number :
		0;
}

bool
is_local_jvm_path(const char *path)
{
	return fnmatch("/tmp/hsperfdata_*/*", path, FNM_PATHNAME) == 0;
}
