/* One trial while it runs: what the drivers work with, and what they leave behind. */
#pragma once

#include "bench/plan/progress.h"
#include "bench/server/server.h"
#include "model/setting.h"
#include "store/trial_reports.h"

/* All that is known of a trial before its reports have been read. */
typedef struct Outcome {
    Trial trial;
    StringList outputs; /* the files that hold its reports */
    char mark[NAME_BYTES];
    SettingList settings;
    bool has_statement;
    StatementCounts statement;
    double counted_vacuums; /* in a window, by the statistics views */
} Outcome;

typedef struct Stage {
    const Turn *turn;
    const Job *job;
    const Server *server;
    Site site;
    const char *folder; /* for the trial's files */
    Progress *progress;
    Trial *trial;
    Outcome *outcome;
} Stage;

/* Pauses, keeping the progress line alive. Fails once a signal has arrived. */
bool stage_wait(Stage *stage, double seconds, Error *error);

/* Writes a file in the trial's folder. */
bool stage_write(const Stage *stage, const char *name, const char *text, Error *error);
bool stage_read(const Stage *stage, const char *name, Buffer *text, Error *error);

/* The autovacuums of the workload's tables so far, by the statistics views. */
bool stage_count_vacuums(const Stage *stage, double *count, Error *error);

/* Where the role may not, the trial gets a caveat instead. */
bool stage_checkpoint(Stage *stage, Error *error);

/* Runs the turn from a fresh start to a clean end. Always free the outcome. */
bool stage_run(const Turn *turn, Server *server, const char *folder, Progress *progress,
               Outcome *outcome, Error *error);
void outcome_free(Outcome *outcome);
