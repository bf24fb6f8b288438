/*
 * Tells a message that is stored already from one that merely reads the same. Within one pass over
 * a log, each stored row can stand for one message only, so two equal messages stay two rows
 * however often, and from however many sources, they are read.
 */
#pragma once

#include "model/fact.h"
#include "store/store.h"

typedef struct Repeats Repeats;

/* For the table `report` or `event`. */
NEVER_NULL Repeats *repeats_new(Store *store, const char *table, int64_t server_id);
void repeats_free(Repeats *repeats);

/* Call at the start of each transaction, since another process may have written meanwhile. */
bool repeats_resume(Repeats *repeats, Error *error);

/* Starts a new pass. The rows of the former one must have been inserted. */
void repeats_start_pass(Repeats *repeats);

typedef enum Novelty {
    NOVELTY_NEW, /* the caller must insert it next, leaving its id to SQLite */
    NOVELTY_KNOWN,
    NOVELTY_RETIMED, /* known, and its guessed time has now been corrected */
} Novelty;

bool repeats_check(Repeats *repeats, const Origin *origin, Novelty *novelty, Error *error);

/* The highest id in the table. */
int64_t repeats_last_id(const Repeats *repeats);

/* UNKNOWN if the time is certain. */
int64_t repeats_loose_key(const Origin *origin);
