/* Whether autovacuum's workers and budget are used up. */
#include "state/loader.h"

#define USED_UP_RATIO 0.8  /* of the budget, or of the workers on average */
#define OVERRUN_RATIO 1.25 /* more than this shows a wrong budget */
#define LEAST_S 3          /* less time than this proves nothing */
#define LEAST_SPAN_S 5

static const char *const source_names[] = {"given",       "assumed",     "floor", "delay time",
                                           "old default", "steady rate", NULL};

const char *budget_source_name(BudgetSource source)
{
    return source_names[source];
}

static bool workers_are_used_up(const Load *load)
{
    return !load->workers_disproved && load->recent_saturated_s >= LEAST_S &&
           (load->recent_saturated_s > SATURATED_SHARE * load->recent_s ||
            load->recent_worker_s >= USED_UP_RATIO * load->max_workers * load->recent_s);
}

/* A floor says nothing of how much of the budget is left. */
static bool budget_is_used_up(const Load *load)
{
    double ratio = load->recent_budget_s / load->recent_s;
    return load->budget_source != BUDGET_FLOOR && load->recent_s >= LEAST_SPAN_S &&
           ratio >= USED_UP_RATIO && ratio <= OVERRUN_RATIO;
}

void load_judge(Load *load)
{
    load->saturated = workers_are_used_up(load);
    load->behind = load->saturated || budget_is_used_up(load);
    load->overspent = load->active_ratio > OVERRUN_RATIO && load->active_s >= LEAST_S;
}

typedef struct LoadRow {
    int64_t server_id;
    Load load;
} LoadRow;

void load_read(Loader *loader)
{
    static const Column key[] = {COLUMN(LoadRow, server_id), {0}};
    static const Column columns[] = {ENUM_COLUMN(Load, budget_source, source_names),
                                     COLUMN(Load, budget_per_s),
                                     COLUMN(Load, assumed_per_s),
                                     COLUMN(Load, auto_limit),
                                     COLUMN(Load, auto_delay_ms),
                                     COLUMN(Load, max_workers),
                                     COLUMN(Load, budget_assumed),
                                     COLUMN(Load, manual_assumed),
                                     COLUMN(Load, workers_assumed),
                                     COLUMN(Load, workers_disproved),
                                     COLUMN(Load, min_duration_ms),
                                     COLUMN(Load, first_us),
                                     COLUMN(Load, last_us),
                                     COLUMN(Load, span_s),
                                     COLUMN(Load, worker_s),
                                     COLUMN(Load, peak_workers),
                                     COLUMN(Load, active_s),
                                     COLUMN(Load, active_ratio),
                                     COLUMN(Load, changed_us),
                                     COLUMN(Load, recent_s),
                                     COLUMN(Load, recent_worker_s),
                                     COLUMN(Load, recent_saturated_s),
                                     COLUMN(Load, recent_budget_s),
                                     {0}};
    loader_use(loader, "schemas/state/load.sql");
    LOADER_READ(rows, LoadRow, loader, "load", NULL, {key, 0}, {columns, offsetof(LoadRow, load)});
    FOR_EACH(row, rows) {
        load_judge(&row->load);
        loader_server(loader, row->server_id)->load = row->load;
    }
}
