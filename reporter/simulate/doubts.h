/* Why a table gets no prediction. docs/planning.md lists the reasons for users. */
#pragma once

#include "model/samples.h"
#include "simulate/launcher.h"
#include "simulate/write_history.h"

typedef enum Doubt {
    DOUBT_NONE,
    DOUBT_OFF,  /* autovacuum would never take the table up */
    DOUBT_HELD, /* the horizon keeps its dead rows, whatever the triggers are */

    /* Obstacles, which stand under any settings. */
    DOUBT_UNREAD,   /* its database was not read in the latest sample */
    DOUBT_LOCKED,   /* a lock keeps vacuum out */
    DOUBT_MANUAL,   /* many of its vacuums were manual */
    DOUBT_UNLOGGED, /* the log may lack some */
    DOUBT_HOT,      /* most dead rows were HOT versions, whose rate a log does not show */
    DOUBT_STOPPED,  /* its vacuums ended long before the log did */

    /* What the readings of its counters do not bear out. */
    DOUBT_BRIEF,       /* they cover too little time */
    DOUBT_SELDOM,      /* the same, in a log */
    DOUBT_FEW,         /* or too few writes */
    DOUBT_UNEVEN,      /* the rate varies too much, and was not seen to recur */
    DOUBT_ROLLED_BACK, /* no analyze comes to correct reltuples, which each vacuum then lowers */
    DOUBT_MISFIT,      /* the replay differs from what happened */
    DOUBT_ASSUMED,     /* the same, under a scale factor that is only assumed */
    DOUBT_STARVED,     /* the same, while an older database gets all the workers */
    DOUBTS,
} Doubt;

/* As JSON has it; NULL for DOUBT_NONE. */
const char *doubt_name(Doubt doubt);

/* From a table's first and last rows in the samples. */
Doubt obstacle_in_samples(const RelationSample *first, const RelationSample *last);

/* What a table's logged vacuums come to. */
typedef struct LoggedVacuums {
    double automatic, manual;
    double shortest_ms, least_logged_ms; /* log_autovacuum_min_duration, or NaN if only assumed */
    double dead_items, dead_removed;     /* of those that log both */
    double span_s, silent_s; /* from the first to the last, and from that to the log's end */
} LoggedVacuums;

Doubt obstacle_in_log(const LoggedVacuums *vacuums);

/* A table's writes, and what a replay of the present settings made of them. */
typedef struct Fit {
    const SimulatedTable *table;
    const WriteHistory *history;
    double observed_vacuums, observed_peak;
    TableOutcome replayed;
} Fit;

/* `cycle_s` is the predicted time between two vacuums. */
Doubt doubt_about_readings(const Fit *fit, double cycle_s);

typedef struct Doubts {
    Doubt obstacle, of_forecast;
    double held_tuples, predicted_peak;
    bool from_log, scale_factor_assumed, is_starved;
} Doubts;

/* The one that the user is told. */
Doubt doubt_foremost(const Doubts *doubts);
