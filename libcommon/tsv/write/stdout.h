/*
 * Bytes to standard output. A failure ends the program: quietly on a closed pipe, else with status
 * 2. A signal to stop takes effect at the end of a line.
 */
#pragma once

#include <signal.h>

#include "base/text.h"

void stdout_write(struct text);
void stdout_close(void);

/* Interrupt, termination and hangup, but for any that is ignored, as under nohup. */
void stopping_signals(sigset_t *);

/* End as that signal does by default, once it is not blocked. */
void die_of(int signal_number);
