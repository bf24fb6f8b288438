#include "rows.h"

/* Three workers in 100 s of log, unless a row says otherwise. */
typedef struct Logged {
    double saturated_s, span_s, worker_s;
    double limit, slots;
    BudgetSource source;
    bool assumed, disproved, no_delay;
} Logged;

static void logged(ServerState *server, const void *given)
{
    const Logged *log = given;
    Load *load = &server->load;
    load->recent_saturated_s = log->saturated_s;
    load->recent_s = given_or(log->span_s, 100);
    load->recent_worker_s = given_or(log->worker_s, 3 * log->saturated_s);
    load->workers_disproved = log->disproved;
    load->budget_source = log->source;
    load->budget_per_s = 500000;
    set_if_given(server, GUC_AUTOVACUUM_VACUUM_COST_LIMIT, log->limit);
    set_if_given(server, GUC_AUTOVACUUM_WORKER_SLOTS, log->slots);
    server->settings.of[GUC_AUTOVACUUM_MAX_WORKERS].assumed = log->assumed;
    if (log->no_delay)
        server->settings.of[GUC_AUTOVACUUM_VACUUM_COST_DELAY].value = 0;
}

/* No worker was free in any poll, and one table is due. */
typedef struct Polled {
    double polled_s, share, naptime_s, changed_ago_s;
    double runs, run_s, scan_left_s;
    bool manual, finished, in_log_too;
    bool not_due, disabled, locked, in_use; /* that table */
} Polled;

static void polled(ServerState *server, const void *given)
{
    const Polled *polls = given;
    Table *table = add_table(server, "shop.public.t");
    SampledTable *sample = add_sample(server, table, 10000, polls->not_due ? 2050 : 2051);
    sample->row.locked_by = polls->locked ? "812" : NULL;
    set_option(server, table, GUC_AUTOVACUUM_ENABLED, !polls->disabled);
    server->samples->saturated_share = given_or(polls->share, 1);
    server->samples->window_polled_s = polls->polled_s;
    server->samples->busy_workers = 3;
    server->load.changed_us = AGO(given_or(polls->changed_ago_s, NAN));
    set_if_given(server, GUC_AUTOVACUUM_NAPTIME, polls->naptime_s);
    if (polls->in_use)
        add_polled_run(server, table, 1);
    for (int i = 0; i < (int)polls->runs; i++) {
        PolledRun *run = add_polled_run(server, NULL, polls->run_s);
        run->scan_left_s = given_or(polls->scan_left_s, NAN);
        run->automatic = !polls->manual;
        run->is_running = !polls->finished;
    }
    if (polls->in_log_too)
        logged(server, &(Logged){.saturated_s = 90});
}

#define LOG(...) FROM(logged, Logged, .saturated_s = __VA_ARGS__)
#define POLLS(...) FROM(polled, Polled, .polled_s = __VA_ARGS__)
#define IN_LOG "warning busy-in-log"
#define IN_POLLS "warning busy-in-polls"
#define LONG_RUNS "warning all-in-long-runs"

static const Row rows[] = {
    {"none is free for over half of the time", LOG(50.1), IN_LOG,
     "Allow 6 workers and raise the budget ... next restart ... SET autovacuum_max_workers = 6;"
     " ... SET autovacuum_vacuum_cost_limit = 400; ... To undo: ... autovacuum_max_workers = 3;"
     " ... autovacuum_vacuum_cost_limit = -1; ... !cost_delay ... !slots"},
    {"half is not enough", LOG(50), ""},
    {"80% of them are busy on average", LOG(10, .worker_s = 240.1), IN_LOG},
    {"just fewer are", LOG(10, .worker_s = 239.9), ""},
    {"3 s prove it", LOG(3, .span_s = 4), IN_LOG},
    {"less does not", LOG(2.99, .span_s = 4), ""},
    {"an assumed number is raised only if it is lower", LOG(90, .assumed = true), IN_LOG,
     "(assumed) ... Only if it is lower ... RESET autovacuum_max_workers;"},
    {"a fourth worker disproves it", LOG(90, .assumed = true, .disproved = true), ""},
    {"the limit stops at the highest", LOG(90, .limit = 6000), IN_LOG, "cost_limit = 10000;"},
    {"and then stays", LOG(90, .limit = 10000), IN_LOG, "!cost_limit"},
    {"no delay, no budget to raise", LOG(90, .no_delay = true), IN_LOG, "!budget ... !cost_limit"},
    {"a floor does not tell the limit", LOG(90, .source = BUDGET_FLOOR), IN_LOG, "!cost_limit"},
    {"18 needs no restart within its slots", LOG(90, .slots = 6), IN_LOG, "!restart ... !slots",
     18},
    {"past them it does", LOG(90, .slots = 5), IN_LOG,
     "restart ... autovacuum_worker_slots = 6; ... autovacuum_worker_slots = 5;", 18},

    {"over half of the polls", POLLS(200, .share = 0.501), IN_POLLS,
     "Due and waiting now: 1 table. ... autovacuum_max_workers = 6;"},
    {"half of the polls", POLLS(200, .share = 0.5), ""},
    {"a minute is enough at any naptime", POLLS(60, .naptime_s = 300), IN_POLLS},
    {"just under a minute", POLLS(59.9, .naptime_s = 300), ""},
    {"a shorter naptime is enough", POLLS(10, .naptime_s = 10), IN_POLLS},
    {"just under that naptime", POLLS(9.9, .naptime_s = 10), ""},
    {"3 s at the shortest naptime", POLLS(3, .naptime_s = 1), IN_POLLS},
    {"just under 3 s", POLLS(2.99, .naptime_s = 1), ""},
    {"no table is due", POLLS(60, .not_due = true), ""},
    {"a disabled table does not wait", POLLS(60, .disabled = true), ""},
    {"nor does a locked one", POLLS(60, .locked = true), ""},
    {"nor one that has its worker", POLLS(60, .in_use = true), ""},
    {"settings changed before the window", POLLS(60, .changed_ago_s = 60), IN_POLLS},
    {"settings changed within it", POLLS(60, .changed_ago_s = 59), ""},
    {"all have run for a minute", POLLS(1, .runs = 3, .run_s = 60), LONG_RUNS},
    {"or will have", POLLS(1, .runs = 3, .run_s = 1, .scan_left_s = 59), LONG_RUNS},
    {"the runs are shorter", POLLS(1, .runs = 3, .run_s = 59.9), ""},
    {"one worker has no long run", POLLS(1, .runs = 2, .run_s = 60), ""},
    {"manual runs take no worker", POLLS(1, .runs = 3, .run_s = 60, .manual = true), ""},
    {"nor do finished ones", POLLS(1, .runs = 3, .run_s = 60, .finished = true), ""},
    {"log and polls give one finding", POLLS(60, .in_log_too = true), IN_POLLS},
};

int main(void)
{
    extern const Diagnosis workers_saturated_diagnosis;
    return test_diagnosis(&workers_saturated_diagnosis, rows, COUNT_OF(rows));
}
