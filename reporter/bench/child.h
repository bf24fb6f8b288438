/* A program that runs beside us: out of the terminal's reach, and never outliving us. */
#pragma once

#include "base/process.h"

/* `{0}` is a child that does not run. */
typedef struct Child {
    pid_t pid;  /* 0 once it has been waited for */
    int status; /* then as from process_wait */
} Child;

bool child_start(Child *child, ProcessSpec spec, Error *error);
bool child_running(Child *child);

/* Sends the signal to the child's group and waits for it, with SIGKILL if that takes long. */
void child_stop(Child *child, int signal);

/* Like process_run, but a status other than 0 fails, with the end of its errors as the detail. */
bool child_run(ProcessSpec spec, Error *error);

/* An empty private file for a child to write to, or -1. */
int child_open_output(const char *path, Error *error);

/* The last lines of what a child wrote, short enough for an error's detail. */
Slice child_last_lines(Slice output);

/* Returns early if a signal arrives. */
void pause_for(double seconds);
