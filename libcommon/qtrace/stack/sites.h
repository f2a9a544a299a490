/* What call stacks need to know of each block: its function, and how it ends. */
#pragma once

#include "base/stacks.h"
#include "qtrace/functions.h"
#include "sym/lists.h"

/* A frame is the number of a name. One without a symbol is named [file], or not at all. */
constexpr int QT_FRAME_UNKNOWN = 0;

/*
 * A label is what a reader wants to know of a site: its frame, or its number in a table of
 * functions, or with this bit a chain: the stack of its frame and the functions inlined there.
 */
constexpr uint32_t QT_LABEL_CHAIN = UINT32_C(1) << 31;

struct qt_site {
	uint64_t address; /* NUMBER_UNKNOWN if the trace has lost the block */
	uint64_t end;
	uint64_t branch_target; /* its end, unless that is a branch to a fixed address */
	uint64_t *unnamed;      /* as in struct qt_location */
	uint32_t frame;
	uint32_t label; /* a chain is that of the last instruction */
	enum qt_flow flow : 8;
	bool has_symbol : 1; /* that of a function, and not just .text or .plt */
	bool starts_symbol : 1;
	bool is_unwinder : 1;     /* it may jump to the landing pad of a C++ exception */
	bool unwinds_caller : 1;  /* its function passes such an exception on, after a cleanup */
	bool switches_stacks : 1; /* its function ends on another stack */
	bool follows_call : 1;    /* in some process, at some time */
	bool is_kernel : 1;       /* it runs in kernel mode */
	bool hides_signals : 1;   /* the trace has no kernel, so a handler may follow unannounced */
	bool is_one_word : 1;
	bool is_selected : 1;
};

struct qt_sites {
	struct qt_trace *trace;
	struct qt_locator *locator;
	struct range selected;

	/* For the caller to set. */
	bool marks_kernel;                   /* see QT_INTERVAL_MARK_KERNEL */
	bool has_chains;                     /* as labels */
	struct qt_function_table *functions; /* for labels, or NULL */

	const struct qt_memory *memory;
	uint32_t context;

	/* By block. A key is a context, a frame or function, and two flags, packed to be compared
	 * at once. */
	struct qt_site *sites;
	uint64_t *keys;
	size_t count;
	struct qt_site lost;

	struct table return_addresses;
	struct table frames;
	struct buffer name;

	struct stack_tree chains;
	uint32_t *word_labels; /* of the blocks that have sites, if those are chains */
	size_t word_capacity;
	struct sym_list inlined;
};

/*
 * A block's number is the same in every process, so its site holds only in one context: the state
 * of a memory, or for the kernel's code this one.
 */
constexpr uint32_t QT_ANY_CONTEXT = UINT32_MAX;

static inline uint32_t
qt_context_of(const struct qt_memory *memory)
{
	return memory != nullptr ? memory->changed : QT_ANY_CONTEXT - 1;
}

/* Whether what was learned in one context holds in the present one. */
static ALWAYS_INLINE bool
qt_context_holds(uint32_t learned, uint32_t present)
{
	return likely(learned == present || learned == QT_ANY_CONTEXT);
}

enum { QT_KEY_MAY_LEAVE = 1 << 0, QT_KEY_SELECTED = 1 << 1 };

/* The trace's code must be loaded. */
void qt_sites_init(
	struct qt_sites *, struct qt_trace *, struct qt_locator *, struct range selected);
void qt_sites_free(struct qt_sites *);

/* Say which memory the lookups that follow are about, as it now stands; NULL if it is unknown. */
void qt_sites_switch_to(struct qt_sites *, const struct qt_memory *);

/* The slow half of qt_site_of_block. */
const struct qt_site *qt_sites_learn(struct qt_sites *, uint32_t block);

/* For a place where a thread was about to go on; only the function is known. */
struct qt_site qt_site_of_address(struct qt_sites *, uint64_t address);

/* The frame for a symbol in a file. Either may have NULL bytes. */
uint32_t qt_sites_frame(struct qt_sites *, struct text symbol, struct text object);

/* Valid until the next frame is added. */
struct text qt_sites_frame_name(const struct qt_sites *, uint32_t frame);

static ALWAYS_INLINE const struct qt_site *
qt_site_of_block(struct qt_sites *sites, uint32_t block)
{
	if (likely(block < sites->count) &&
		qt_context_holds((uint32_t)(sites->keys[block] >> 32), sites->context))
		return &sites->sites[block];
	return qt_sites_learn(sites, block);
}

/*
 * How many blocks, from a first one whose site has been asked for, lead to one another inside one
 * function and are selected alike. Most blocks do, and this loop is all that they cost.
 */
static ALWAYS_INLINE size_t
qt_sites_run_length(const struct qt_sites *sites, const uint32_t *blocks, size_t limit)
{
	if (blocks[0] >= sites->count || (sites->keys[blocks[0]] & QT_KEY_MAY_LEAVE))
		return 1;

	const uint64_t key = sites->keys[blocks[0]];
	size_t length = 1;

	for (; length < limit && blocks[length] < sites->count; length++)
		if (sites->keys[blocks[length]] != key)
			return length + (sites->keys[blocks[length]] == (key | QT_KEY_MAY_LEAVE));
	return length;
}
