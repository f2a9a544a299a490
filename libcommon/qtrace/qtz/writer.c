#include "qtrace/qtz/writer.h"

#include <stdlib.h>

#include "base/memory.h"
#include "qtrace/qtz/graph.h"

/* Of zstd. A recorder must keep up: it takes a third of the time, for 8% more bytes. */
constexpr int PACKING_LEVEL = 7;
constexpr int RECORDING_LEVEL = 3;
constexpr size_t SECTION_ENOUGH = 4 << 20;

struct qtz_writer {
	qtz_sink *sink;
	void *context;
	ZSTD_CCtx *zstd;
	struct buffer frames;

	struct qtz_place place; /* of the chunk in the making */
	struct qtz_graph *graph;
	struct qtz_draft drafts[QTZ_KIND_COUNT];
	bool has_records;
};

static void
emit(struct qtz_writer *writer, const char *bytes, size_t length)
{
	writer->sink(writer->context, (struct text){ bytes, length });
	writer->place.offset += length;
}

/* Fill in the checksum that ends a header or head, and write it. */
static void
emit_sealed(struct qtz_writer *writer, char *bytes, size_t size)
{
	const size_t length = size - QTZ_CHECKSUM_SIZE;

	store_le64(
		bytes + length, qtz_checksum((struct text){ bytes, length }, writer->place.offset));
	emit(writer, bytes, size);
}

struct qtz_writer *
qtz_writer_open(const struct qtz_subject *subject, qtz_sink *sink, void *context)
{
	struct qtz_writer *const writer = allocate(1, sizeof(*writer));
	char header[QTZ_HEADER_SIZE] = QTZ_MAGIC;

	writer->sink = sink;
	writer->context = context;
	writer->graph = qtz_graph_open();
	if ((writer->zstd = ZSTD_createCCtx()) == nullptr)
		out_of_memory();
	(void)ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel,
		subject->system == QTZ_PROGRAM ? RECORDING_LEVEL : PACKING_LEVEL);
	for (enum qtz_kind kind = 0; kind < QTZ_KIND_COUNT; kind++)
		writer->drafts[kind].kind = kind;

	/* What needs nothing of version 2 stays readable by older releases. */
	store_le32(header + QTZ_VERSION_AT, subject->streams >> QTZ_TRAPS != 0 ? QTZ_VERSION : 1);
	store_le32(header + QTZ_MACHINE_AT, subject->machine);
	store_le32(header + QTZ_SYSTEM_AT, subject->system);
	store_le32(header + QTZ_STREAMS_AT, subject->streams);
	emit_sealed(writer, header, sizeof(header));
	return writer;
}

void
qtz_writer_close(struct qtz_writer *writer)
{
	if (writer == nullptr)
		return;
	for (enum qtz_kind kind = 0; kind < QTZ_KIND_COUNT; kind++)
		qtz_draft_free(&writer->drafts[kind]);
	qtz_graph_close(writer->graph);
	ZSTD_freeCCtx(writer->zstd);
	buffer_free(&writer->frames);
	free(writer);
}

/* Write a chunk with a section of each of a set of kinds. */
static void
emit_chunk(struct qtz_writer *writer, uint32_t kinds)
{
	struct buffer *const frames = &writer->frames;
	char head[QTZ_ENTRIES_AT + QTZ_KIND_COUNT * QTZ_ENTRY_SIZE + QTZ_CHECKSUM_SIZE];
	char *entry = head + QTZ_ENTRIES_AT;

	frames->length = 0;
	for (enum qtz_kind kind = 0; kind < QTZ_KIND_COUNT; kind++) {
		const size_t start = frames->length;

		if (!(kinds >> kind & 1))
			continue;
		qtz_draft_pack(&writer->drafts[kind], writer->zstd, frames);

		const struct text frame = text_after(buffer_text(frames), start);

		store_le32(entry, (uint32_t)frame.length);
		store_le64(entry + 4, qtz_checksum(frame, writer->place.offset));
		entry += QTZ_ENTRY_SIZE;
	}
	store_le32(head, kinds);
	store_le64(head + QTZ_HORIZON_AT, writer->place.horizon);
	store_le64(head + QTZ_LATEST_AT, writer->place.latest);
	emit_sealed(writer, head, (size_t)(entry - head) + QTZ_CHECKSUM_SIZE);
	emit(writer, frames->bytes, frames->length);
}

void
qtz_writer_flush(struct qtz_writer *writer)
{
	const struct qtz_place *const place = &writer->place;
	uint32_t kinds = 0;

	if (!writer->has_records)
		return;
	qtz_graph_draft(writer->graph, &writer->drafts[QTZ_PATH]);
	for (enum qtz_kind kind = 0; kind < QTZ_KIND_COUNT; kind++)
		if (kind != QTZ_INDEX && qtz_draft_size(&writer->drafts[kind]) > 0)
			kinds |= 1U << kind;
	qtz_draft_add(&writer->drafts[QTZ_INDEX],
		&(struct qtz_record){
			.numbers = { place->offset, place->horizon, place->latest } });
	emit_chunk(writer, kinds);

	/* Each later chunk repeats the faults, for readers that seek. */
	for (enum qtz_kind kind = 0; kind < QTZ_KIND_COUNT; kind++)
		if (kind != QTZ_INDEX && kind != QTZ_FAULTS)
			qtz_draft_clear(&writer->drafts[kind]);
	writer->has_records = false;
}

void
qtz_writer_finish(struct qtz_writer *writer)
{
	char offset[QTZ_TRAILER_SIZE - QTZ_MAGIC_SIZE];

	qtz_writer_flush(writer);
	store_le64(offset, writer->place.offset);
	emit_chunk(writer, 1U << QTZ_INDEX);
	emit(writer, offset, sizeof(offset));
	emit(writer, QTZ_MAGIC, QTZ_MAGIC_SIZE);
}

/* Call after adding records, with the time of the last, or 0 if they have none. */
static void
added(struct qtz_writer *writer, enum qtz_kind kind, uint64_t time)
{
	writer->has_records = true;
	writer->place.latest = max_u64(writer->place.latest, time);
	if (qtz_draft_size(&writer->drafts[kind]) >= SECTION_ENOUGH ||
		qtz_graph_is_full(writer->graph))
		qtz_writer_flush(writer);
}

void
qtz_write_facts(struct qtz_writer *writer, const struct qt_header *header)
{
	qtz_add_facts(&writer->drafts[QTZ_FACTS], header);
	added(writer, QTZ_FACTS, 0);
}

void
qtz_write_code(struct qtz_writer *writer, const struct qtz_block *block)
{
	qtz_add_block(&writer->drafts[QTZ_CODE], block);
	added(writer, QTZ_CODE, 0);
}

void
qtz_write_event(struct qtz_writer *writer, const struct qt_event *event)
{
	qtz_add_event(&writer->drafts[QTZ_EVENTS], event);
	added(writer, QTZ_EVENTS, event->time);
}

void
qtz_write_raw_exception(struct qtz_writer *writer, const struct qt_raw_exception *raw)
{
	qtz_add_raw_exception(&writer->drafts[QTZ_RAW_EXCEPTIONS], raw);
	added(writer, QTZ_RAW_EXCEPTIONS, raw->time);
}

void
qtz_write_call(struct qtz_writer *writer, const struct qt_call *call)
{
	qtz_add_call(&writer->drafts[QTZ_CALLS], call);
	added(writer, QTZ_CALLS, call->time);
}

void
qtz_write_timestamps(
	struct qtz_writer *writer, enum qt_stream stream, const struct qt_timestamp_batch *batch)
{
	const enum qtz_kind kind = qtz_kind_of(stream);

	for (size_t i = 0; i < batch->count; i += QT_BATCH_LIMIT) {
		const size_t count = (size_t)min_u64(batch->count - i, QT_BATCH_LIMIT);

		qtz_draft_numbers(&writer->drafts[kind], 0, batch->times + i, count);
		if (kind != QTZ_STRAYS)
			qtz_draft_numbers(&writer->drafts[kind], 1, batch->addresses + i, count);
		/* A size is below 128, and so its own number. */
		if (batch->sizes != nullptr)
			buffer_add(writer->drafts[qtz_sizes_of(kind)].columns,
				(struct text){ (const char *)batch->sizes + i, count });
		added(writer, kind, batch->times[i + count - 1]);
	}
}

void
qtz_write_blocks(struct qtz_writer *writer, const struct qt_block_batch *batch,
	const struct qt_timestamp_batch *insns)
{
	const uint64_t end = qt_batch_end(batch);

	/* A chunk's stray instructions come after those of its path. */
	if (qtz_draft_size(&writer->drafts[QTZ_STRAYS]) > 0)
		qtz_writer_flush(writer);
	qtz_graph_add(writer->graph, batch, insns);
	writer->place.horizon = min_u64(end + 1, QT_TIME_LIMIT);
	added(writer, QTZ_PATH, end);
}

static void
write_text(
	struct qtz_writer *writer, enum qtz_kind kind, struct qtz_record record, struct text text)
{
	record.texts = &text;
	record.text_count = 1;
	qtz_draft_add(&writer->drafts[kind], &record);
	added(writer, kind, 0);
}

void
qtz_write_trap(struct qtz_writer *writer, const struct qt_trap *trap)
{
	qtz_add_trap(&writer->drafts[QTZ_TRAPS], trap);
	added(writer, QTZ_TRAPS, trap->time);
}

void
qtz_write_count(struct qtz_writer *writer, const struct qt_count *count)
{
	qtz_draft_add(&writer->drafts[QTZ_COUNTS],
		&(struct qtz_record){ .numbers = { count->time, count->block, count->count } });
	added(writer, QTZ_COUNTS, count->time);
}

void
qtz_write_named_file(struct qtz_writer *writer, const struct qt_named_file *file)
{
	qtz_draft_add(&writer->drafts[QTZ_NAMES],
		&(struct qtz_record){ { file->bias, file->checksum },
			(struct text[]){ file->path, file->build_id }, 2 });
	added(writer, QTZ_NAMES, 0);
}

void
qtz_write_function(struct qtz_writer *writer, const struct qt_function *function)
{
	const struct range range = function->range;

	write_text(writer, QTZ_NAMES,
		(struct qtz_record){ .numbers = { range.from, range.to - range.from } },
		function->name);
}

void
qtz_write_omission(struct qtz_writer *writer, bool is_the_rest, struct text message)
{
	write_text(
		writer, QTZ_OMISSIONS, (struct qtz_record){ .numbers = { is_the_rest } }, message);
}

void
qtz_write_dexlist(struct qtz_writer *writer, struct text piece)
{
	write_text(writer, QTZ_DEXLIST, (struct qtz_record){}, piece);
}

void
qtz_write_fault(struct qtz_writer *writer, enum qt_stream stream, struct text message)
{
	write_text(writer, QTZ_FAULTS, (struct qtz_record){ .numbers = { stream } }, message);
}

void
qtz_write_barrier(struct qtz_writer *writer)
{
	writer->place.latest = QT_TIME_LIMIT;
}

void
qtz_write_amendment(
	struct qtz_writer *writer, enum qt_stream stream, uint64_t offset, struct text piece)
{
	write_text(writer, QTZ_AMENDMENTS, (struct qtz_record){ .numbers = { stream, offset } },
		piece);
}
