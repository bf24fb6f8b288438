/* A run's private folder under TMPDIR. It is locked, so that a later run can tell a leftover. */
#pragma once

#include "base/notice.h"
#include "base/process.h"

/* The folder of a cluster's data, inside a folder of the scratch folder. */
#define SCRATCH_DATA "data"

typedef struct Scratch {
    char *path;
    int lock_fd;
} Scratch;

/*
 * Removes what killed runs have left, and makes the folder. With `for_cluster` it is put where a
 * server can use it, which TMPDIR may not be.
 */
bool scratch_open(Scratch *scratch, bool for_cluster, const Notifier *notifier, Error *error);

/* Makes an empty private folder inside, for `owner` if not NULL. The caller frees the path. */
char *scratch_folder(const Scratch *scratch, const char *name, const ProcessUser *owner,
                     Error *error);

/* Fails if the disk is full: a server's log may then have lost lines without a word. */
bool scratch_check_space(const Scratch *scratch, Error *error);

/* Removes a folder and all that it holds, following no link. False if something stays. */
bool scratch_remove(const char *path);

void scratch_close(Scratch *scratch, const Notifier *notifier);
