/* Each frame is one location, one function and one string. */
#define ZLIB_CONST
#include <zlib.h>

#include "base/memory.h"
#include "render/export.h"
#include "tsv/escape.h"

/* The numbers of the fields. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION,
	PROFILE_STRING
};
enum { VALUE_TYPE_TYPE = 1, VALUE_TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUE };
enum { MAPPING_ID = 1, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1 };
enum { FUNCTION_ID = 1, FUNCTION_NAME };

enum { WIRE_VARINT = 0, WIRE_BYTES = 2 };
enum { STRING_EMPTY, STRING_TYPE, STRING_UNIT, STRING_FIRST_FRAME };
constexpr uint64_t ONLY_MAPPING = 1;

struct writer {
	struct sink *sink;
	z_stream gzip;
	struct buffer profile; /* what has yet to be compressed */
	struct buffer message, part;
};

static void
add_varint(struct buffer *buffer, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		buffer_add_byte(buffer, (char)(number | 0x80));
	buffer_add_byte(buffer, (char)number);
}

static void
add_number(struct buffer *message, unsigned field, uint64_t number)
{
	add_varint(message, field << 3 | WIRE_VARINT);
	add_varint(message, number);
}

/* This empties the part. */
static void
add_part(struct buffer *message, unsigned field, struct buffer *part)
{
	add_varint(message, field << 3 | WIRE_BYTES);
	add_varint(message, part->length);
	buffer_add(message, buffer_text(part));
	part->length = 0;
}

static void
compress_so_far(struct writer *writer, int flush)
{
	struct buffer *const out = &writer->sink->buffer;

	writer->gzip.next_in = (const Bytef *)writer->profile.bytes;
	writer->gzip.avail_in = (uInt)writer->profile.length;
	do {
		writer->gzip.next_out = (Bytef *)buffer_reserve(out, SINK_WRITE_SIZE);
		writer->gzip.avail_out = SINK_WRITE_SIZE;
		(void)deflate(&writer->gzip, flush);
		buffer_commit(out, (const char *)writer->gzip.next_out);
		sink_poll(writer->sink);
	} while (writer->gzip.avail_out == 0);
	writer->profile.length = 0;
}

static void
end_message(struct writer *writer, unsigned field)
{
	add_part(&writer->profile, field, &writer->message);
	if (writer->profile.length >= SINK_WRITE_SIZE)
		compress_so_far(writer, Z_NO_FLUSH);
}

static void
add_string(struct writer *writer, struct text text)
{
	escape_for_terminal(&writer->message, text);
	end_message(writer, PROFILE_STRING);
}

/* Values are whole numbers, so with fractions the unit is a power of ten. */
static void
add_start(struct writer *writer, const struct profile *profile)
{
	AUTO_FREE char *const fraction = format_string("1e-%u", profile->places);
	const char *const unit = text_is(profile->unit, "bytes") ? "bytes" : "count";

	add_string(writer, text_of(""));
	add_string(writer, profile->unit.length > 0 ? profile->unit : text_of("samples"));
	add_string(writer, text_of(profile->places > 0 ? fraction : unit));
	add_number(&writer->message, VALUE_TYPE_TYPE, STRING_TYPE);
	add_number(&writer->message, VALUE_TYPE_UNIT, STRING_UNIT);
	end_message(writer, PROFILE_SAMPLE_TYPE);
	/* Without this, pprof looks for a program to take the names from. */
	add_number(&writer->message, MAPPING_ID, ONLY_MAPPING);
	add_number(&writer->message, MAPPING_HAS_FUNCTIONS, true);
	end_message(writer, PROFILE_MAPPING);
}

/* An id may not be 0. */
static void
add_frame(struct writer *writer, const struct profile *profile, uint32_t frame)
{
	add_string(writer, profile_name(profile, frame));
	add_number(&writer->message, FUNCTION_ID, frame + 1);
	add_number(&writer->message, FUNCTION_NAME, STRING_FIRST_FRAME + frame);
	end_message(writer, PROFILE_FUNCTION);
	add_number(&writer->message, LOCATION_ID, frame + 1);
	add_number(&writer->message, LOCATION_MAPPING, ONLY_MAPPING);
	add_number(&writer->part, LINE_FUNCTION, frame + 1);
	add_part(&writer->message, LOCATION_LINE, &writer->part);
	end_message(writer, PROFILE_LOCATION);
}

static void
add_sample(struct writer *writer, const struct call_tree *tree, uint32_t call)
{
	for (uint32_t at = call; at != CALL_ROOT; at = stack_parent(&tree->stacks, at))
		add_varint(&writer->part, stack_top(&tree->stacks, at) + 1);
	add_part(&writer->message, SAMPLE_LOCATIONS, &writer->part);
	add_number(&writer->message, SAMPLE_VALUE, call_self(tree, call));
	end_message(writer, PROFILE_SAMPLE);
}

void
export_pprof(const struct profile *profile, struct sink *sink)
{
	constexpr int GZIP_WRAPPER = 16;
	struct writer writer = { .sink = sink };

	if (deflateInit2(&writer.gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WRAPPER + MAX_WBITS,
		    MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		out_of_memory();
	add_start(&writer, profile);
	for (uint32_t frame = 0; frame < profile->frame_count; frame++)
		add_frame(&writer, profile, frame);
	for (uint32_t call = CALL_ROOT + 1; call < profile->tree.stacks.count; call++)
		if (call_self(&profile->tree, call) > 0)
			add_sample(&writer, &profile->tree, call);
	compress_so_far(&writer, Z_FINISH);
	(void)deflateEnd(&writer.gzip);
	buffer_free(&writer.profile);
	buffer_free(&writer.message);
	buffer_free(&writer.part);
}
