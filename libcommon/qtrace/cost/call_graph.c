/*
 * Each level of a thread's shadow stack has one open call here, and one more for each tail call
 * made from it. A jump back into one of those closes the later ones, so their number is bounded.
 */
#include "qtrace/cost/call_graph.h"

#include "base/series.h"
#include "qtrace/stack/tracker.h"

constexpr uint32_t NO_EDGE = UINT32_MAX;
constexpr uint32_t NO_SITE = 0;
constexpr int RECENT_BITS = 14;
/* The times were written on another core, and are read with gaps. */
constexpr size_t TIMES_AHEAD = 64;

struct recent_edge {
	uint64_t pair;
	uint32_t site;
	uint32_t edge_after; /* its index plus 1 */
};

struct open_call {
	uint64_t start; /* by its thread's clock */
	size_t level;
	uint32_t function;
	uint32_t edge;
	uint32_t site; /* the block that made it */
};

struct thread_calls {
	VEC(struct open_call) open;
	uint64_t clock; /* the selected cycles that it has run */
	uint32_t last_block;
	const struct qt_thread *thread;
};

struct graph_reader {
	struct qt_profile *profile;
	struct qt_tracker tracker;
	bool has_call_sites;
	struct table edges;         /* their indexes, by caller, callee and site */
	struct recent_edge *recent; /* a cache of those */

	struct thread_calls *threads; /* by index */
	size_t thread_capacity;
	struct thread_calls current; /* moved here from its place among those */
	uint32_t *depths;            /* by function: how many calls of it that thread has open */
	size_t depth_capacity;
};

static struct sym_line
line_of_call(const struct graph_reader *reader, uint32_t caller, uint32_t block)
{
	const struct qt_sites *const sites = &reader->tracker.sites;
	const struct qt_code *const code = qt_code(sites->trace, block);

	if (code == nullptr || code->insns == 0)
		return (struct sym_line){};

	const struct qt_location location = qt_locate(sites->locator, sites->memory,
		qt_code_word(sites->trace, code, code->insns - 1).address);
	const struct qt_function_entry *const entry =
		&reader->profile->functions.entries.at[caller];

	return location.in_file.table == entry->location.in_file.table ? location.in_file.line :
									 (struct sym_line){};
}

static uint32_t
find_edge(struct graph_reader *reader, uint32_t caller, uint32_t callee, uint32_t site)
{
	const uint32_t key[] = { caller, callee, site };
	uint32_t *const edge = table_get(
		&reader->edges, (struct text){ (const char *)key, sizeof(key) });

	if (reader->edges.count > reader->profile->edges.count) {
		*edge = (uint32_t)reader->profile->edges.count;
		vec_push(&reader->profile->edges,
			(struct qt_edge){ .caller = caller,
				.callee = callee,
				.line = line_of_call(reader, caller, site) });
	}
	return *edge;
}

/* The edge from the innermost open call, if there is one. */
static ALWAYS_INLINE uint32_t
edge_to(struct graph_reader *reader, uint32_t callee, uint32_t block)
{
	const struct thread_calls *const thread = &reader->current;

	if (unlikely(thread->open.count == 0))
		return NO_EDGE;

	const uint32_t caller = thread->open.at[thread->open.count - 1].function;
	const uint32_t site = reader->has_call_sites ? block : NO_SITE;
	const uint64_t pair = (uint64_t)caller << 32 | callee;
	struct recent_edge *const recent =
		&reader->recent[(pair + site * UINT64_C(8191)) * 0x9e3779b97f4a7c15 >>
			(64 - RECENT_BITS)];

	if (unlikely(recent->pair != pair || recent->site != site || recent->edge_after == 0))
		*recent = (struct recent_edge){ pair, site,
			find_edge(reader, caller, callee, site) + 1 };
	return recent->edge_after - 1;
}

static ALWAYS_INLINE void
count_call(struct graph_reader *reader, uint32_t function, uint32_t edge, bool is_counted)
{
	qt_profile_cost(reader->profile, function)->calls += is_counted;
	if (likely(edge != NO_EDGE))
		reader->profile->edges.at[edge].calls += is_counted;
}

static ALWAYS_INLINE void
open_call(struct graph_reader *reader, uint32_t function, size_t level, uint32_t site,
	bool is_counted)
{
	struct thread_calls *const thread = &reader->current;
	const uint32_t edge = edge_to(reader, function, site);

	if (unlikely(function >= reader->depth_capacity))
		reader->depths = grow_zeroed(reader->depths, &reader->depth_capacity,
			(size_t)function + 1, sizeof(*reader->depths));
	reader->depths[function]++;
	count_call(reader, function, edge, is_counted);
	vec_push(&thread->open, (struct open_call){ thread->clock, level, function, edge, site });
}

static ALWAYS_INLINE void
close_call(struct graph_reader *reader)
{
	struct thread_calls *const thread = &reader->current;
	const struct open_call *const call = &thread->open.at[--thread->open.count];
	const uint64_t cycles = --reader->depths[call->function] == 0 ?
		thread->clock - call->start :
		0;

	reader->profile->costs[call->function].total += cycles;
	if (likely(call->edge != NO_EDGE))
		reader->profile->edges.at[call->edge].total += cycles;
}

static ALWAYS_INLINE void
close_from_level(struct graph_reader *reader, size_t level)
{
	const struct thread_calls *const thread = &reader->current;

	while (thread->open.count > 0 && thread->open.at[thread->open.count - 1].level >= level)
		close_call(reader);
}

/* The innermost level goes on in another function: by a jump, or else by a return. */
static void
change_function(struct graph_reader *reader, uint32_t function, bool is_jump, bool is_entry,
	bool is_selected)
{
	struct thread_calls *const thread = &reader->current;
	const struct open_call last = thread->open.at[thread->open.count - 1];
	uint32_t site = thread->last_block;

	if (reader->profile->functions.entries.at[last.function].is_stub) {
		close_call(reader);
		site = last.site;
	}
	for (size_t i = thread->open.count; i > 0 && thread->open.at[i - 1].level == last.level;
		i--) {
		if (thread->open.at[i - 1].function != function)
			continue;
		if (is_jump && is_entry)
			count_call(reader, function, edge_to(reader, function, site), is_selected);
		while (thread->open.count > i)
			close_call(reader);
		return;
	}
	if (!is_jump) {
		close_from_level(reader, last.level);
		site = NO_SITE;
	}
	open_call(reader, function, last.level, site, is_selected && (is_jump || is_entry));
}

static ALWAYS_INLINE uint32_t
function_at(const struct qt_shadow_stack *shadow, size_t level)
{
	return level < shadow->callers.count ? shadow->callers.at[level].label : shadow->site.label;
}

/* The stack is another, whose calls were made earlier. */
static void
reopen_calls(struct graph_reader *reader, struct qt_shadow_stack *shadow, bool is_entry)
{
	close_from_level(reader, 0);
	for (size_t level = 0; level <= shadow->callers.count; level++)
		open_call(reader, function_at(shadow, level), level, NO_SITE,
			is_entry && level == shadow->callers.count);
	shadow->is_replaced = false;
}

/* Bring the open calls in line with the shadow stack, after its step to a site. */
static ALWAYS_INLINE void
follow_step(struct graph_reader *reader, struct qt_shadow_stack *shadow, const struct qt_site *site,
	enum qt_flow flow, bool is_selected)
{
	struct thread_calls *const thread = &reader->current;
	const size_t kept = shadow->kept;
	const size_t open_count = thread->open.count;

	shadow->kept = shadow->callers.count;
	if (unlikely(shadow->is_replaced || open_count == 0)) {
		reopen_calls(reader, shadow, is_selected && site->starts_symbol);
		return;
	}
	close_from_level(reader, kept + 1);
	if (thread->open.at[thread->open.count - 1].function != function_at(shadow, kept))
		change_function(reader, function_at(shadow, kept),
			thread->open.count == open_count && flow != QT_FLOW_SIGRETURN &&
				(flow != QT_FLOW_RETURN || site->starts_symbol) &&
				site->flow != QT_FLOW_SIGRETURN,
			site->starts_symbol && kept == shadow->callers.count, is_selected);
	for (size_t level = kept + 1; level <= shadow->callers.count; level++)
		open_call(
			reader, function_at(shadow, level), level, thread->last_block, is_selected);
}

static void
read_blocks(struct graph_reader *reader, const struct qt_span *span, size_t from, size_t to,
	bool is_selected)
{
	struct qt_tracker *const tracker = &reader->tracker;

	for (size_t i = from, next; i < to; i = next) {
		const enum qt_flow flow = tracker->is_lost ? QT_FLOW_DIRECT :
							     tracker->current->shadow.site.flow;
		const struct qt_site *site;

		__builtin_prefetch(&span->times[min_u64(i + TIMES_AHEAD, to)]);
		next = i + qt_tracker_step(tracker, span->blocks + i, to - i, &site);

		const uint64_t cycles = is_selected && !span->lacks_cycles ?
			span->times[next] - span->times[i] :
			0;

		if (unlikely(tracker->is_lost)) {
			qt_profile_cost(reader->profile, site->label)->self += cycles;
			reader->profile->costs[site->label].total += cycles;
			continue;
		}
		follow_step(reader, &tracker->current->shadow, site, flow, is_selected);
		reader->current.last_block = span->blocks[next - 1];
		reader->current.clock += cycles;
		reader->profile->costs[site->label].self += cycles;
	}
}

static void
finish_thread(struct graph_reader *reader)
{
	close_from_level(reader, 0);
	free(reader->current.open.at);
	reader->current = (struct thread_calls){};
}

static void
switch_to(struct graph_reader *reader, const struct qt_thread *next)
{
	struct thread_calls *const current = &reader->current;

	if (current->thread != nullptr && current->thread->died != NUMBER_NONE)
		finish_thread(reader);
	for (size_t i = 0; i < current->open.count; i++)
		reader->depths[current->open.at[i].function] = 0;
	if (current->thread != nullptr)
		reader->threads[current->thread->index] = *current;
	reader->threads = grow_zeroed(reader->threads, &reader->thread_capacity, next->index + 1,
		sizeof(*reader->threads));
	*current = reader->threads[next->index];
	reader->threads[next->index] = (struct thread_calls){};
	current->thread = next;
	for (size_t i = 0; i < current->open.count; i++)
		reader->depths[current->open.at[i].function]++;
}

bool
qt_call_graph_read(struct qt_profile *profile, struct qt_trace *trace, struct qt_locator *locator,
	bool has_call_sites, const struct selection *selection)
{
	struct graph_reader reader = { .profile = profile, .has_call_sites = has_call_sites };

	if (!qt_tracker_open(&reader.tracker, trace, locator, selection, false))
		return false;
	reader.tracker.sites.functions = &profile->functions;
	reader.recent = allocate((size_t)1 << RECENT_BITS, sizeof(*reader.recent));
	table_init(&reader.edges, sizeof(uint32_t));
	for (const struct qt_span *span; (span = qt_tracker_next(&reader.tracker)) != nullptr;) {
		const size_t selected_from = selects_pid(selection, qt_span_pid(span)) ?
			count_below(span->times, span->count, selection->time.from) :
			span->count;

		if (span->thread != nullptr && span->thread != reader.current.thread)
			switch_to(&reader, span->thread);
		read_blocks(&reader, span, 0, selected_from, false);
		read_blocks(&reader, span, selected_from, span->count, true);
	}
	finish_thread(&reader);
	for (size_t i = 0; i < reader.thread_capacity; i++) {
		if (reader.threads[i].thread != nullptr) {
			switch_to(&reader, reader.threads[i].thread);
			finish_thread(&reader);
		}
	}
	free(reader.threads);
	free(reader.depths);
	free(reader.recent);
	table_free(&reader.edges);
	qt_tracker_close(&reader.tracker);
	return true;
}
