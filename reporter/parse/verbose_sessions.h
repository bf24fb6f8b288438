/*
 * The manual vacuums and analyzes of one log, each told in several messages. A job stays here after
 * its end, since a later message may still amend it, and leaves in the order in which jobs ended.
 * Where the log has no pids, a message is paired with its job by the table's name.
 */
#pragma once

#include "parse/report_builder.h"

typedef struct VerboseSession {
    ReportBuilder builder;
    int64_t pid;
    bool verbose;   /* otherwise it is here only to keep its place in the order */
    bool is_rewind; /* it is no report, but the place of a rewind */
    bool analyze;
    int mark;        /* of the message that opened it */
    bool summarized; /* ended by a summary, as before 15 */
    bool scanning;   /* an index has been scanned since the last pass over the table */
    bool overlapped; /* by another job that no pid tells from it */
    bool discarded;
    int64_t index_passes;
    uint64_t opened_at, closed_at; /* by the count of messages */
    uint64_t nameless_at;          /* the last message during it that named no table */
} VerboseSession;

typedef struct VerboseSessions VerboseSessions;

/* Is given each job that ended, once nothing more can be learned about it. */
typedef void VerboseReceiver(void *context, VerboseSession *session);

NEVER_NULL VerboseSessions *verbose_sessions_new(VerboseReceiver *receive, void *context);
void verbose_sessions_free(VerboseSessions *sessions);

/* A process runs one job at a time, so this abandons the one that `pid` had open. */
NEVER_NULL VerboseSession *verbose_sessions_open(VerboseSessions *sessions, int64_t pid,
                                                 bool analyze, Slice name);

/* `name`, in UTF-8, may be less or more qualified than the job's; without data it fits any. */
VerboseSession *verbose_sessions_find_open(VerboseSessions *sessions, int64_t pid, bool analyze,
                                           Slice name);
VerboseSession *verbose_sessions_find_closed(VerboseSessions *sessions, int64_t pid, bool analyze,
                                             Slice name);

/* The open vacuum that a message without a table's name most likely belongs to, or NULL. */
VerboseSession *verbose_sessions_claim_nameless(VerboseSessions *sessions, int64_t pid);

/* `job` must be open, and is no longer the caller's. */
void verbose_sessions_close(VerboseSessions *sessions, VerboseSession *session);
void verbose_sessions_abandon(VerboseSessions *sessions, VerboseSession *session);

/* Whether a report would overtake a job that ended before it. */
bool verbose_sessions_waiting(const VerboseSessions *sessions);

/* Queues a whole report behind those jobs, leaving `draft` with other memory to be reset. */
void verbose_sessions_queue(VerboseSessions *sessions, ReportBuilder *builder);

void verbose_sessions_queue_rewind(VerboseSessions *sessions);

/* Hands over every job that has ended. */
void verbose_sessions_release(VerboseSessions *sessions);

/* How many have been opened and not closed. */
size_t verbose_sessions_unfinished(const VerboseSessions *sessions);

/* Whether one name is the other with or without its qualifiers. */
bool names_agree(Slice a, Slice b);
