/*
 * The manual vacuums and analyzes of one log, each told in several messages. A job stays here after
 * its end, since a later message may still amend it, and leaves in the order in which jobs ended.
 * Where the log has no pids, a message is paired with its job by the table's name.
 */
#pragma once

#include "parse/report_builder.h"

typedef struct Job {
    Draft draft;
    int64_t pid;
    bool verbose; /* otherwise it is here only to keep its place in the order */
    bool rewinds; /* it is no report, but the place of a rewind */
    bool analyze;
    int mark;        /* of the message that opened it */
    bool summarized; /* ended by a summary, as before 15 */
    bool scanning;   /* an index has been scanned since the last pass over the table */
    bool overlapped; /* by another job that no pid tells from it */
    bool discarded;
    int64_t index_passes;
    uint64_t opened_at, closed_at; /* by the count of messages */
    uint64_t nameless_at;          /* the last message during it that named no table */
} Job;

typedef struct Jobs Jobs;

/* Is given each job that ended, once nothing more can be learned about it. */
typedef void JobReceiver(void *context, Job *job);

NEVER_NULL Jobs *jobs_new(JobReceiver *receive, void *context);
void jobs_free(Jobs *jobs);

/* A process runs one job at a time, so this abandons the one that `pid` had open. */
NEVER_NULL Job *jobs_open(Jobs *jobs, int64_t pid, bool analyze, Slice name);

/* `name`, in UTF-8, may be less or more qualified than the job's; without data it fits any. */
Job *jobs_find_open(Jobs *jobs, int64_t pid, bool analyze, Slice name);
Job *jobs_find_closed(Jobs *jobs, int64_t pid, bool analyze, Slice name);

/* The open vacuum that a message without a table's name most likely belongs to, or NULL. */
Job *jobs_claim_nameless(Jobs *jobs, int64_t pid);

/* `job` must be open, and is no longer the caller's. */
void jobs_close(Jobs *jobs, Job *job);
void jobs_abandon(Jobs *jobs, Job *job);

/* Whether a report would overtake a job that ended before it. */
bool jobs_waiting(const Jobs *jobs);

/* Queues a whole report behind those jobs, leaving `draft` with other memory to be reset. */
void jobs_queue(Jobs *jobs, Draft *draft);

void jobs_queue_rewind(Jobs *jobs);

/* Hands over every job that has ended. */
void jobs_release(Jobs *jobs);

/* How many have been opened and not closed. */
size_t jobs_unfinished(const Jobs *jobs);

/* Whether one name is the other with or without its qualifiers. */
bool names_agree(Slice a, Slice b);
