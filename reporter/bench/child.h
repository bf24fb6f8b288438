/* A program that runs beside us: out of the terminal's reach, and never outliving us. */
#pragma once

#include "base/process.h"

/* `{0}` is a child that does not run. */
typedef struct Child {
    pid_t pid;  /* 0 once it has been waited for */
    int status; /* then as from process_wait */
} Child;

bool child_start(Child *child, ProcessSpec spec, Error *error);

/* With both its streams going to a new file. */
bool child_start_logged(Child *child, ProcessSpec spec, const char *log_path, Error *error);

bool child_running(Child *child);

/* Sends the signal, if not 0, to the child's group and waits for it, with SIGKILL if that takes
 * long. */
void child_stop(Child *child, int signal);

/* An empty private file for a child to write to, or -1. */
int child_open_output(const char *path, Error *error);

/* The last lines of what a child wrote, short enough for an error's detail. */
Slice child_last_lines(Slice output);

/* Returns early if a signal arrives. */
void pause_for(double seconds);
