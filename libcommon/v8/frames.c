#include "v8/frames.h"

static struct v8_function *
innermost(const struct v8_frame *frame)
{
	return v8_frame_is_inlined(frame) ?
		frame->positions->inlinings[frame->position.inlining].function :
		frame->positions->function;
}

const struct v8_location *
v8_frame_function(struct v8_isolate *isolate, const struct v8_frame *frame)
{
	if (!v8_frame_is_inlined(frame))
		return frame->machine;

	struct v8_function *const function = innermost(frame);

	if (function == nullptr)
		return &v8_unknown_location;
	if (function->location == nullptr)
		function->location = v8_isolate_describe_in(isolate,
			&(struct v8_creation){ .type = text_of("JS"),
				.name = function->name,
				.marker = text_of("*"),
				.is_function = true },
			isolate->libraries.locations);
	return function->location;
}

struct v8_place
v8_frame_place(struct v8_isolate *isolate, const struct v8_frame *frame)
{
	const uint32_t offset = frame->position.offset;
	const struct v8_function *const function = offset != V8_NO_OFFSET ? innermost(frame) :
									    nullptr;

	if (function == nullptr || function->script == nullptr ||
		!v8_text_is_known(&function->script->text))
		return (struct v8_place){};

	const struct v8_text *const text = &function->script->text;
	const uint32_t line = v8_text_line_of(text, offset);
	struct v8_place place = v8_frame_function(isolate, frame)->in_script;

	if (place.file.bytes == nullptr)
		return place;
	/* A script can be told to count its lines from any number, so go by the function's. */
	place.line += (uint64_t)line - v8_text_line_of(text, function->start);
	place.column = offset - text->line_starts.at[line] + 1;
	v8_script_translate(v8_scripts_mapped(isolate->sources, place.file), &place);
	return place;
}
