/* Result lines from someone's own script, as a run that can be compared. */
#pragma once

#include "base/notice.h"
#include "model/trial.h"
#include "store/store.h"

typedef struct ImportOptions {
    const char *label; /* the file's name, for messages */
    const char *variant_key;
    const char *baseline; /* NULL for the first variant seen */
    StringList metrics;   /* keys that are metrics besides ours */
    StringList ignored;   /* keys that are neither metrics nor parameters */
} ImportOptions;

typedef struct Import {
    Trial *trials; /* in the order of the lines */
    size_t count, capacity;
    StringList variants; /* the baseline first */
    size_t malformed;    /* lines that were left out */
    StringList texts;    /* what the trials borrow */
} Import;

/*
 * The k-th line of one variant pairs with the k-th of another at the same parameters, unless the
 * lines say otherwise with `rep=`. Each malformed line is named in a warning and left out. Fails
 * if no result remains. Start from {0}, and free the import in either case.
 */
bool import_read(int fd, const ImportOptions *options, const Notifier *notifier, Import *import,
                 Error *error);

/* Stores all of it or nothing. */
bool import_store(Store *store, Import *import, const char *command, int64_t *run_id, Error *error);

void import_free(Import *import);
