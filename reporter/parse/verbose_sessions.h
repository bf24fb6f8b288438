/*
 * Tracks VACUUM VERBOSE and ANALYZE VERBOSE, whose report is spread over several messages. A
 * session is the work of one backend on one table.
 *
 * A session is open from its first message to its summary. It is then closed, but kept, because a
 * later message may still amend it ("truncated 9 to 2 pages"). Closed sessions are handed over in
 * the order in which they closed, and other reports queue behind them to keep the log's order.
 * Where the log has no pids, messages are matched to sessions by the table's name.
 */
#pragma once

#include "parse/report_builder.h"

typedef struct VerboseSession {
    ReportBuilder builder;
    int64_t pid;
    bool verbose;   /* false for a whole report that only waits in the queue */
    bool is_rewind; /* a marker, not a report: the log jumped back in time here */
    bool analyze;
    int mark;           /* Line.mark of the message that opened it */
    bool summarized;    /* ended by a summary, as before 15 */
    bool scanning;      /* an index has been scanned since the last pass over the table */
    bool overlapped;    /* another session ran at the same time, and no pid tells them apart */
    bool discarded;     /* gives no report */
    int64_t aggressive; /* as FIELD_AGGRESSIVE */
    int64_t index_passes;
    uint64_t opened_at, closed_at; /* on a counter that rises with each message */
    uint64_t nameless_at;          /* likewise, its last message that named no table, or 0 */
} VerboseSession;

typedef struct VerboseSessions VerboseSessions;

/* Receives each closed session when it leaves the queue. The session is freed afterwards. */
typedef void VerboseReceiver(void *context, VerboseSession *session);

NEVER_NULL VerboseSessions *verbose_sessions_new(VerboseReceiver *receive, void *context);
void verbose_sessions_free(VerboseSessions *sessions);

/* A deep copy, which calls the same receiver with another context. */
NEVER_NULL VerboseSessions *verbose_sessions_copy(const VerboseSessions *sessions, void *context);

/* Opens a session. A backend runs one at a time, so one that `pid` had open is abandoned. */
NEVER_NULL VerboseSession *verbose_sessions_open(VerboseSessions *sessions, int64_t pid,
                                                 bool analyze, Slice name);

/*
 * Both find the newest session that fits, or return NULL. `name`, in UTF-8, may have more or fewer
 * qualifiers than the session's; with NULL data it fits any.
 */
VerboseSession *verbose_sessions_find_open(VerboseSessions *sessions, int64_t pid, bool analyze,
                                           Slice name);
VerboseSession *verbose_sessions_find_closed(VerboseSessions *sessions, int64_t pid, bool analyze,
                                             Slice name);

/* How many sessions this pid has open, and the newest of them. Only UNKNOWN can have several. */
size_t verbose_sessions_open_by(VerboseSessions *sessions, int64_t pid, VerboseSession **newest);

bool verbose_sessions_any_open(const VerboseSessions *sessions);

/* The open vacuum that a message without a table's name most likely belongs to, or NULL. */
VerboseSession *verbose_sessions_claim_nameless(VerboseSessions *sessions, int64_t pid);

/* The session must be open. Closing queues it; abandoning frees it without a report. */
void verbose_sessions_close(VerboseSessions *sessions, VerboseSession *session);
void verbose_sessions_abandon(VerboseSessions *sessions, VerboseSession *session);

/* Whether sessions are queued, so that a new report must go through verbose_sessions_queue. */
bool verbose_sessions_waiting(const VerboseSessions *sessions);

/* Whether none is open or queued. */
bool verbose_sessions_empty(const VerboseSessions *sessions);

/* Queues a whole report behind them. Takes the builder's memory: reset it before its next use. */
void verbose_sessions_queue(VerboseSessions *sessions, ReportBuilder *builder);

/* Queues a marker that the log jumped back in time. */
void verbose_sessions_queue_rewind(VerboseSessions *sessions);

/* Hands over every closed session, as at the end of the log. */
void verbose_sessions_release(VerboseSessions *sessions);

/* How many have been opened and not closed. */
size_t verbose_sessions_unfinished(const VerboseSessions *sessions);

/* Whether one name is the other with or without its qualifiers. */
bool names_agree(Slice a, Slice b);
