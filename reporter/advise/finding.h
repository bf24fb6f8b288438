/*
 * What a file of reporter/diagnoses works with. A diagnosis judges a server's state by named rules,
 * and adds a finding wherever one holds: figures, and the steps of a remedy. The file ID.txt beside
 * it has a `@headline`, an `@evidence` and an `@action` for each rule (script/template.h).
 * An optional `@harm` gives the harm's size in a few words, for the first line of the verdict.
 */
#pragma once

#include "base/timestamp.h"
#include "simulate/simulate.h"

/* The most urgent first. */
typedef enum Severity {
    SEVERITY_CRITICAL,
    SEVERITY_WARNING,
    SEVERITY_INFO,
} Severity;

const char *severity_name(Severity severity);

static inline Severity warning_if(bool harmful)
{
    return harmful ? SEVERITY_WARNING : SEVERITY_INFO;
}

/* What vacuum is for. Each can be measured without knowing why it fails. */
typedef enum Duty {
    NO_DUTY,
    DUTY_SPACE,      /* dead rows go away, and no table or index is mostly waste */
    DUTY_STATISTICS, /* the planner's picture is near the table */
    DUTY_VISIBILITY, /* reads do not pay for work that vacuum left */
    DUTY_WRAPAROUND, /* no age is high, or stuck past its limit */
    DUTY_PROGRESS,   /* vacuum comes, advances, and holds nobody up */
    DUTY_COUNT,
} Duty;

/* NULL for NO_DUTY. */
const char *duty_name(Duty duty);

/* What a finding means for the verdict, beside its severity. */
typedef enum VerdictEffect {
    EFFECT_NONE,
    EFFECT_BEHIND,           /* vacuum is not keeping up */
    EFFECT_OVER,             /* the trouble has ended */
    EFFECT_UNDECIDED,        /* the samples cannot tell whether all is well */
    EFFECT_NOT_JUDGED,       /* a part of its duty could not be measured, which its `@gap` names */
    EFFECT_MISSING_VACUUMS,  /* the log leaves vacuums out */
    EFFECT_MISSING_ANALYZES, /* it leaves only analyzes out */
    EFFECT_UNEXPLAINED,      /* the known settings do not explain vacuum's time */
    EFFECT_COUNT,
} VerdictEffect;

/* A change whose present value is only assumed is made only if it moves that way. */
typedef enum Direction {
    REPLACE,
    RAISE,
    LOWER,
} Direction;

typedef struct Proposal {
    Change change;
    Direction direction;
    const char *figure; /* if not NULL, it is set to the value once the plan has taken that */
    bool by_hand;       /* it needs a check first, and is written as a comment */
} Proposal;

/* A part of a remedy that is no change of a setting: a command on a table, or else any SQL. */
typedef struct Step {
    const char *command;
    const Table *table; /* with `sql`, it only names the database to run that in */
    const char *sql;
    bool by_hand;      /* it destroys or blocks something, and is written as a comment */
    const char *sets;  /* a setting that it changes, which the undo resets */
    const char *value; /* for the server, as in SQL: without `sql`, or where that cannot be run */
    bool of_session;   /* it does so only for its session */
} Step;

/* One value of a table's option, and what the simulator makes of it. */
typedef struct Candidate {
    double value;
    bool simulated;
    TablePrediction prediction;
} Candidate;

typedef struct Diagnosis Diagnosis;

typedef struct Finding Finding;
struct Finding {
    int rule; /* a place in its diagnosis's `reasons` */
    Severity severity;
    const Table *table; /* NULL for the whole server */
    double weight;      /* orders the findings of one diagnosis, highest first */
    VerdictEffect effect;
    bool from_samples;
    bool stops_writes;    /* the server refuses them, which is the worst harm */
    bool table_is_locked; /* so that a statement on it would wait, and others behind that */
    Duty duty;            /* its diagnosis's, unless it is given */
    unsigned also_open;   /* more duties that it leaves open, each as 1 << duty */
    int variant;          /* only findings that agree in this can be one trouble, seen twice */
    /* For --min-waste, where wasted space is all the harm. With 0 or NaN it always counts. */
    double waste_bytes;
    double lasted_s; /* for --for, where the server tells when it began; else 0 or NaN */

    LIST(Proposal) proposals;
    LIST(Step) steps;
    LIST(Candidate) candidates;
    const void *facts; /* for its diagnosis's `propose` */
    bool predicts_table;
    bool predicts_budget;
    BudgetKind budget_kind; /* of that prediction */

    /* Set by finding_add. */
    const Diagnosis *diagnosis;
    const ServerState *server;
    LIST(Param) figures; /* an entry without a name follows the last */

    /* Set by the planner. */
    const Finding *defers_to; /* its remedy changes a setting of this one's in another way */
    Guc contested;
    const Finding *waits_for; /* its remedy would wait for the lock that this one is about */
    char *prediction;
};

typedef LIST(Finding *) FindingList;

typedef struct Findings {
    const Diagnosis *diagnosis;
    const ServerState *server;
    FindingList list;
    FindingList earlier; /* of the diagnoses that have run before this one */
} Findings;

typedef struct Planner Planner;

struct Diagnosis {
    const char *id;
    const char *const *reasons; /* the names of its rules */
    size_t reason_count;
    /* From 1 on, causes before their effects: no budget helps while the horizon is held. */
    int precedence;
    Duty duty;
    bool leaves_work_undone; /* while it warns, vacuum cannot be said to keep up */
    bool runs_last; /* it measures an outcome, and must know whether the others have explained it */
    bool of_whole_server; /* log and samples show one trouble even if they name different tables */
    bool samples_name_more; /* so their finding is kept even beside a worse one of the log */
    void (*find)(const ServerState *server, Findings *findings);
    /* Optional, for remedies that depend on the plan or on a prediction (advise/planner.h). */
    void (*propose)(const Planner *planner, FindingList findings);
    /* Optional. The plan may go further than a proposal: this sets the figures that follow. */
    void (*derive)(Finding *finding);
};

/* One for each file of reporter/diagnoses, ended by NULL. scripts/write-index defines it. */
extern const Diagnosis *const diagnoses[];

/*
 * The figures go into JSON under these names, which must then be kept. A name's ending gives its
 * unit. Those of the remedy start with new_, and are cleared if it is deferred. Texts are copied.
 */
Finding *finding_add(Findings *findings, Finding head, const Param *figures);
void finding_add_figures(Finding *finding, const Param *figures);
void finding_free(Finding *finding);

/* A warning or worse, of trouble that is not over. */
static inline bool finding_alarms(const Finding *finding)
{
    return finding->severity != SEVERITY_INFO && finding->effect != EFFECT_OVER;
}

static inline bool finding_is_of(const Finding *finding, const char *diagnosis_id)
{
    return same_text(finding->diagnosis->id, diagnosis_id);
}

typedef struct TableFinding {
    int64_t table_id;
    const Finding *finding;
} TableFinding;

typedef LIST(TableFinding) FindingsByTable;

/* Of those that `counts` picks. Free `items`. */
FindingsByTable findings_by_table(FindingList findings, bool (*counts)(const Finding *finding));

/* The same, with each also standing for the owner and the parents of its table. */
FindingsByTable findings_by_table_and_owners(FindingList findings,
                                             bool (*counts)(const Finding *finding));

/* One of them, or NULL. */
const Finding *finding_about(FindingsByTable findings, const Table *table);

/* For a figure that is a time. Use it only within the call that copies the figures. */
#define UTC(us) value_text(is_known(us) ? timestamp_format((int64_t)(us)).text : NULL)

/* NULL if it has no such figure, or one that is no text. */
const char *finding_text(const Finding *finding, const char *figure);

/* Both are for a figure that has been added. */
double finding_number(const Finding *finding, const char *figure);
void finding_set(Finding *finding, const char *figure, double value);

/* Keeps a copy as the finding's `facts`. */
void finding_keep(Finding *finding, const void *facts, size_t size);

/* Proposes a value for the server, or for `table`. NaN proposes nothing. */
void finding_propose(Finding *finding, Direction direction, Guc setting, const Table *table,
                     double value, const char *figure);

/* Proposes a cost limit and delay, as the figures new_cost_limit and new_cost_delay_ms. */
void finding_propose_budget(Finding *finding, const Table *table, CostSettings budget);

/* Proposes workers, and slots for them: the figures new_max_workers and new_worker_slots. */
void finding_propose_workers(Finding *finding, double workers);

/* The VACUUM that works while transaction ids are refused. Truncating and analyzing take one. */
const char *vacuum_without_ids(const ServerState *server);

/* Adds a step: "ANALYZE" or the like on its table, if it has one. A lock there makes it by hand. */
void finding_command(Finding *finding, const char *command, bool by_hand);

/* The same for a VACUUM, which near wraparound gives way to vacuum_without_ids. */
void finding_vacuum(Finding *finding, const char *command, bool by_hand);

/* Whether REINDEX takes CONCURRENTLY for the table. */
bool can_reindex_concurrently(const ServerState *server, const Table *table);

/* Adds a step. Names and texts from the server go through the two functions below. */
PRINTF_LIKE(3) void finding_sql(Finding *finding, bool by_hand, const char *format, ...);
const char *sql_literal(const ServerState *server, const char *text);
const char *sql_identifier(const ServerState *server, const char *text);

/* Adds a step that changes a setting of the server which we do not follow. `value` is SQL. */
void finding_assign(Finding *finding, const char *setting, const char *value, bool by_hand);

/* Says that the last step works out a setting's value and sets it, so it cannot be a Proposal. */
void finding_step_sets(Finding *finding, const char *setting, bool of_session);

/* Adds the query of schemas/remedies/NAME.sql. A %s in it stands for the table's OID. */
void finding_query(Finding *finding, const char *name);

/* Adds SQL that must be run in the database of the finding's table. A %s is as above. */
void finding_sql_in_database(Finding *finding, const char *sql);
