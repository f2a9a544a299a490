#include "profile/lookup.h"

#include "tsv/escape.h"

constexpr size_t SUGGESTIONS_LIMIT = 4;

struct matches {
	size_t count;
	uint32_t frame;
	struct buffer quoted; /* the first few names */
};

static bool
extends(struct text name, struct text wanted)
{
	if (name.length < wanted.length || memcmp(name.bytes, wanted.bytes, wanted.length) != 0)
		return false;
	name = text_after(name, wanted.length);
	return text_starts(name, " ") || text_starts(name, "(") || text_starts(name, "_[");
}

static bool
holds(struct text name, struct text wanted)
{
	return memmem(name.bytes, name.length, wanted.bytes, wanted.length) != nullptr;
}

static bool
find(const struct profile *profile, struct text wanted, bool (*fits)(struct text, struct text),
	struct matches *matches)
{
	for (uint32_t frame = 0; frame < profile->frame_count; frame++) {
		const struct text name = profile_name(profile, frame);

		if (!fits(name, wanted))
			continue;
		matches->frame = frame;
		if (matches->count++ < SUGGESTIONS_LIMIT)
			buffer_printf(&matches->quoted, "%s\"%.*s\"",
				matches->count > 1 ? ", " : "", TEXT_FORMAT(name));
	}
	if (matches->count > SUGGESTIONS_LIMIT)
		buffer_printf(
			&matches->quoted, " and %zu more", matches->count - SUGGESTIONS_LIMIT);
	return matches->count > 0;
}

bool
lookup_frame(
	const struct profile *profile, const char *name, uint32_t *frame, struct report *report)
{
	const struct text typed = text_of(name);
	AUTO_BUFFER struct buffer unescaped = {};
	struct matches matches = {};

	unescape_field(&unescaped, typed);

	const bool is_found =
		(find(profile, typed, text_equal, &matches) ||
			find(profile, buffer_text(&unescaped), text_equal, &matches) ||
			find(profile, typed, extends, &matches)) &&
		matches.count == 1;

	if (matches.count > 1)
		report_add(report, STATUS_FAILED, "--frame %s: choose from %.*s", name,
			TEXT_FORMAT(matches.quoted));
	else if (!is_found && find(profile, typed, holds, &matches))
		report_add(report, STATUS_FAILED, "--frame %s: no such frame, but there is %.*s",
			name, TEXT_FORMAT(matches.quoted));
	else if (!is_found)
		report_add(report, STATUS_FAILED, "--frame %s: no such frame", name);
	*frame = matches.frame;
	buffer_free(&matches.quoted);
	return is_found;
}
