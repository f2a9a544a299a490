#include "events.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "base/memory.h"

/* A processor with two kinds of core has an event for each, such as cpu_atom/cycles/. */
static struct text
without_core(struct text event)
{
	return text_starts(event, "cpu_core/") || text_starts(event, "cpu_atom/") ?
		text_after(event, strlen("cpu_core/")) :
		event;
}

static bool
matches(struct text globs, struct text event)
{
	AUTO_FREE char *const name = format_string("%.*s", TEXT_FORMAT(event));

	for (struct text glob; text_split(&globs, ',', &glob);) {
		AUTO_FREE char *const pattern = format_string("%.*s", TEXT_FORMAT(glob));

		if (fnmatch(pattern, name, 0) == 0)
			return true;
	}
	return false;
}

bool
event_filter_keeps(struct event_filter *filter, struct text event)
{
	if (event.length == 0 || (filter->keeps_all && filter->globs == nullptr))
		return true;
	if (!text_equal(event, buffer_text(&filter->last))) {
		filter->last.length = 0;
		buffer_add(&filter->last, event);
		if (filter->first.length == 0)
			buffer_add(&filter->first, event);
		filter->is_last_kept = filter->globs != nullptr ?
			matches(text_of(filter->globs), event) :
			text_equal(without_core(event), without_core(buffer_text(&filter->first)));
	}
	if (!filter->is_last_kept && filter->left_out++ == 0)
		buffer_add(&filter->other, event);
	filter->has_kept |= filter->is_last_kept;
	return filter->is_last_kept;
}

void
event_filter_finish(struct event_filter *filter, struct report *report)
{
	if (filter->left_out > 0 && filter->globs == nullptr)
		report_add(report, STATUS_OK,
			"kept %.*s, and left out %" PRIu64
			" stack%s of other events, such as %.*s; see -e",
			TEXT_FORMAT(filter->first), filter->left_out, plural(filter->left_out),
			TEXT_FORMAT(filter->other));
	else if (filter->left_out > 0 && !filter->has_kept)
		report_add(report, STATUS_OK, "no event matches %s; the first is %.*s",
			filter->globs, TEXT_FORMAT(filter->first));
	buffer_free(&filter->first);
	buffer_free(&filter->last);
	buffer_free(&filter->other);
}
