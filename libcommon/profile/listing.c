#include "profile/listing.h"

#include <stdlib.h>

#include "base/memory.h"

/* The row of a frame in some relation, and the last call that was counted towards it. */
struct account {
	uint64_t self, total;
	uint32_t call, depth;
};

static void
credit(struct account *account, const struct outline *at)
{
	const struct call_tree *const tree = &at->profile->tree;
	const bool is_recursive = account->depth > 0 && account->depth < at->depth &&
		at->path[account->depth] == account->call;

	account->self += call_self(tree, at->call);
	if (is_recursive)
		return;
	account->total += call_total(tree, at->call);
	account->call = at->call;
	account->depth = (uint32_t)at->depth;
}

static void
credit_neighbours(struct account (*accounts)[RELATIONS], const struct outline *at, uint32_t centre)
{
	const uint32_t frame = outline_frame(at, at->depth);

	if (frame == centre)
		credit(&accounts[frame][RELATION_FRAME], at);
	if (at->depth == 1)
		return;

	const uint32_t caller = outline_frame(at, at->depth - 1);

	if (frame == centre)
		credit(&accounts[caller][RELATION_CALLER], at);
	if (caller == centre)
		credit(&accounts[frame][RELATION_CALLEE], at);
}

static int
compare_rows(const void *left, const void *right, void *argument)
{
	const struct listing *const listing = argument;
	const struct listed *const a = left;
	const struct listed *const b = right;

	if (listing->view == LISTING_FLAT && a->self != b->self)
		return a->self > b->self ? -1 : 1;
	if (a->total != b->total)
		return a->total > b->total ? -1 : 1;
	return text_compare(
		profile_name(listing->profile, a->frame), profile_name(listing->profile, b->frame));
}

static void
add_rows(struct listing *listing, struct account (*accounts)[RELATIONS], enum relation relation)
{
	const struct profile *const profile = listing->profile;
	const uint64_t parent = listing->view == LISTING_FLAT ?
		profile->whole :
		accounts[listing->frame][RELATION_FRAME].total;
	struct listed *const rows = &listing->rows[listing->count];
	size_t count = 0;

	for (uint32_t frame = 0; frame < profile->frame_count; frame++) {
		const struct account *const account = &accounts[frame][relation];

		if (account->total > 0 &&
			!cutoffs_drop(&listing->cutoffs, account->total, parent, profile->whole))
			rows[count++] = (struct listed){ account->self, account->total, frame,
				relation, nullptr };
	}
	qsort_r(rows, count, sizeof(*rows), compare_rows, listing);
	if (listing->cutoffs.siblings > 0 && count > listing->cutoffs.siblings)
		count = listing->cutoffs.siblings;
	listing->count += count;
}

void
listing_make(struct listing *listing)
{
	if (listing->view == LISTING_TREE)
		return;

	const size_t frames = listing->profile->frame_count;
	struct account(*const accounts)[RELATIONS] = allocate(frames, sizeof(*accounts));
	struct outline at = { .profile = listing->profile };

	while (outline_next(&at))
		if (listing->view == LISTING_FLAT)
			credit(&accounts[outline_frame(&at, at.depth)][RELATION_FRAME], &at);
		else
			credit_neighbours(accounts, &at, listing->frame);
	listing->rows = allocate(RELATIONS * frames, sizeof(*listing->rows));
	for (enum relation relation = 0; relation < RELATIONS; relation++)
		add_rows(listing, accounts, relation);
	free(accounts);
}

void
listing_free(struct listing *listing)
{
	free(listing->rows);
}

void
listing_each(
	const struct listing *listing, void (*visit)(void *, const struct listed *), void *argument)
{
	const struct call_tree *const tree = &listing->profile->tree;
	struct outline at = {
		.profile = listing->profile, .order = OUTLINE_BY_WEIGHT, .cutoffs = listing->cutoffs
	};

	for (size_t i = 0; i < listing->count; i++)
		visit(argument, &listing->rows[i]);
	while (listing->view == LISTING_TREE && outline_next(&at))
		visit(argument,
			&(struct listed){ call_self(tree, at.call), call_total(tree, at.call),
				outline_frame(&at, at.depth), RELATION_FRAME, &at });
}
