/*
 * Predicts each table's vacuums and dead rows under other settings. It fits the simulation to what
 * a server did, replays that to see whether it fits, and takes ranges from slower and faster cases.
 */
#pragma once

#include "simulate/doubts.h"
#include "simulate/simulate.h"

#define USUALLY_ASLEEP 0.9 /* the share of a throttled run, where nothing shows it */

/* What a table did between its first and last readings. NaN is unknown. */
typedef struct Observed {
    double vacuums, analyzes, peak_dead_tuples;
    double vacuum_s; /* the usual length of a vacuum */
    double asleep;   /* the share of that */
    double sharing;  /* among how many workers it split the budget */
    double cost;     /* of a vacuum */
    PageCosts pages; /* that its logged vacuums hit, missed and dirtied */
} Observed;

typedef struct ForecastTable {
    SimulatedTable simulated; /* under the present rules; forecast_fit sets its costs */
    WriteHistory history;
    Observed observed;
    /* For the caller. */
    const Table *table, *owner; /* the second of a TOAST table, if it is known */
    Doubt obstacle;
    double lasting_hold_s, held_tuples; /* of a hold that is not replayed, and the rows it kept */
    double unfrozen_from_18;            /* the share of its pages that the insert trigger counts */
    bool is_starved;                    /* another database is past a freeze age */
    /* Set by forecast_fit. */
    double cost_spread; /* its runs may take this many times more or less */
    TableOutcome replayed;
} ForecastTable;

typedef struct Forecast {
    SimulatedServer server; /* as it is now; its tables are not used */
    ForecastTable *tables;
    size_t count;
    double worker_s, busy_polls; /* in the observed runs of all tables; NaN if unknown */
    double asleep;
    double replayed_busy_workers; /* set by forecast_fit */
} Forecast;

void forecast_fit(Forecast *forecast);

/* As it is at the end of its readings, and would go on. */
SimulatedTable forecast_long_run(const ForecastTable *table);

typedef struct TableForecast {
    Doubt doubt; /* unless DOUBT_NONE, the figures must not be shown */
    Estimate vacuums_per_s, peak_dead_tuples;
    double vacuum_s;
} TableForecast;

typedef struct ForecastSettings {
    size_t workers;
    double naptime_s;
    const TableRules *rules; /* one for each table */
    int major;
    double write_rate; /* times the observed */
} ForecastSettings;

/* Fills one result for each table, and returns the mean of busy workers. */
Estimate forecast_predict(const Forecast *forecast, ForecastSettings settings,
                          TableForecast *results);
