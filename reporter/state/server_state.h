/*
 * All that is known of each server in the present scope, loaded once and typed. Diagnoses, the
 * verdict and the simulator read this, and not the results file. An unknown number is NaN.
 */
#pragma once

#include "autovacuum/cost.h"
#include "base/number.h"
#include "model/hosting.h"
#include "model/table_name.h"
#include "state/log.h"
#include "state/samples.h"
#include "store/store.h"

struct Table {
    int64_t id; /* relation_id */
    TableName name;
    bool in_view;           /* --table selects it */
    bool inherits_options;  /* a TOAST table without any: `settings` has its owner's */
    SettingLayers settings; /* for table_setting and table_rules */
    TableLog log;
    SampledTable *sample; /* NULL unless it is in view, and in the latest sample */
};

/* What a database and autovacuum's role set for the workers there. */
typedef struct WorkerSettings {
    const char *database; /* NULL for all that have no entry */
    Settings settings;
} WorkerSettings;

/* The command's filters, as in store/scope.h. */
typedef struct Filter {
    double since_us, until_us, now_us, max_age_s;
    const char *table_filter;
    bool present;
} Filter;

/* A query for a few numbers that are too costly to load for every table, or too seldom needed. */
typedef struct Question {
    const char *name;
    const char *sql; /* it may use :server and :until_us */
} Question;

typedef struct Answer Answer;
struct Answer {
    double at[8]; /* the first row's columns; NaN for NULL, and if there is no row */
    const Answer *next;
};

typedef struct ServerState ServerState;
struct ServerState {
    int64_t id;
    const char *name;
    bool is_trial;
    Filter filter;

    int major, oldest_major; /* the second is the oldest that it may be: a remedy must work there */
    bool version_assumed;
    int64_t period_id; /* of its present settings */
    Settings settings; /* at the end of the period */
    const char *origins[SETTING_COUNT];
    LIST(WorkerSettings) worker_settings;
    Hosting hosting;
    Load load;
    const char *host; /* at which it was last sampled; may be NULL */

    LIST(Table *) tables; /* all that have reports, complaints, options or samples, by id */
    Complaints complaints[COMPLAINT_KINDS]; /* by table, and then in order of time */
    double reports;                         /* in view */
    Samples *samples;                       /* NULL without a recent one */

    /* The results file, or a test's stand-in for it. */
    Answer (*ask)(const ServerState *server, const Question *question, const Param *params);
    void *source;
    Arena *arena; /* for whatever must last as long as the state */
};

#define FOR_EACH_TABLE(table, server)                                                              \
    for (Table *const *next_##table = (server)->tables.items, *(table) = NULL;                     \
         (server)->tables.count > 0 &&                                                             \
         next_##table < (server)->tables.items + (server)->tables.count &&                         \
         ((table) = *next_##table++);)

/* NULL for an id of 0, and for a table of which the server's state has nothing. */
Table *server_table(const ServerState *server, int64_t relation_id);

/* Those of that kind about the table, or with NULL about none, in order of time. */
Complaints server_complaints(const ServerState *server, ComplaintKind kind, const Table *table);

/* It is vacuumed, but never analyzed. */
bool table_is_pg_statistic(const Table *table);

/* The sampled owner of a TOAST table, or parent of a partition or a child; else NULL. */
Table *table_owner(const ServerState *server, const Table *table);

/* The topmost sampled parent, by partitioning or by inheritance; NULL if there is none. */
Table *partition_root(const ServerState *server, const Table *table);

/* NULL unless it is a sampled TOAST table. */
const Table *toast_owner(const ServerState *server, const Table *table);

/* At any time, in view or not. */
bool server_was_sampled(const ServerState *server);

/* Whether it refuses to assign transaction ids at its latest sample. */
bool server_refuses_writes(const ServerState *server);

/* Whether it does, or has warned in its log that it will. */
bool server_lacks_ids(const ServerState *server);

/* The latest sample in figures. Each is NaN where no sample shows it. */
typedef struct SampleTotals {
    double user_tables, read_databases, due_tables, dead_tuples, running;
    double horizon_age, xid_age, xids_left, multixact_age;
} SampleTotals;

SampleTotals samples_total(const ServerState *server);

static inline double server_setting(const ServerState *server, Guc guc)
{
    return server->settings.of[guc].value;
}

/* A failure gives NaN, and is reported by server_states_check. */
static inline Answer server_ask(const ServerState *server, const Question *question,
                                const Param *params)
{
    return server->ask(server, question, params);
}

/* A command loads only what it needs. Every part comes with the settings. */
typedef enum StatePart {
    STATE_LOAD = 1,    /* `load` */
    STATE_TABLES = 2,  /* their names and options */
    STATE_LOG = 4,     /* the complaints and each table's `log`, with both of the above */
    STATE_SAMPLES = 8, /* `samples` and each table's `sample`, with the tables */
    STATE_ALL = 15,
} StatePart;

typedef LIST(ServerState) ServerStates;

/* By id. The store owns them until its scope changes. `parts` is a set of StatePart. */
bool server_states_load(Store *store, int parts, const ServerStates **servers, Error *error);

/* Fails if a question has failed. */
bool server_states_check(Store *store, Error *error);
