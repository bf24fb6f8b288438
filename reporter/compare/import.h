/* Reads key=value result lines from a user's own script, and stores them as a run to compare. */
#pragma once

#include "base/notice.h"
#include "model/trial.h"
#include "store/store.h"

typedef struct ImportOptions {
    const char *label;       /* the file's name, for messages */
    const char *variant_key; /* the key whose value names the variant */
    const char *baseline;    /* NULL for the first variant seen */
    StringList metrics;      /* keys that are metrics besides ours */
    StringList ignored;      /* keys that are neither metrics nor parameters */
} ImportOptions;

typedef struct Import {
    Trial *trials; /* in the order of the lines */
    size_t count, capacity;
    StringList variants; /* the baseline first */
    size_t malformed;    /* lines that were left out */
    StringList texts;    /* owns the strings that the trials point to */
} Import;

/*
 * Reads `fd` to its end. At equal parameters, the k-th line of one variant pairs with the k-th line
 * of another, unless the lines have `rep=`. Each malformed line is named in a warning and left out.
 * Fails if no result remains. Start from {0}, and call import_free even after a failure.
 */
bool import_read(int fd, const ImportOptions *options, const Notifier *notifier, Import *import,
                 Error *error);

/* Stores the import as a new run, in one transaction. `command` repeats the import. */
bool import_store(Store *store, Import *import, const char *command, int64_t *run_id, Error *error);

void import_free(Import *import);
