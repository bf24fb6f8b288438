/* Reads what the file knows of a server's settings, for model/settings_history.h. */
#pragma once

#include "model/settings_history.h"
#include "store/store.h"

/*
 * A source of format 1 that was given settings, and the first source that was given the very same.
 */
typedef struct GivenSource {
    int64_t source_id, given_to;
    char *settings; /* as one text, to compare by */
} GivenSource;

typedef struct StoredEvidence {
    SettingsEvidence settings;
    GivenSource *sources; /* by source_id */
    size_t source_count;
} StoredEvidence;

/* Always free the evidence. */
bool evidence_read(Store *store, int64_t server_id, StoredEvidence *evidence, Error *error);
void evidence_free(StoredEvidence *evidence);

/* See SettingsGroup. */
int64_t evidence_given_to(const StoredEvidence *evidence, int64_t source_id);
