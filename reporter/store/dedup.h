/*
 * Tells a message that is stored already from one that merely reads the same. Within one pass over
 * a log, each stored row can stand for one message only, so two equal messages stay two rows
 * however often, and from however many sources, they are read.
 */
#pragma once

#include "model/fact.h"
#include "store/store.h"

typedef struct Dedup Dedup;

/* For the table `report` or `event`. */
NEVER_NULL Dedup *dedup_new(Store *store, const char *table, int64_t server_id);
void dedup_free(Dedup *dedup);

/* Call before the first check, after deleting rows, and when another program has written. */
bool dedup_resume(Dedup *dedup, Error *error);

/* Starts a new pass. The rows of the former one must have been inserted. */
void dedup_start_pass(Dedup *dedup);

typedef enum Novelty {
    NOVELTY_NEW, /* the caller must insert it next, leaving its id to SQLite */
    NOVELTY_KNOWN,
    NOVELTY_RETIMED, /* known, and its guessed time has now been corrected */
} Novelty;

/*
 * `relation_id` may be UNKNOWN. It tells apart cancellations without a pid, whose identity leaves
 * out the table, since a copy may lack the CONTEXT that names it.
 */
bool dedup_check(Dedup *dedup, const Origin *origin, int64_t relation_id, Novelty *novelty,
                 Error *error);

/* The row that the last dedup_check matched, or that its caller is to insert. */
int64_t dedup_checked_id(const Dedup *dedup);

/* Notes that a row was inserted without a check. */
void dedup_skip_id(Dedup *dedup);

/* The second forgets all checks since the first. Call dedup_resume after it. */
void dedup_save(Dedup *dedup);
void dedup_restore(Dedup *dedup);

/* What to find a message by if its time is unknown or a guess. UNKNOWN if the time is certain. */
int64_t dedup_loose_key(const Origin *origin);
