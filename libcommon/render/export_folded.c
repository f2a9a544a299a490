#include "profile/outline.h"
#include "render/export.h"
#include "tsv/escape.h"

static void
add_name(struct buffer *line, const struct profile *profile, uint32_t frame)
{
	const size_t start = line->length;

	escape_for_terminal(
		line, frame != FRAME_UNKNOWN ? profile_name(profile, frame) : text_of("[unknown]"));
	for (size_t i = start; i < line->length; i++)
		if (line->bytes[i] == ';')
			line->bytes[i] = ':';
}

void
export_folded(const struct profile *profile, struct sink *sink)
{
	struct outline outline = { .profile = profile, .order = OUTLINE_BY_NAME };
	AUTO_BUFFER struct buffer line = {};
	VEC(size_t) ends = {}; /* of the line, through each of its frames */

	vec_push(&ends, 0);
	while (outline_next(&outline)) {
		const uint64_t weight = call_self(&profile->tree, outline.call);

		ends.count = outline.depth;
		line.length = ends.at[outline.depth - 1];
		if (outline.depth > 1)
			buffer_add_byte(&line, ';');
		add_name(&line, profile, outline_frame(&outline, outline.depth));
		vec_push(&ends, line.length);
		if (weight == 0)
			continue;
		buffer_add(&sink->buffer, buffer_text(&line));
		buffer_add_byte(&sink->buffer, ' ');
		profile_print_weight(profile, weight, &sink->buffer);
		buffer_add_byte(&sink->buffer, '\n');
		sink_poll(sink);
	}
	free(ends.at);
}
