/* qt-record stands where its program would, so it gets signals that are meant for that. */
#pragma once

#include "record/program.h"

/* From now on pass them on, to a program that has been started. Its end interrupts a sleep. */
void rec_signals_relay(const struct rec_program *);

/* Signals come until the process has exited, so call this before the program's struct is gone. */
void rec_signals_forget(void);

/* Whether one has come since the program ended, to stop the wait for its children. */
bool rec_signals_say_stop(void);
