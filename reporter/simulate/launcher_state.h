/* One simulation of the launcher and its workers, for launcher.c and launcher_outcomes.c. */
#pragma once

#include <stdint.h>

#include "simulate/event_loop.h"
#include "simulate/launcher.h"

typedef struct TableState {
    TableCounters counters;
    double counted_s, omitted;
    double vacuum_due_s, analyze_due_s, preferred_s;
    bool taken; /* by a worker */
    size_t vacuums;
    double first_vacuum_s, last_vacuum_s, peak_sum, highest_peak, vacuuming_s;
    /* From the first vacuum to the first one after the latest whole period of bursts and holds. */
    size_t whole_cycles;
    double whole_cycles_s;
    double dead_s, whole_cycles_dead_s; /* dead rows times seconds, since the first vacuum */
} TableState;

typedef struct Database {
    LIST(size_t) tables;
    double launch_s;    /* its next turn, if a slot is free then */
    double due_s;       /* none of its tables is due before this */
    double preferred_s; /* nor past the server's freeze ages */
} Database;

typedef struct Listed {
    size_t table;
    double rank; /* the lowest comes first */
} Listed;

typedef struct Worker {
    LIST(Listed) listed;
    size_t next;  /* of those */
    size_t table; /* NO_TABLE while the slot is free */
    bool vacuuming, must_analyze;
} Worker;

/* How the other tables delay one that is simulated alone. */
typedef struct Contention {
    double wait_s;  /* for a free worker */
    double sharing; /* how many split the budget */
} Contention;

typedef struct Launcher {
    const SimulatedServer *server;
    bool settling, alone;
    LaunchOnce *once; /* in place of the tables' counters, or NULL */
    Contention contention;
    TableState *states;
    double *due_s; /* the earlier of each table's two, kept apart because listing reads them all */
    Database *databases;
    Worker *workers;
    size_t slots, runs, looks;
    uint64_t random;
    double start_s, waited_s;
    Database *next_database; /* the one whose turn comes first */
    EventLoop loop;          /* a job's id is its worker's slot */
} Launcher;

/* The caller has set the members up to `contention`, and `start_s`. */
void launcher_start(Launcher *sim);

/* Stops early after the server's most runs, or once a table that is alone has settled. */
void launcher_run_until(Launcher *sim, double end_s);

/* Whether it has had enough whole cycles to give an outcome. */
bool launcher_is_settled(const TableState *state);

/* Frees the tables' states too. */
ServerOutcome launcher_finish(Launcher *sim);
