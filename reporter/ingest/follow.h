/*
 * Keeps up with logs that are still being written. Each call is a pass: it lists the files, and
 * ingests those that have changed, from their bookmarks on. All that must last is in the results
 * file, so rotation, a restart and `kill -9` are no special cases.
 */
#pragma once

#include "ingest/ingest.h"
#include "pg/connection.h"

typedef struct Follower Follower;

/*
 * The options are copied, and what they point to is borrowed. Their settings are stored with the
 * first log. Each pass adds to `summary`, which starts as INGEST_SUMMARY_EMPTY. A warning or a
 * file's failure is told once a day at most. Returns NULL on failure.
 */
Follower *follower_new(const IngestOptions *options, IngestSummary *summary, Error *error);
void follower_free(Follower *self);

/* Fails unless each path is a file or a folder. Later they may vanish and come back. */
bool follower_check_paths(const char *const *paths, size_t path_count, Error *error);

/* One pass over folders, and over files with their rotations. Fails if nothing can be stored. */
bool follower_read_paths(Follower *self, const char *const *paths, size_t path_count, Error *error);

typedef enum ServerLogOutcome {
    SERVER_LOG_READ,
    SERVER_LOG_BEHIND,      /* the time was up; the next call goes on */
    SERVER_LOG_UNAVAILABLE, /* no collector, or the role may not; the error gives the remedy */
    SERVER_LOG_FAILED,      /* as when the connection is lost; the next call goes on */
    SERVER_LOG_NOT_STORED,  /* the results file has failed */
} ServerLogOutcome;

/*
 * One pass over the files of a server's log collector, for about `limit_s` at most, which may be
 * INFINITY. `location` names the server in messages and in `sources`. With nothing new it costs
 * two small queries, and does not touch the results file. Call it outside a transaction.
 */
ServerLogOutcome follower_read_server(Follower *self, Connection *connection, const char *location,
                                      double limit_s, Error *error);
