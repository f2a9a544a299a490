#include "counters/source.h"

/* Writers start and restart within this many microseconds, so shorter trouble is no news. */
constexpr int PATIENCE = 1000000;

static enum status
status_of(enum snapshot_state state)
{
	if (state == SNAPSHOT_REFUSED)
		return STATUS_FAILED;
	return state >= SNAPSHOT_OVERFLOWED ? STATUS_DAMAGED : STATUS_OK;
}

/* Each problem is told once. Only one that is still there at the end sets the status. */
static void
tell_problem(struct counter_source *source, uint64_t time, struct report *report)
{
	const struct snapshot *const snapshot = &history_now(&source->history)->snapshot;
	const enum snapshot_state state = snapshot->state;
	const bool is_lasting = state == SNAPSHOT_ODD || state == SNAPSHOT_OVERFLOWED;
	const bool is_news = source->is_finished || is_lasting ||
		time - source->good_at >= PATIENCE;

	if (state == SNAPSHOT_WHOLE || is_lasting)
		source->good_at = time;
	if (state == SNAPSHOT_WHOLE) {
		source->told = state;
	} else if (is_news && state != source->told) {
		report_add(report, STATUS_OK, "%s: %s", source->name, snapshot->problem);
		source->told = state;
	}
	if (source->is_finished && status_of(state) > report->status)
		report->status = status_of(state);
}

/* The spare snapshot has just been read. */
static void
advance(struct counter_source *source, struct history_step step, uint64_t time,
	struct report *report)
{
	struct snapshot *const snapshot = history_spare(&source->history);
	const bool is_refused = time == 0 && snapshot->state == SNAPSHOT_REFUSED;

	if (source->file.fd < 0 && !source->is_finishing && !is_refused)
		report_add(report, STATUS_OK, "%s: a pipe or an archive gives only one sample",
			source->name);
	step.is_last = source->is_finished = source->is_finishing || source->file.fd < 0 ||
		snapshot->has_exited || is_refused;
	if (snapshot->state == SNAPSHOT_STARTING && !step.is_last)
		snapshot->count = 0;
	if (!history_advance(&source->history, &step))
		report_add(report, STATUS_OK, "%s: restarted or cut at time %ju; deltas start anew",
			source->name, (uintmax_t)time);
}

void
counter_source_sample(struct counter_source *source, const struct sampling *sampling, uint64_t time,
	struct report *report)
{
	struct history *const history = &source->history;
	const struct history_step step = {
		.globs = sampling->globs,
		.is_other_file = time > 0 && source->path != nullptr &&
			counter_file_follow(&source->file, source->path),
	};
	const bool may_rest = history->is_at_rest && !step.is_other_file && !source->is_finishing;

	if (counter_file_read(&source->file, history_spare(history), sampling->parts,
		    may_rest ? &history_now(history)->snapshot.bytes : nullptr))
		advance(source, step, time, report);
	tell_problem(source, time, report);
}

void
counter_source_finish(struct counter_source *source, struct report *report)
{
	source->is_finished = true;
	tell_problem(source, source->good_at, report);
}
