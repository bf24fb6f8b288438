#include "rows.h"

#define ANALYZES "info analyzes-hidden"
#define UNEXPLAINED "info unexplained-time"

static RunSums *runs(ServerState *server, double ms)
{
    RunSums *sums = add_sums(server, add_table(server, "shop.public.orders"), 4);
    sums->total_ms = ms;
    return sums;
}

static double shortest_s;

/* Answers as a results file would whose shortest run took that long. */
static Answer ask_shortest(const ServerState *server, const Question *question, const Param *params)
{
    (void)server;
    bool none_short = same_text(question->name, "shortest_run") && shortest_s >= params->value.real;
    return (Answer){.at = {known_if(none_short, shortest_s)}};
}

static void no_reports(ServerState *server, double min_ms)
{
    server->load.min_duration_ms = server->settings.of[GUC_LOG_AUTOVACUUM_MIN_DURATION].value =
        min_ms;
}

static void logging(ServerState *server, double min_ms)
{
    no_reports(server, min_ms);
    runs(server, 100);
}

static void trial(ServerState *server, double min_ms)
{
    logging(server, min_ms);
    server->is_trial = true;
}

static void filtered(ServerState *server, double min_ms)
{
    no_reports(server, min_ms);
    server->filter.table_filter = "missing";
}

static void only_sampled(ServerState *server, double min_ms)
{
    no_reports(server, min_ms);
    set_answer(server, "ever_sampled", (Answer){.at = {1}});
}

static void also_sampled(ServerState *server, double min_ms)
{
    only_sampled(server, min_ms);
    runs(server, 100);
}

static void shortest(ServerState *server, double seconds)
{
    logging(server, NAN);
    shortest_s = seconds;
    server->ask = ask_shortest;
}

static void shortest_of_all(ServerState *server, double seconds)
{
    shortest(server, seconds);
    server->load.min_duration_ms = 0;
}

static void shortest_manual(ServerState *server, double seconds)
{
    shortest(server, seconds);
    server->tables.items[0]->log.sums.items->longest.automatic = false;
}

static void analyzes_from(ServerState *server, double min_ms)
{
    runs(server, 100)->longest.is_analyze = true;
    server->settings.of[GUC_LOG_AUTOANALYZE_MIN_DURATION].value = min_ms;
}

static void analyzes_assumed(ServerState *server, double logged)
{
    runs(server, 100)->longest.is_analyze = logged > 0;
    server->settings.of[GUC_LOG_AUTOANALYZE_MIN_DURATION].assumed = true;
}

static void unexplained(ServerState *server, double ms)
{
    runs(server, 10000 - ms);
    RunSums *sums = runs(server, ms);
    sums->longest.limited_by = LIMITED_BY_UNEXPLAINED;
    sums->total_cost = ms;
}

static void truncation_waits(ServerState *server, double ms)
{
    unexplained(server, ms);
    add_complaint(server, COMPLAINT_TRUNCATE_BLOCKED, server->tables.items[0], NOW_US);
}

static void out_of_view(ServerState *server, double ms)
{
    unexplained(server, ms);
    server->tables.items[0]->in_view = false;
}

static void budget_from(ServerState *server, double source)
{
    server->load.budget_source = (BudgetSource)source;
    server->load.budget_per_s = 10000;
}

static void fourth_worker(ServerState *server, double disproves)
{
    server->load.peak_workers = 4;
    server->load.workers_disproved = disproves > 0;
}

static void untimed(ServerState *server, double count)
{
    set_answer(server, "untimed_runs", (Answer){.at = {count}});
}

int main(void)
{
    extern const Diagnosis incomplete_log_diagnosis;
    static const Row rows[] = {
        {"every run is logged", logging, 0, .findings = ""},
        {"logging is off", logging, -1, "info logging-off",
         .says = "ALTER SYSTEM SET log_autovacuum_min_duration = 0; ... pg_reload_conf ... To undo "
                 "... = -1; ... EFFECT_MISSING_VACUUMS ... !log_autoanalyze",
         .major = 18},
        {"short runs are left out", logging, 1, .findings = "info short-runs-hidden"},
        {"from 19 one remedy covers analyzes too", logging, 1, "info short-runs-hidden",
         .says = "SET log_autovacuum_min_duration = 0; ... SET log_autoanalyze_min_duration = 0;",
         .major = 19},
        {"a trial logs what it needs", trial, -1, "", .major = 19},
        {"also at the default for analyzes", trial, 0, "", .major = 19},
        {"no report, and the setting is unknown", no_reports, NAN, .findings = "info no-reports"},
        {"no report, though all would be logged", no_reports, 0, "", .major = 19},
        {"no report of the table in view", filtered, NAN, .findings = ""},
        {"a server that is only sampled needs no log", only_sampled, -1, .findings = ""},
        {"one that has reports too does", also_sampled, -1, .findings = "info logging-off"},
        {"a run of under 0.1 s shows that all are logged", shortest, 0.0999, .findings = ""},
        {"none is that short", shortest, 0.1, "info no-short-runs",
         .says = "shortest of 4 automatic runs ... log_autovacuum_min_duration = 0;", .major = 19},
        {"the known setting is believed", shortest_of_all, 1, .findings = ""},
        {"manual runs say nothing of it", shortest_manual, 1, .findings = ""},
        {"every analyze is logged", analyzes_from, 0, "", .major = 19},
        {"short analyzes are left out", analyzes_from, 1, ANALYZES,
         .says = "SET log_autoanalyze_min_duration = 0; ... To undo ... EFFECT_MISSING_ANALYZES "
                 "... !log_autovacuum",
         .major = 19},
        {"18 has no such setting", analyzes_from, 1, "", .major = 18},
        {"its default is assumed, and no analyze logged", analyzes_assumed, 0, ANALYZES,
         .says = "(assumed) ... To undo ... RESET log_autoanalyze_min_duration;", .major = 19},
        {"a logged analyze disproves the default", analyzes_assumed, 1, "", .major = 19},
        {"a quarter of the time is unexplained", unexplained, 2500, .findings = ""},
        {"over a quarter is", unexplained, 2501, UNEXPLAINED,
         .says =
             "4 slow runs ... at 1,000 cost units ... SET track_io_timing = 'on'; ... To undo ... "
             "track_io_timing = 'off'; ... EFFECT_UNEXPLAINED ... !track_cost_delay_timing"},
        {"18 can time its sleep", unexplained, 2501, UNEXPLAINED,
         .says = "SET track_cost_delay_timing = 'on';", .major = 18},
        {"a blocked truncation explains it", truncation_waits, 9000, .findings = ""},
        {"a table out of view", out_of_view, 9000, .findings = ""},
        {"a budget that is only assumed", budget_from, BUDGET_ASSUMED, .findings = ""},
        {"the log shows a floor", budget_from, BUDGET_FLOOR, "info other-budget",
         .says = "at least 10,000 ... not 100,000 ... only a floor ... LIKE '%vacuum_cost%';"},
        {"the log shows another pace", budget_from, BUDGET_STEADY_RATE, "info other-budget",
         .says = "about 10,000 ... !floor"},
        {"more workers than assumed", fourth_worker, true, "info more-workers",
         .says = "4 workers ... to be 3 ... SHOW autovacuum_max_workers;"},
        {"a known number of workers is believed", fourth_worker, false, .findings = ""},
        {"all runs have a time", untimed, 0, .findings = ""},
        {"one has none", untimed, 1, "info no-times",
         .says = "SHOW log_line_prefix; ... --   ALTER SYSTEM SET log_line_prefix = '%m [%p] "},
    };
    return test_diagnosis(&incomplete_log_diagnosis, rows, COUNT_OF(rows));
}
