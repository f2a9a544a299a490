#include "render/trace_json.h"

#include <stdlib.h>

#include "base/arena.h"
#include "base/digits.h"
#include "base/memory.h"
#include "base/table.h"
#include "base/vec.h"
#include "render/json.h"

/* Sources of counters are shown as processes, with numbers that Linux gives to none. */
constexpr int FIRST_SOURCE_PID = 5000000;

struct open_call {
	uint64_t depth; /* as the rows gave it */
	uint64_t time;
	struct text name; /* in JSON */
};

/* Where events go: a thread, or a source of counters. */
struct track {
	char ids[SLACK]; /* as JSON members */
	size_t ids_length;
	uint64_t time;
	VEC(struct open_call) calls;
	size_t started; /* of these have lasted long enough, so their starts are written */
};

struct timeline {
	struct sink *sink;
	size_t levels;
	uint64_t least_duration;
	bool has_events;
	uint64_t last_time;
	uint64_t hidden_calls;

	struct table threads, sources; /* of tracks */
	struct table strings;          /* from a field to its text in JSON */
	struct table last_texts;       /* from a counter to the hash of its value */
	struct arena arena;
	struct buffer scratch;
};

struct timeline *
timeline_open(struct sink *sink, size_t levels, uint64_t least_duration)
{
	struct timeline *const timeline = allocate(1, sizeof(*timeline));

	timeline->sink = sink;
	timeline->levels = levels;
	timeline->least_duration = least_duration;
	table_init(&timeline->threads, sizeof(struct track));
	table_init(&timeline->sources, sizeof(struct track));
	table_init(&timeline->strings, sizeof(struct text));
	table_init(&timeline->last_texts, sizeof(uint64_t));
	return timeline;
}

static ALWAYS_INLINE struct text
string_of(struct timeline *timeline, struct text field)
{
	struct text *const string = table_get(&timeline->strings, field);

	if (unlikely(string->bytes == nullptr)) {
		timeline->scratch.length = 0;
		json_add_field(&timeline->scratch, field);
		*string = arena_copy(&timeline->arena, buffer_text(&timeline->scratch));
	}
	return *string;
}

/* Add some JSON, and then a field as a string. */
static ALWAYS_INLINE void
add_string(struct timeline *timeline, const char *before, struct text field)
{
	buffer_add(&timeline->sink->buffer, text_of(before));
	buffer_add(&timeline->sink->buffer, string_of(timeline, field));
}

/*
 * Perfetto opens an array that lacks its end, so with the commas at the start of the lines, any
 * whole lines are a trace.
 */
static void
start_event(struct timeline *timeline, char phase, const struct track *track, uint64_t time)
{
	struct buffer *const json = &timeline->sink->buffer;
	char *to = buffer_reserve(json, 2 * sizeof(track->ids));

	*to++ = timeline->has_events ? ',' : '[';
	to = stpcpy(to, "{\"ph\":\"");
	*to++ = phase;
	to = put_decimal(stpcpy(to, "\",\"ts\":"), time);
	buffer_commit(json, copy_short(to, track->ids, track->ids_length, sizeof(track->ids)));
	timeline->has_events = true;
}

static ALWAYS_INLINE void
end_event(struct timeline *timeline, const char *members)
{
	buffer_add(&timeline->sink->buffer, text_of(members));
	buffer_add(&timeline->sink->buffer, text_of("}\n"));
	sink_poll(timeline->sink);
}

static void
add_name(struct timeline *timeline, const struct track *track, const char *what, struct text name)
{
	start_event(timeline, 'M', track, 0);
	add_string(timeline, ",\"name\":", text_of(what));
	add_string(timeline, ",\"args\":{\"name\":", name);
	end_event(timeline, "}");
}

static void
set_ids(struct track *track, uint64_t process, uint64_t thread)
{
	char *to = put_decimal(stpcpy(track->ids, ",\"pid\":"), process);

	to = put_decimal(stpcpy(to, ",\"tid\":"), thread);
	track->ids_length = (size_t)(to - track->ids);
}

static struct track *
thread_track(struct timeline *timeline, struct timeline_thread thread)
{
	struct track *const track = table_get(&timeline->threads, table_number_key(&thread.pid));

	if (unlikely(track->ids_length == 0))
		set_ids(track, thread.tgid != NUMBER_UNKNOWN ? thread.tgid : thread.pid,
			thread.pid);
	return track;
}

void
timeline_name_thread(struct timeline *timeline, struct timeline_thread thread, struct text name)
{
	const struct track *const track = thread_track(timeline, thread);

	add_name(timeline, track, "thread_name", name);
	if (thread.tgid == thread.pid || thread.tgid == NUMBER_UNKNOWN)
		add_name(timeline, track, "process_name", name);
}

/* A caller has lasted at least as long as its callee, so the started calls are the outer ones. */
static ALWAYS_INLINE void
start_lasting_calls(struct timeline *timeline, struct track *track, uint64_t now)
{
	while (track->started < track->calls.count &&
		now - track->calls.at[track->started].time >= timeline->least_duration) {
		const struct open_call *const call = &track->calls.at[track->started];

		if (track->started++ >= timeline->levels) {
			timeline->hidden_calls++;
			continue;
		}
		start_event(timeline, 'B', track, call->time);
		buffer_add(&timeline->sink->buffer, text_of(",\"name\":"));
		buffer_add(&timeline->sink->buffer, call->name);
		end_event(timeline, "");
	}
}

static ALWAYS_INLINE void
end_call(struct timeline *timeline, struct track *track, uint64_t time, const char *members)
{
	const size_t level = track->calls.count--;

	if (level > track->started)
		return;
	track->started--;
	if (level > timeline->levels)
		return;
	start_event(timeline, 'E', track, time);
	end_event(timeline, members);
}

/*
 * Move a track on to a time, and end its calls from a depth on. Returns whether one had that depth.
 */
static ALWAYS_INLINE bool
end_calls(struct timeline *timeline, struct track *track, uint64_t time, uint64_t depth)
{
	bool has_entry = false;

	track->time = time;
	timeline->last_time = max_u64(timeline->last_time, time);
	start_lasting_calls(timeline, track, time);
	while (track->calls.count > 0 && track->calls.at[track->calls.count - 1].depth >= depth) {
		has_entry = track->calls.at[track->calls.count - 1].depth == depth;
		end_call(timeline, track, time, "");
	}
	return has_entry;
}

bool
timeline_end_calls(
	struct timeline *timeline, struct timeline_thread thread, uint64_t time, uint64_t depth)
{
	struct track *const track = thread_track(timeline, thread);

	if (time < track->time)
		return false;
	(void)end_calls(timeline, track, time, depth);
	return true;
}

bool
timeline_add_call(struct timeline *timeline, const struct timeline_call *call)
{
	struct track *const track = thread_track(timeline, call->thread);
	uint64_t depth = call->depth;

	if (call->time < track->time)
		return false;
	if (depth == NUMBER_UNKNOWN || (depth == NUMBER_NONE && call->is_entry))
		depth = track->calls.count > 0 ?
			track->calls.at[track->calls.count - 1].depth + call->is_entry :
			0;

	const bool has_entry = end_calls(timeline, track, call->time, depth);

	if (call->is_entry) {
		vec_push(&track->calls,
			(struct open_call){ depth, call->time, string_of(timeline, call->name) });
		start_lasting_calls(timeline, track, call->time);
	} else if (!has_entry && track->calls.count < timeline->levels) {
		const struct timeline_detail note = { TEXT_LITERAL("note"),
			TEXT_LITERAL("an exit with no entry") };

		timeline_add_instant(timeline, call->thread, call->time, call->name, &note, 1);
	}
	return true;
}

void
timeline_add_instant(struct timeline *timeline, struct timeline_thread thread, uint64_t time,
	struct text name, const struct timeline_detail details[], size_t count)
{
	start_event(timeline, 'i', thread_track(timeline, thread), time);
	add_string(timeline, ",\"name\":", name);
	for (size_t i = 0; i < count; i++) {
		add_string(timeline, i == 0 ? ",\"args\":{" : ",", details[i].name);
		buffer_add_byte(&timeline->sink->buffer, ':');
		json_add_field(&timeline->sink->buffer, details[i].value);
	}
	end_event(timeline, count > 0 ? "}" : "");
}

static const struct track *
source_track(struct timeline *timeline, struct text source)
{
	struct track *const track = table_get(&timeline->sources, source);
	const uint64_t pid = FIRST_SOURCE_PID + timeline->sources.count - 1;

	if (unlikely(track->ids_length == 0)) {
		set_ids(track, pid, pid);
		add_name(timeline, track, "process_name",
			source.length > 0 ? source : text_of("counters"));
	}
	return track;
}

static bool
has_changed(struct timeline *timeline, const struct timeline_sample *sample)
{
	timeline->scratch.length = 0;
	buffer_printf(&timeline->scratch, "%.*s\t%.*s\t%.*s", TEXT_FORMAT(sample->source),
		TEXT_FORMAT(sample->name), TEXT_FORMAT(sample->part));

	uint64_t *const last = table_get(&timeline->last_texts, buffer_text(&timeline->scratch));
	const uint64_t before = *last;

	*last = XXH3_64bits(sample->value.bytes, sample->value.length);
	return *last != before;
}

void
timeline_add_sample(struct timeline *timeline, const struct timeline_sample *sample)
{
	const struct track *const track = source_track(timeline, sample->source);
	struct buffer *const json = &timeline->sink->buffer;

	if (!sample->is_number && !has_changed(timeline, sample))
		return;
	start_event(timeline, sample->is_number ? 'C' : 'i', track, sample->time);
	add_string(timeline, ",\"name\":", sample->name);
	if (sample->part.length > 0)
		add_string(timeline, ",\"id\":", sample->part);
	/* Perfetto calls the track by the name and this key. */
	add_string(timeline, ",\"args\":{", sample->unit);
	buffer_add_byte(json, ':');
	if (sample->is_number)
		buffer_add(json, sample->value);
	else
		json_add_field(json, sample->value);
	end_event(timeline, "}");
}

uint64_t
timeline_close(struct timeline *timeline)
{
	for (uint32_t id = 0; (id = table_next(&timeline->threads, id)) != 0;) {
		struct track *const track = table_value(&timeline->threads, id);

		start_lasting_calls(timeline, track, timeline->last_time);
		while (track->calls.count > 0)
			end_call(timeline, track, timeline->last_time,
				",\"args\":{\"note\":\"no exit in the input\"}");
		free(track->calls.at);
	}

	const uint64_t hidden_calls = timeline->hidden_calls;

	buffer_add(&timeline->sink->buffer, text_of(timeline->has_events ? "]\n" : "[]\n"));
	table_free(&timeline->threads);
	table_free(&timeline->sources);
	table_free(&timeline->strings);
	table_free(&timeline->last_texts);
	arena_free(&timeline->arena);
	buffer_free(&timeline->scratch);
	free(timeline);
	return hidden_calls;
}
