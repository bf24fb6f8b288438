/*
 * A child process that runs in the background. It has its own process group, so Ctrl-C reaches only
 * us, and on Linux it is ended if we die.
 */
#pragma once

#include "base/process.h"

/* `{0}` means that no process runs. */
typedef struct Child {
    pid_t pid;  /* 0 once it has been waited for */
    int status; /* the result of process_wait, once `pid` is 0 */
} Child;

bool child_start(Child *child, ProcessSpec spec, Error *error);

/* Like child_start, with standard output and standard error going to a new file. */
bool child_start_logged(Child *child, ProcessSpec spec, const char *log_path, Error *error);

/* Does not block. Reaps the child and sets `status` if it has ended. */
bool child_running(Child *child);

/*
 * Sends `signal`, unless it is 0, to the child's process group and waits for the child to end.
 * After ten seconds it sends SIGKILL.
 */
void child_stop(Child *child, int signal);

/* Creates or empties a file that only we can read. Returns its descriptor, or -1 on failure. */
int child_open_output(const char *path, Error *error);

/* The last lines of what a child wrote, short enough for an error's detail. */
Slice child_last_lines(Slice output);
