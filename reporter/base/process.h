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
    /* run as this user, which needs root; NULL stays as we are */
    const ProcessUser *user;
    bool own_group;                     /* a new process group, so Ctrl-C does not reach it */
    int stdin_fd, stdout_fd, stderr_fd; /* 0 stands for /dev/null */
    void (*before_exec)(void *context); /* runs in the child, after the change of user */
    void *context;
} ProcessSpec;

/* The path of a program on PATH, which the caller frees, or NULL. */
char *process_find(const char *name);

/* A pipe with close-on-exec set on both ends. */
bool process_pipe(int ends[2], Error *error);

/* Fails, leaving no child, if the program cannot be run. */
bool process_start(const ProcessSpec *spec, pid_t *pid, Error *error);

/* Waits for the child, even through signals. Returns its exit status, or 128 + its signal. */
int process_wait(pid_t pid);

typedef struct ProcessResult {
    int status; /* as from process_wait */
    Buffer output, errors;
} ProcessResult;

/*
 * Runs a program to its end, feeding it `input` and collecting what it prints; the descriptors of
 * `spec` are ignored. Returns true whatever its exit status. If a deferred signal (interrupt.h)
 * arrives meanwhile, it kills the child and fails. Free the result in either case.
 */
bool process_run(const ProcessSpec *spec, Slice input, ProcessResult *result, Error *error);
void process_result_free(ProcessResult *result);
