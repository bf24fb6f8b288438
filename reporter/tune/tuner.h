/*
 * Chooses one set of changes for a server: its triggers, and the budget, workers and memory for
 * them.
 */
#pragma once

#include "tune/capacity.h"
#include "tune/search.h"

/* Bytes a second. A cached server has next to no I/O, and a limit so low would allow no change. */
#define LEAST_IO_LIMIT (32.0 * 1024)

typedef struct Limits {
    double io;   /* the mean of bytes read and dirtied, a second; NaN for what it is now */
    double peak; /* bytes dirtied in any second; NaN for none */
    bool kept[SETTING_COUNT];
    ChangeList supposed; /* another write rate or version to plan for */
} Limits;

/* These values are stored by their names. */
typedef enum Outcome {
    OUTCOME_PLANNED,
    OUTCOME_LITTLE_GAIN, /* and so no changes */
    OUTCOME_IO_UNMET,    /* the changes give the least I/O */
    OUTCOME_PEAK_UNMET,  /* likewise, and vacuum would still fall behind */
} Outcome;

typedef struct Tuning {
    Outcome outcome;
    double io_limit;
    double limited_io;   /* the plan's, with the margin that it needs where no log shows the runs */
    bool margin_decides; /* without it, a plan with more I/O would have kept the limit */
    bool limit_was_raised; /* none was given, and vacuum cannot keep up with its present I/O */
    ChangeList changes;    /* the server's, and then each table's */
    Prediction present, planned;
    TradeOffs curve;
    double best_gain;      /* the share of the dead bytes that the best changes would save */
    double analyze_gain;   /* and of those that would be left without the change of analyze */
    double analyze_factor; /* after that change; both are NaN without one */
    double least_peak;     /* with which vacuum keeps up */
    double present_passes, needed_memory_kb;
    const Table *hungriest; /* the table that needs that memory */
} Tuning;

/* Whether a plan can have a change of it. SETTING_COUNT is none. */
bool tuning_may_change(Guc setting);

/* The model must have a table. */
Tuning tuning_new(const Model *model, const Limits *limits);
void tuning_free(Tuning *tuning);
