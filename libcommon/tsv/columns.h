/* The one vocabulary of column names. */
#pragma once

#include "base/text.h"

/*
 * Headers are recognised by these words, so the list also holds the ones that are reserved for
 * tools to come: adding a word later could turn somebody's first row into a header.
 */
/* clang-format off */
#define VOCABULARY(X) \
	X(ADDR, addr) X(AFTER, after) X(ALIASES, aliases) X(ARCHIVE, archive) X(ARG, arg) \
	X(ARGS, args) X(ASM, asm) X(AT, at) \
	X(BB, bb) X(BB_TIME, bb_time) X(BEFORE, before) X(BORN, born) \
	X(CALLEE, callee) X(CALLER, caller) X(CALLS, calls) X(CATEGORY, category) \
	X(CHECK, check) X(CLASS, class) X(CLASS_RETAINED, class_retained) X(CODE, code) \
	X(COUNT, count) X(CYCLES, cycles) \
	X(DATA, data) X(DELTA, delta) X(DEPTH, depth) X(DIED, died) X(DIRTY, dirty) \
	X(DOMINATOR, dominator) X(DURATION, duration) \
	X(END, end) X(ENTRY, entry) X(EPOCH, epoch) X(EVENT, event) X(EVENTS, events) \
	X(FAULT_ADDR, fault_addr) X(FILE, file) X(FILE_OFFSET, file_offset) X(FIRST, first) \
	X(FLASH, flash) X(FRAME, frame) X(FREE, free) X(FROM, from) X(FROM_CLASS, from_class) \
	X(FUNCTION, function) \
	X(HIGH, high) \
	X(INLINED, inlined) X(INLINED_AT, inlined_at) X(INSNS, insns) X(ISA, isa) \
	X(JS, js) \
	X(KEY, key) X(KIND, kind) \
	X(LENGTH, length) X(LINE, line) X(LOAD_ADDR, load_addr) X(LOCATION, location) \
	X(LOG, log) X(LOW, low) \
	X(MAP, map) X(MAX, max) X(METHOD, method) X(MISS, miss) X(MODE, mode) \
	X(MODIFIER, modifier) \
	X(NAME, name) \
	X(OBJECT, object) X(OFFSET, offset) X(OP, op) X(OWNERS, owners) \
	X(PARENT, parent) X(PERIOD, period) X(PERMS, perms) X(PID, pid) X(PROCESS, process) \
	X(PSS, pss) \
	X(RAM, ram) X(RAW, raw) X(REACHABLE, reachable) X(REASON, reason) X(RECNUM, recnum) \
	X(REGION, region) X(RESULT, result) X(RETAINED, retained) X(RSS, rss) \
	X(RUNTIME, runtime) \
	X(SAVED, saved) X(SCRIPT, script) X(SECONDS, seconds) X(SECTION, section) X(SELF, self) \
	X(SIGNAL, signal) X(SIZE, size) X(SLOT, slot) X(SOURCE, source) X(STACK, stack) \
	X(START, start) X(STATE, state) X(STATUS, status) X(STORED_PC, stored_pc) X(SWAP, swap) \
	X(SYMBOL, symbol) \
	X(TARGET, target) X(TEXT, text) X(TGID, tgid) X(THREAD, thread) X(TIER, tier) \
	X(TIME, time) X(TO, to) X(TO_CLASS, to_class) X(TOTAL, total) X(TYPE, type) \
	X(UNIT, unit) X(USED, used) \
	X(VALUE, value) \
	X(WASTED, wasted) X(WORD, word)
/* clang-format on */

#define COLUMN_ID(id, name) COL_##id,
enum column { COL_NONE, VOCABULARY(COLUMN_ID) COLUMN_COUNT };
#undef COLUMN_ID

const char *column_name(enum column);

/* COL_NONE if the name, in any case, is not in the vocabulary. */
enum column column_named(struct text);

/* Weights are what -s adds up. */
bool column_is_weight(enum column);

/* What a column may hold: no words, some fixed words, or text that could spell a column's name. */
enum column_content { CONTENT_NUMBERS, CONTENT_WORDS, CONTENT_TEXT };

enum column_content column_content(enum column);

/*
 * Whether its rows hold each other's weight, as a caller's does its callee's, so no sum is a whole.
 */
bool column_is_inclusive(enum column);
