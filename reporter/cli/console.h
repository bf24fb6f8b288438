/* What the program says on standard error, and how it treats a terminal. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "base/notice.h"

/* Prints notices on standard error. Use it from one thread at a time. */
extern const Notifier console_notifier;

void console_error(const Error *error);

/* The stream's columns if it is a terminal, else 0. */
size_t console_width(FILE *stream);

/* Standard output, for printing while the results file is open. See output/spool.h. */
FILE *console_output(void);

/* Waits until the reader has all that was printed. False, with errno set, if a write failed. */
bool console_finish_output(void);
