/* One trial while it runs: what the drivers work with, and what they leave behind. */
#pragma once

#include "bench/plan/progress.h"
#include "bench/server/server.h"
#include "model/setting.h"
#include "store/trial_reports.h"

/* All that is known of a trial before its reports have been read. */
typedef struct TrialOutcome {
    Trial trial;
    StringList outputs; /* the files that hold its reports */
    char table_marker[NAME_BYTES];
    SettingList settings;
    bool has_statement;
    StatementCounts statement;
    double counted_vacuums; /* in a window, by the statistics views */
} TrialOutcome;

typedef struct TrialRun {
    const PlannedTrial *planned;
    const TrialSpec *spec;
    const Server *server;
    TrialServer trial_server;
    const char *folder; /* for the trial's files */
    Progress *progress;
    Trial *trial;
    TrialOutcome *outcome;
} TrialRun;

/* Pauses, keeping the progress line alive. Fails once a signal has arrived. */
bool trial_run_wait(TrialRun *run, double seconds, Error *error);

/* Writes a file in the trial's folder. */
bool trial_run_write(const TrialRun *run, const char *name, const char *text, Error *error);
bool trial_run_read(const TrialRun *run, const char *name, Buffer *text, Error *error);

/* The autovacuums of the workload's tables so far, by the statistics views. */
bool trial_run_count_vacuums(const TrialRun *run, double *count, Error *error);

/* Where the role may not, the trial gets a caveat instead. */
bool trial_run_checkpoint(TrialRun *run, Error *error);

/* Runs the turn from a fresh start to a clean end. Always free the outcome. */
bool trial_run_execute(const PlannedTrial *planned, Server *server, const char *folder,
                       Progress *progress, TrialOutcome *outcome, Error *error);
void trial_outcome_free(TrialOutcome *outcome);
