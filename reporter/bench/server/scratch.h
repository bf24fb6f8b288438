/*
 * A run's private temporary folder. The run holds a lock on a file in it, so a later run knows that
 * an unlocked folder was left by a killed run.
 */
#pragma once

#include "base/notice.h"
#include "base/process.h"

/* The name of a cluster's data directory, which is SCRATCH/CLUSTER/data. */
#define SCRATCH_DATA "data"

typedef struct Scratch {
    char *path;
    int lock_fd;
} Scratch;

/*
 * Removes the folders of killed runs, and makes a new one under TMPDIR. With `for_cluster` it uses
 * /tmp instead if a server could not run under TMPDIR. Without a TMPDIR it uses /dev/shm, if
 * `memory_bytes` is above 0 and there is that much room, and else /tmp.
 */
bool scratch_open(Scratch *scratch, bool for_cluster, double memory_bytes, const Notifier *notifier,
                  Error *error);

/*
 * Makes an empty private subfolder, owned by `owner` unless that is NULL. Returns a path to free,
 * or NULL on failure.
 */
char *scratch_folder(const Scratch *scratch, const char *name, const ProcessUser *owner,
                     Error *error);

/* Fails if the disk is full, because a server then silently loses lines of its log. */
bool scratch_check_space(const Scratch *scratch, Error *error);

/* Removes a folder and all that it holds, following no link. False if something stays. */
bool scratch_remove(const char *path);

/* Removes the folder. Safe on `{0}` and after a failed scratch_open. */
void scratch_close(Scratch *scratch, const Notifier *notifier);
