/*
 * A plan for one server as it is printed and stored. It needs neither the server's state nor a
 * model.
 */
#pragma once

#include "output/document.h"
#include "tune/tuner.h"

typedef struct PlanChange {
    int64_t relation_id;  /* 0 for the server */
    const char *relation; /* NULL likewise */
    const char *setting;
    double former,
        value; /* in the setting's own unit; `former` is what applied, wherever it was set */
    const char *reason;
} PlanChange;

typedef struct PlanFigure {
    int64_t relation_id;
    const char *relation;
    Quantity quantity;
    double observed;
    double present; /* predicted for the settings of that time */
    double predicted, low, high;
} PlanFigure;

/* The plan's figure over the present one, as a rehearsal has measured it. */
typedef struct PlanRatio {
    const char *quantity;
    Estimate ratio;
} PlanRatio;

/* Both end with NULL. */
extern const char *const quantity_names[];
extern const char *const outcome_names[];

typedef struct TunePlan {
    int64_t id, server_id;
    double made_us;
    Outcome outcome;
    bool is_what_if; /* it is for other writes or another version, and so cannot be verified */
    double max_io_bytes_per_s, max_peak_bytes_per_s;
    double written_rows_per_s;
    const char *summary;           /* a paragraph */
    const char *notes;             /* one to a line */
    const char *up_sql, *down_sql; /* for psql -f */
    LIST(PlanChange) changes;
    LIST(PlanFigure)
    figures; /* one for each quantity: the server's, and then the heaviest table's */
    TradeOffs curve;
    Arena arena;

    /* These are not stored. */
    LIST(PlanRatio) rehearsed;
    Error unmet; /* why, unless the outcome is a plan or little gain */
} TunePlan;

/* Fails, saying how long to watch, if too little is known. The scope must have one server. */
bool tune_plan_make(Store *store, const Limits *limits, TunePlan *plan, Error *error);
void tune_plan_free(TunePlan *plan);

/* Sets its id. Only a server's last plans are kept. */
bool tune_plan_save(Store *store, TunePlan *plan, Error *error);

/* The server's newest plan with an id under `before_id`. The plan's id is 0 if there is none. */
bool tune_plan_load(Store *store, int64_t server_id, int64_t before_id, TunePlan *plan,
                    Error *error);

/* All but the chart, which is plots/tune.gp. `chart` is its text, and may be NULL. */
void tune_plan_write(const TunePlan *plan, const char *chart, Document *document);

/* Holds the last plan that was applied against what has been seen since. */
bool tune_plan_verify(Store *store, Document *document, Error *error);
