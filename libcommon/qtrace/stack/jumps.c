/* Which open call a jump goes back to, when it is no plain return. */
#include "qtrace/stack/callers.h"

/* Without symbols, places as near as this are taken to be in one function. */
constexpr int FUNCTION_DISTANCE = 4096;
/* Then every jump also starts a search, which deep recursion must not make slow. */
constexpr int BLIND_SEARCH_CALLERS = 256;

/* Whether a caller's function has run its cleanup, and passed a C++ exception on. */
static bool
is_unwound(const struct qt_shadow_stack *shadow, const struct qt_caller *caller)
{
	return caller == top(shadow) ? shadow->site.unwinds_caller : caller[1].unwinds_caller;
}

/*
 * The topmost caller that waits for exactly a site, or else for its function. The kernel does not
 * return to the program's callers, and only exactly to those under a nested exception.
 */
static const struct qt_caller *
find_by_symbol(const struct qt_shadow_stack *shadow, const struct qt_site *site)
{
	const struct qt_caller *in_function = nullptr;
	bool is_under_mark = false;

	for (struct qt_caller *caller = top(shadow);
		caller != nullptr && caller->kind < QT_SUSPENDED_EXCEPTION;
		caller = under(shadow, caller)) {
		if (is_unwound(shadow, caller))
			continue;
		if (caller->address == site->address)
			return caller;
		if (in_function == nullptr && !is_under_mark && caller->frame == site->frame)
			in_function = caller;
		is_under_mark |= caller->kind == QT_SUSPENDED_NESTED;
	}
	return in_function;
}

/* Where the function of a caller was entered, as far as the trace shows. */
static uint64_t
entry_of(const struct qt_shadow_stack *shadow, const struct qt_caller *caller)
{
	return caller > shadow->callers.at ? caller[-1].callee : caller->address;
}

/* A landing pad comes after its function's entry, and mostly after the calls that it serves. */
static uint64_t
remoteness(uint64_t address, const struct qt_site *pad)
{
	return distance(address, pad->address) + (address > pad->address ? UINT32_MAX : 0);
}

/* For a landing pad without a symbol: the latest call of the nearest function. */
static const struct qt_caller *
find_by_landing(const struct qt_shadow_stack *shadow, const struct qt_site *pad)
{
	const struct qt_caller *nearest = nullptr;
	uint64_t least = UINT64_MAX;

	for (struct qt_caller *caller = top(shadow);
		caller != nullptr && caller->kind < QT_SUSPENDED_EXCEPTION;
		caller = under(shadow, caller)) {
		const uint64_t gap = min_u64(remoteness(caller->address, pad),
			remoteness(entry_of(shadow, caller), pad));

		if (caller->frame == pad->frame && gap < least && !is_unwound(shadow, caller)) {
			least = gap;
			nearest = caller;
		}
	}
	for (const struct qt_caller *caller = top(shadow); nearest != nullptr && caller > nearest;
		caller--)
		if (entry_of(shadow, caller) == entry_of(shadow, nearest) &&
			!is_unwound(shadow, caller))
			return caller;
	return nearest;
}

/*
 * For any other site without a symbol. A return may also go to the nearest of two likely callers:
 * one after it, as for longjmp, or the top one before it, as for a Thumb switch helper.
 */
static const struct qt_caller *
find_by_distance(const struct qt_shadow_stack *shadow, const struct qt_site *site)
{
	const bool is_return = shadow->site.flow == QT_FLOW_RETURN ||
		(site->follows_call &&
			distance(site->address, shadow->site.address) > FUNCTION_DISTANCE);
	uint64_t least = is_return ? FUNCTION_DISTANCE : 1;
	const struct qt_caller *nearest = nullptr;
	struct qt_caller *caller = top(shadow);

	for (int i = 0; i < BLIND_SEARCH_CALLERS && caller != nullptr &&
		caller->kind < QT_SUSPENDED_EXCEPTION;
		i++, caller = under(shadow, caller)) {
		const bool is_likely = caller->address < site->address ?
			i == 0 :
			caller->address == site->address || site->follows_call;

		if (is_likely && distance(caller->address, site->address) < least) {
			least = distance(caller->address, site->address);
			nearest = caller;
		}
	}
	return nearest;
}

const struct qt_caller *
qt_shadow_find_caller(const struct qt_shadow_stack *shadow, const struct qt_site *site)
{
	if (site->has_symbol)
		return find_by_symbol(shadow, site);

	const struct qt_caller *const caller = shadow->site.is_unwinder ?
		find_by_landing(shadow, site) :
		nullptr;

	return caller != nullptr ? caller : find_by_distance(shadow, site);
}
