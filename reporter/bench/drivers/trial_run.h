/* Runs one trial: prepares the server, runs the set-up script and the driver, and cleans up. */
#pragma once

#include "bench/plan/progress.h"
#include "bench/server/server.h"
#include "model/setting.h"
#include "store/trial_reports.h"

/* What a trial has measured and collected. bench/record.h stores it. */
typedef struct TrialOutcome {
    Trial trial;
    StringList outputs;            /* paths of the logs or VERBOSE output with its reports */
    char table_marker[NAME_BYTES]; /* a copy of TrialServer.table_marker */
    SettingList settings;          /* those that were really in force */
    bool has_statement;            /* whether `statement` is filled in */
    StatementCounts statement;     /* the VACUUM, as pg_stat_statements saw it */
    double counted_vacuums;        /* autovacuums in the window, by the statistics views */
} TrialOutcome;

/* The state of a running trial, which the drivers and the probes work with. */
typedef struct TrialRun {
    const PlannedTrial *planned;
    const TrialSpec *spec;
    const Server *server;
    TrialServer trial_server;
    const char *folder; /* for the trial's files */
    Progress *progress;
    Trial *trial; /* short for &outcome->trial */
    TrialOutcome *outcome;
} TrialRun;

/* Sleeps while keeping the progress line up to date. Fails once a signal has arrived. */
bool trial_run_wait(TrialRun *run, double seconds, Error *error);

/* Write and read a file in the trial's folder. */
bool trial_run_write(const TrialRun *run, const char *name, const char *text, Error *error);
bool trial_run_read(const TrialRun *run, const char *name, Buffer *text, Error *error);

/* Counts the autovacuums of the workload's tables so far, by the statistics views. */
bool trial_run_count_vacuums(const TrialRun *run, double *count, Error *error);

/* Runs CHECKPOINT. If the role may not, it adds a caveat to the trial and succeeds. */
bool trial_run_checkpoint(TrialRun *run, Error *error);

/*
 * Runs the whole trial, and undoes its changes to the server even if it fails. Call
 * trial_outcome_free in either case.
 */
bool trial_run_execute(const PlannedTrial *planned, Server *server, const char *folder,
                       Progress *progress, TrialOutcome *outcome, Error *error);
void trial_outcome_free(TrialOutcome *outcome);
