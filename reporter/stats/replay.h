/*
 * Replays logged vacuums under other settings. A vacuum takes its own work plus the sleep that its
 * cost earns, and how long it sleeps depends on who shares the budget at each moment, which in turn
 * depends on how long the others take. Hence a simulation, and not a formula.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct ReplayVacuum {
    double start_s, end_s; /* as logged, on any one clock */
    int64_t pid;           /* 0 if unknown */
    size_t table;          /* a table is not vacuumed twice at once */
    int64_t database;      /* a worker keeps to one */
    bool manual;           /* needs no autovacuum worker */
    bool balanced;         /* sleeps n times as long while n such jobs run */
    double work_s;         /* time awake */
    double sleep_s;        /* time asleep under the new settings, with the budget to itself */
    double io_bytes;

    double duration_s; /* the result */
} ReplayVacuum;

typedef struct ReplayWorkers {
    size_t before, after; /* autovacuum_max_workers, at least 1 */
    double naptime_s;     /* added workers start this far apart */
} ReplayWorkers;

typedef struct ReplayTotals {
    double worker_s;         /* the durations of the autovacuums, summed */
    double end_s;            /* when the last job ends */
    double peak_bytes_per_s; /* each job's I/O spread over its run, and over a second at least */
} ReplayTotals;

/*
 * Sets each job's duration_s. The jobs are sorted by start_s. A job starts when it did in the log,
 * or later if no worker is free; one that a worker took up straight after another was already
 * waiting, and goes to the first worker of its database that is free.
 */
ReplayTotals replay_run(ReplayVacuum *vacuums, size_t count, ReplayWorkers workers);
