/*
 * An output stream that never waits for its reader. A command holds a lock on the results file
 * while it prints, so `avreport export | less` would otherwise keep every writer out. What the
 * reader is not ready for goes to a temporary file, and follows when the stream is closed.
 */
#pragma once

#include <stdio.h>

/* fclose waits for the reader, and fails if any write did. `fd` stays open. NULL without memory. */
FILE *spool_open(int fd);
