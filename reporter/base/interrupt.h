/*
 * By default a signal ends the program at once, which SQLite's journal makes safe. Work that has
 * something to undo defers signals, polls for them, and unwinds through its ordinary error path.
 */
#pragma once

#include "base/error.h"

/*
 * From now on SIGINT, SIGTERM, SIGHUP, SIGQUIT and SIGPIPE are only recorded, and make a blocked
 * system call return EINTR. Once the command has returned, main exits with 128 + the signal.
 */
void interrupt_defer(void);

/* The first signal recorded, or 0. */
int interrupt_signal(void);

/* How many have been recorded. A second one means that the user will not wait for clean-up. */
int interrupt_count(void);

/* Fails once a signal has been recorded. */
bool interrupt_check(Error *error);

/* Sleeps, but returns early if a signal arrives. */
void pause_for(double seconds);
