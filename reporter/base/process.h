/* Child processes, always started from an argument vector. */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"

typedef struct ProcessUser {
    uid_t uid;
    gid_t gid;
} ProcessUser;

/* Only `argv` is required. */
typedef struct ProcessSpec {
    char *const *argv;        /* argv[0] is a path, or a name on PATH */
    char *const *environment; /* NULL inherits ours */
    const char *directory;
    const ProcessUser *user;            /* for root: run as this user */
    bool own_group;                     /* out of the reach of the terminal's Ctrl-C */
    int stdin_fd, stdout_fd, stderr_fd; /* 0 stands for /dev/null */
    void (*before_exec)(void *context); /* runs in the child, after the change of user */
    void *context;
} ProcessSpec;

/* The path of a program on PATH, which the caller frees, or NULL. */
char *process_find(const char *name);

/* A pipe whose ends no child inherits unasked. */
bool process_pipe(int ends[2], Error *error);

/* Fails, leaving no child, if the program cannot be run. */
bool process_start(const ProcessSpec *spec, pid_t *pid, Error *error);

/* Waits whatever signals arrive. Returns the exit status, or 128 + the signal that ended it. */
int process_wait(pid_t pid);

typedef struct ProcessResult {
    int status; /* as from process_wait */
    Buffer output, errors;
} ProcessResult;

/*
 * Runs a program to its end, feeding it `input` and collecting what it prints; the descriptors of
 * `spec` are ignored. A status other than 0 is not a failure. A deferred signal that arrives
 * meanwhile is: the child is then ended. Free the result in either case.
 */
bool process_run(const ProcessSpec *spec, Slice input, ProcessResult *result, Error *error);
void process_result_free(ProcessResult *result);
