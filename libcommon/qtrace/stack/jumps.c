/* Which open call a jump goes back to, when it is no plain return. */
#include "qtrace/stack/callers.h"

/* Without symbols, places as near as this are taken to be in one function. */
constexpr int FUNCTION_DISTANCE = 4096;
/* Then every jump also starts a search, which deep recursion must not make slow. */
constexpr int BLIND_SEARCH_LINKS = 256;

/* Whether a link's function has run its cleanup, and passed a C++ exception on. */
static bool
is_unwound(const struct qt_chain *chain, const struct qt_link *link)
{
	return link == top(chain) ? chain->site.unwinds_caller : link[1].unwinds_caller;
}

/*
 * The topmost link that waits for exactly a site, or else for its function. The kernel does not
 * return to the program's links, and only exactly to those under a nested exception.
 */
static const struct qt_link *
find_by_symbol(const struct qt_chain *chain, const struct qt_site *site)
{
	const struct qt_link *in_function = nullptr;
	bool is_under_mark = false;

	for (struct qt_link *link = top(chain); link != nullptr && link->kind < QT_LINK_EXCEPTION;
		link = under(chain, link)) {
		if (is_unwound(chain, link))
			continue;
		if (link->address == site->address)
			return link;
		if (in_function == nullptr && !is_under_mark && link->frame == site->frame)
			in_function = link;
		is_under_mark |= link->kind == QT_LINK_NESTED;
	}
	return in_function;
}

/* Where the function of a link was entered, as far as the trace shows. */
static uint64_t
entry_of(const struct qt_chain *chain, const struct qt_link *link)
{
	return link > chain->links ? link[-1].callee : link->address;
}

/* A landing pad comes after its function's entry, and mostly after the calls that it serves. */
static uint64_t
remoteness(uint64_t address, const struct qt_site *pad)
{
	return distance(address, pad->address) + (address > pad->address ? UINT32_MAX : 0);
}

/* For a landing pad without a symbol: the latest call of the nearest function. */
static const struct qt_link *
find_by_landing(const struct qt_chain *chain, const struct qt_site *pad)
{
	const struct qt_link *nearest = nullptr;
	uint64_t least = UINT64_MAX;

	for (struct qt_link *link = top(chain); link != nullptr && link->kind < QT_LINK_EXCEPTION;
		link = under(chain, link)) {
		const uint64_t gap = min_u64(
			remoteness(link->address, pad), remoteness(entry_of(chain, link), pad));

		if (link->frame == pad->frame && gap < least && !is_unwound(chain, link)) {
			least = gap;
			nearest = link;
		}
	}
	for (const struct qt_link *link = top(chain); nearest != nullptr && link > nearest; link--)
		if (entry_of(chain, link) == entry_of(chain, nearest) && !is_unwound(chain, link))
			return link;
	return nearest;
}

/*
 * For any other site without a symbol. A return may also go to the nearest of two likely links:
 * one after it, as for longjmp, or the top one before it, as for a Thumb switch helper.
 */
static const struct qt_link *
find_by_distance(const struct qt_chain *chain, const struct qt_site *site)
{
	const bool is_return = chain->site.flow == QT_FLOW_RETURN ||
		(site->follows_call &&
			distance(site->address, chain->site.address) > FUNCTION_DISTANCE);
	uint64_t least = is_return ? FUNCTION_DISTANCE : 1;
	const struct qt_link *nearest = nullptr;
	struct qt_link *link = top(chain);

	for (int i = 0; i < BLIND_SEARCH_LINKS && link != nullptr && link->kind < QT_LINK_EXCEPTION;
		i++, link = under(chain, link)) {
		const bool is_likely = link->address < site->address ?
			i == 0 :
			link->address == site->address || site->follows_call;

		if (is_likely && distance(link->address, site->address) < least) {
			least = distance(link->address, site->address);
			nearest = link;
		}
	}
	return nearest;
}

const struct qt_link *
qt_chain_find_link(const struct qt_chain *chain, const struct qt_site *site)
{
	if (site->has_symbol)
		return find_by_symbol(chain, site);

	const struct qt_link *const link = chain->site.is_unwinder ? find_by_landing(chain, site) :
								     nullptr;

	return link != nullptr ? link : find_by_distance(chain, site);
}
