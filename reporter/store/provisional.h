/*
 * Keeps track of provisional rows of `report` or `event`, for store/facts.c.
 *
 * A log that pauses is previewed: its newest facts are stored as they would be if it ended there.
 * Each comes again, in the next preview and at last as a final fact. While they come unchanged and
 * in the same order, their rows stay. At the first difference, that row and those after it are
 * deleted, and the facts are stored anew. So the rows end as if the log had never paused.
 *
 * An interrupted ingest leaves its provisional rows, listed in the table `provisional_fact`. A
 * later ingest that meets one of these facts in an amended form replaces the row.
 */
#pragma once

#include "store/dedup.h"

typedef struct Provisional Provisional;

/* `table` is "report" or "event". */
NEVER_NULL Provisional *provisional_new(Store *store, const char *table);
void provisional_free(Provisional *self);

/* Call before the first fact, and when the Dedup, which is borrowed, or the server's id changes. */
bool provisional_attach(Provisional *self, Dedup *dedup, int64_t server_id, Error *error);

/* False if a final fact can be stored without any of the calls below. */
bool provisional_any(const Provisional *self);

/* The facts between these calls are provisional. Before the end, retract those not repeated. */
void provisional_begin_preview(Provisional *self);
void provisional_end_preview(Provisional *self);

/*
 * Whether a fact with this content hash is the one due next. If so, pass it instead of storing it.
 */
bool provisional_is_due(const Provisional *self, uint64_t content);
bool provisional_pass(Provisional *self, Error *error);

/* What a call has undone. */
typedef struct Retracted {
    size_t by_novelty[NOVELTY_COUNT]; /* this ingest's facts, by what dedup_check had said */
    bool deleted_rows;
} Retracted;

/* The two that follow delete rows, so all earlier facts must have been inserted. */

/* Takes back the fact that is due, and all after it. */
bool provisional_retract(Provisional *self, Retracted *retracted, Error *error);

/* Call before storing a fact: deletes another ingest's row for an earlier form of it. */
bool provisional_replace_leftover(Provisional *self, FactHashes hashes, Retracted *retracted,
                                  Error *error);

/* False if those two would do nothing, before the fact `next`, which may be NULL. */
bool provisional_is_outdated(const Provisional *self, const FactHashes *next);

/* In a preview, call these for the fact that dedup_check has just seen, and for each rewind. */
bool provisional_add(Provisional *self, int64_t source_id, FactHashes hashes, Novelty novelty,
                     Error *error);
void provisional_add_rewind(Provisional *self);

/* The content hash that stands for a rewind. */
#define PROVISIONAL_REWIND 0

/* At the end of a source: its rows that are still provisional are left to a later ingest. */
void provisional_abandon(Provisional *self);
