/* One pass over the segments, on several threads. It keeps a bit for each object, and no more. */
#include "base/cpu.h"
#include "base/readahead.h"
#include "heap/hprof/dump.h"

/* Most objects touch the next one, so a few show the size of their class. */
constexpr uint64_t SAMPLES = 32;

constexpr size_t LEAST_PART_SIZE = 4 << 20;
constexpr size_t PREFETCH_DISTANCE = 2048;

struct census {
	struct id_set ids;
	struct id_page *page; /* the last one used */
	uint64_t id_bits;
	struct hprof_tally *tallies; /* by class */
	hprof_records samples, untallied, roots;
	const uint8_t *first_bad;
	struct id_cache classes;
};

size_t
hprof_run_parts(
	struct hprof *dump, void *(*run)(void *), struct hprof_part parts[HPROF_PARTS_LIMIT])
{
	const size_t size = (size_t)(dump->end - dump->start);
	/* Two records with one id must not be written at once. */
	const size_t most = dump->objects->space->is_damaged ? 1 : HPROF_PARTS_LIMIT;
	const size_t count = min_u64(
		min_u64((uint64_t)cpu_count(), most), size / LEAST_PART_SIZE + 1);
	pthread_t threads[HPROF_PARTS_LIMIT];
	bool is_running[HPROF_PARTS_LIMIT] = {};

	for (size_t i = 0, first = 0, end = 0; i < count; i++, first = end) {
		while (end < dump->segments.count &&
			(size_t)(dump->segments.at[end].start - dump->start) <=
				size * (i + 1) / count)
			end++;
		parts[i] = (struct hprof_part){ dump,
			end > first ? &dump->segments.at[first] : nullptr, end - first, nullptr };
		is_running[i] = i + 1 < count && thread_start(&threads[i], run, &parts[i]);
		if (!is_running[i])
			(void)run(&parts[i]);
	}
	for (size_t i = 0; i < count; i++)
		if (is_running[i])
			(void)pthread_join(threads[i], nullptr);
	return count;
}

/* Returns false if the id is no address, or has been seen. */
static ALWAYS_INLINE bool
add_id(struct census *census, uint64_t id)
{
	if (unlikely(id % ID_ALIGNMENT != 0 || id == 0))
		return false;
	if (unlikely(census->page == nullptr || id - census->page->start >= ID_PAGE_SPAN))
		census->page = id_set_page(&census->ids, id);

	uint32_t *const bits = &census->page->words[id % ID_PAGE_SPAN / ID_WORD_SPAN].bits;

	if (unlikely(*bits & id_bit(id)))
		return false;
	*bits |= id_bit(id);
	census->id_bits |= id;
	return true;
}

static ALWAYS_INLINE void
count_object(struct census *census, const struct hprof *dump, const struct hprof_record *record)
{
	const uint32_t class = hprof_class_of(dump, &census->classes, record);
	struct hprof_tally *const tally = &census->tallies[class];

	if (unlikely(record->tag == HPROF_CLASS || hprof_is_cut_array(record) ||
		    (tally->count == 0 && dump->classes.at[class].has_own_sizes))) {
		vec_push(&census->untallied, record->start);
		return;
	}
	if (record->tag != HPROF_INSTANCE) {
		if (unlikely(tally->residues == nullptr))
			tally->residues = allocate(HPROF_RESIDUES, sizeof(*tally->residues));
		tally->residues[record->length % HPROF_RESIDUES]++;
	} else if (unlikely(tally->count < SAMPLES)) {
		vec_push(&census->samples, record->start);
	}
	tally->count++;
	tally->length += record->length;
}

/* Returns the first bad record, or the end. */
static ALWAYS_INLINE const uint8_t *
count_segment(struct census *census, const struct hprof *dump, struct hprof_segment segment,
	unsigned id_size)
{
	const uint8_t *at = segment.start;

	for (struct hprof_record record;
		at < segment.end && hprof_decode(at, segment.end, id_size, &record);
		at = record.end) {
		__builtin_prefetch(at + min_u64(PREFETCH_DISTANCE, (size_t)(segment.end - at)));
		if (unlikely(!hprof_is_object(record.tag)))
			vec_push(&census->roots, at);
		else if (likely(add_id(census, record.id)))
			count_object(census, dump, &record);
		else
			break;
	}
	return at;
}

static void *
count_part(void *argument)
{
	struct hprof_part *const part = argument;
	const struct hprof *const dump = part->dump;
	struct census *const census = allocate(1, sizeof(*census));

	id_set_init(&census->ids);
	census->tallies = allocate(dump->classes.count, sizeof(*census->tallies));
	for (size_t i = 0; i < part->count; i++) {
		struct hprof_segment *const segment = &part->segments[i];
		const uint8_t *const end = dump->id_size == 8 ?
			count_segment(census, dump, *segment, 8) :
			count_segment(census, dump, *segment, 4);

		if (end < segment->end && census->first_bad == nullptr)
			census->first_bad = end;
		segment->end = end;
	}
	part->result = census;
	return nullptr;
}

static void
move_records(hprof_records *to, const hprof_records *from)
{
	for (size_t i = 0; i < from->count; i++)
		vec_push(to, from->at[i]);
	free((void *)from->at);
}

static void
move_tally(struct hprof_tally *to, const struct hprof_tally *from)
{
	to->count += from->count;
	to->length += from->length;
	if (to->residues == nullptr) {
		to->residues = from->residues;
		return;
	}
	for (size_t i = 0; from->residues != nullptr && i < HPROF_RESIDUES; i++)
		to->residues[i] += from->residues[i];
	free(from->residues);
}

void
hprof_take_census(struct hprof *dump)
{
	struct hprof_part parts[HPROF_PARTS_LIMIT];
	const size_t count = hprof_run_parts(dump, count_part, parts);

	for (size_t i = 0; i < count; i++) {
		struct census *const census = parts[i].result;

		if (census->first_bad != nullptr)
			hprof_damage(dump, census->first_bad,
				"bad record; the rest of its segment is left out");
		if (i == 0) {
			dump->ids = census->ids;
		} else {
			if (!id_set_merge(&dump->ids, &census->ids))
				hprof_damage(dump, parts[i].segments->start,
					"an earlier object's id comes again after this");
			id_set_free(&census->ids);
		}
		dump->id_bits |= census->id_bits;
		for (size_t j = 0; j < dump->classes.count; j++)
			move_tally(&dump->classes.at[j].tally, &census->tallies[j]);
		move_records(&dump->samples, &census->samples);
		move_records(&dump->untallied, &census->untallied);
		move_records(&dump->root_records, &census->roots);
		free(census->tallies);
		free(census);
	}
	dump->object_count = id_set_finish(&dump->ids);
}
