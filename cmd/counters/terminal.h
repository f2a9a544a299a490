/*
 * The whole screen of the terminal on standard output, and its keys. The terminal is given back as
 * it was on any exit but SIGKILL, and for the time of a Ctrl-Z. It needs only the escape sequences
 * that every terminal has today; a curses library would slow the start of every other mode.
 */
#pragma once

#include "base/report.h"

/* Any other key is its byte. */
enum terminal_event {
	EVENT_TIMEOUT = 256,
	EVENT_REDRAW, /* the size has changed, or the screen was lent out */
	EVENT_HANGUP,
	KEY_UP,
	KEY_DOWN,
	KEY_PAGE_UP,
	KEY_PAGE_DOWN,
	KEY_HOME,
	KEY_END,
	KEY_OTHER,
};

#define CONTROL(letter) ((letter) & 0x1f)
constexpr int KEY_ESCAPE = 0x1b;
constexpr int KEY_DELETE = 0x7f;

#define MOVE_HOME "\033[H"
#define MOVE_TO_ROW "\033[%zuH"    /* from 1 */
#define MOVE_TO_COLUMN "\033[%zuG" /* likewise */
#define ERASE_LINE "\033[2K"
#define ERASE_BELOW "\033[J"
#define STYLE_PLAIN "\033[m"
#define STYLE_BOLD "\033[1m"
#define STYLE_REVERSE "\033[7m"

struct terminal_size {
	size_t rows, columns;
};

/* Returns false after reporting why not. */
[[nodiscard]] bool terminal_take(struct report *);
void terminal_give_back(void);

struct terminal_size terminal_size(void);
void terminal_write(struct text);

/* The next key or event. The timeout is in microseconds, or NUMBER_NONE. */
int terminal_wait(uint64_t timeout);
