/* The simulator's insides, for the files of simulate/ and the models that are fitted to them. */
#pragma once

#include "base/buffer.h"
#include "simulate/changes.h"
#include "simulate/forced.h"
#include "simulate/forecast.h"
#include "simulate/horizon.h"
#include "simulate/rate_window.h"

/* The bounds on one server's work. */
typedef struct Effort {
    size_t readings, logged_vacuums; /* that are read */
    size_t runs, runs_per_table;     /* that are simulated */
} Effort;

struct Simulator {
    Loader loader; /* has the first failure; its arena is emptied after each use */
    const ServerState *server;
    bool *asked; /* in step with the server's tables */
    Effort effort;
    /* Optional: gets each reading of the forecast's table at `index`, in order of time. */
    void (*on_row)(void *context, size_t index, double at_s, const RelationSample *row);
    void *row_context;

    /* Set when a table's prediction is first asked for. */
    bool fitted;
    RateSource source;
    TimeSpan span;
    Forecast forecast; /* the tables that were written, by id */
    size_t table_capacity;
    Horizon *horizon;                      /* has their holds */
    double busy_workers, unread_databases; /* in the samples */
};

struct Simulation {
    Simulator *simulator;
    ChangedSettings changed;
    TablePrediction *tables; /* in step with the forecast's; NULL until they are asked for */
    WorkersPrediction workers;
    RunsPrediction *runs; /* likewise */
    ForcedVacuums *forced;
};

/* Both add the tables that were written in the window. */
void observe_samples(Simulator *simulator, RateWindow window);
void observe_log(Simulator *simulator, RateWindow window);

/* Adds one of the server's tables, after those with a lower id. It knows nothing of it yet. */
ForecastTable *simulator_add_table(Simulator *simulator, const Table *table);

/* NULL if it has not been added. */
ForecastTable *simulator_find_table(const Simulator *simulator, int64_t relation_id);

/* When one of its options was last set or reset; NaN if none ever was. */
double options_changed_us(const Table *table);

/* Numbers the tables' databases from 0, and returns how many there are. */
size_t number_databases(const Table *const *tables, size_t count, size_t *numbers);

/* Adds to a JSON array, which `json_array_end` closes. */
PRINTF_LIKE(2) void json_array_add(Buffer *array, const char *format, ...);
Value json_array_end(Buffer *array);
