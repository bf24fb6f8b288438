#include "rows.h"

/* By default a table with 5,000 dead rows, against a trigger of 2,050. */
typedef struct Due {
    double due_s, lowered_ago_s, option_lowered_ago_s;
    double live, dead, inserted, dying_per_s;
    double xids_past, multixacts_past, ids_per_s; /* past the age that starts a vacuum */
    double busy, changed, rolled_back, analyzed_s, vacuumed_s, scanned_s, up_s;
    const char *locked_by, *visited;
    double by_hand, locked_s, saturated, naptime_s, scale_factor, slots;
    bool untracked, running, held, disabled, temporary, blind, refuses_writes, no_delay;
    /*
     * Predicted peaks, with 0 for none. They are for naptimes of 60, 30 and 15 s; or else for no
     * change, a higher scale factor, a higher budget, more workers, and the last two together.
     */
    double peaks[5];
} Due;

static const double *peaks;

static bool predict(const Table *table, ChangeList changes, TablePrediction *prediction)
{
    (void)table;
    double naptime_s = changed_value(changes, GUC_AUTOVACUUM_NAPTIME, NULL);
    bool budget = is_known(changed_value(changes, GUC_AUTOVACUUM_VACUUM_COST_LIMIT, NULL));
    int option = is_known(naptime_s) ? (int)log2(60 / naptime_s)
                 : is_known(changed_value(changes, GUC_AUTOVACUUM_MAX_WORKERS, NULL)) ? 3 + budget
                 : budget
                     ? 2
                     : is_known(changed_value(changes, GUC_AUTOVACUUM_VACUUM_SCALE_FACTOR, NULL));
    prediction->peak_dead_tuples.likely = peaks[option];
    return peaks[option] > 0;
}

static void due(ServerState *server, const void *given)
{
    const Due *is = given;
    Table *table = add_table(server, "shop.public.t");
    SampledTable *sample =
        add_sample(server, table, given_or(is->live, 10000), given_or(is->dead, 5000));
    sample->row.n_ins_since_vacuum = is->inserted + is->rolled_back;
    sample->row.locked_by = is->locked_by;
    sample->row.locked_since_us = AGO(given_or(is->locked_s, NAN));
    sample->row.is_temporary = is->temporary;
    sample->dead_per_s = sample->hot_per_s = given_or(is->dying_per_s / 2, NAN);
    sample->xid_age = 2e8 + is->xids_past;
    sample->multixact_age = 4e8 + is->multixacts_past;
    Samples *samples = server->samples;
    *(is->xids_past > 0 ? &samples->xids_per_s : &samples->multixacts_per_s) = is->ids_per_s;
    samples->busy_workers = given_or(is->busy, NAN);
    samples->saturated_share = is->saturated;
    samples->latest.sees_all_sessions = !is->blind;
    set_option(server, table, GUC_AUTOVACUUM_ENABLED, !is->disabled);
    set_if_given(server, GUC_AUTOVACUUM_NAPTIME, is->naptime_s);
    set_if_given(server, GUC_AUTOVACUUM_VACUUM_SCALE_FACTOR, is->scale_factor);
    set_if_given(server, GUC_AUTOVACUUM_WORKER_SLOTS, is->slots);
    if (is->no_delay)
        server->settings.of[GUC_AUTOVACUUM_VACUUM_COST_DELAY].value = 0;
    if (is->running)
        add_polled_run(server, table, 1);
    if (is->held)
        add_holder(server, HOLDER_PREPARED, "gid", 100)->row.since_us = AGO(200);
    add_database(server, "shop", is->refuses_writes ? 2.145e9 : 1000);
    set_answer(server, "due_since", (Answer){.at = {AGO(is->due_s)}});
    server->settings.of[GUC_AUTOVACUUM_VACUUM_THRESHOLD].since_us =
        AGO(given_or(is->lowered_ago_s, NAN));
    server->settings.of[GUC_TRACK_IO_TIMING].since_us = AGO(1);
    server->settings.of[GUC_AUTOVACUUM_VACUUM_INSERT_THRESHOLD].since_us =
        AGO(is->inserted > 0 ? NAN : 1);
    if (is->option_lowered_ago_s > 0)
        set_option(server, table, GUC_AUTOVACUUM_VACUUM_THRESHOLD, 50)->since_us =
            AGO(is->option_lowered_ago_s);
    sample->row.n_mod_since_analyze = given_or(is->changed, NAN);
    sample->row.last_analyze_us = AGO(given_or(is->analyzed_s, 3600));
    sample->row.last_vacuum_us = AGO(given_or(is->vacuumed_s, NAN));
    sample->row.last_scan_us = AGO(given_or(is->scanned_s, NAN));
    sample->row.n_tup_ins = sample->row.n_live_tup + is->rolled_back;
    sample->row.n_tup_del = 0;
    sample->row.vacuum_count = is->by_hand;
    sample->row.autovacuum_count = 1;
    samples->latest.launcher_pid = 77;
    samples->latest.postmaster_start_us = AGO(given_or(is->up_s, 1e6));
    if (is->visited)
        add_sample(server, add_table(server, is->visited), 10, 0)->row.last_analyze_us = AGO(30);
    if (is->untracked)
        add_party(server, PART_VACUUM, table, "autovacuum")->row.state = "disabled";
    peaks = is->peaks;
    set_predictor(predict);
}

#define DUE(...) FROM(due, Due, .due_s = __VA_ARGS__)
#define NAPPING(...) DUE(0, .naptime_s = 600, .peaks = {__VA_ARGS__})
#define BUSY(...) DUE(180, .saturated = 1, __VA_ARGS__)
#define BY_INSERTS .dead = 1, .inserted = 3001
#define UNVISITED "warning not-visited shop.public.t"
#define LOCKED "warning locked shop.public.t"
#define NAPTIME "warning long-naptime shop.public.t"
#define NO_WORKER "warning no-free-worker shop.public.t"
#define UNWATCHED "info not-watched shop.public.t"

static const Row rows[] = {
    {"due for three naptimes", DUE(180), UNVISITED,
     "5,000 dead rows against a trigger of 2,050 ... \nVACUUM \"public\".\"t\"; ... !undo"},
    {"for less", DUE(179.9), ""},
    {"10 s at the shortest naptime", DUE(10, .naptime_s = 1), UNVISITED},
    {"under 10 s", DUE(9.9, .naptime_s = 1), ""},
    {"four naptimes with idle workers", DUE(4, .naptime_s = 1, .dead = 10000, .busy = 0.49),
     UNVISITED},
    {"under four", DUE(3.9, .naptime_s = 1, .dead = 10000, .busy = 0.49), ""},
    {"with busier ones", DUE(4, .naptime_s = 1, .dead = 10000, .busy = 0.5), ""},
    {"or fewer rows", DUE(4, .naptime_s = 1, .dead = 9999, .busy = 0.49), ""},
    {"the server's trigger was lowered since", DUE(900, .lowered_ago_s = 179), ""},
    {"the table's was", DUE(900, .option_lowered_ago_s = 179), ""},
    {"past the trigger", DUE(180, .dead = 2051), UNVISITED},
    {"at the trigger", DUE(180, .dead = 2050), ""},
    {"1,000 dead rows", DUE(180, .live = 100, .dead = 1000), UNVISITED},
    {"fewer", DUE(180, .live = 100, .dead = 999), ""},
    {"its vacuum is running", DUE(180, .running = true), ""},
    {"the horizon holds it", DUE(180, .held = true), ""},
    {"it is switched off", DUE(180, .disabled = true), ""},
    {"due by inserts", DUE(180, BY_INSERTS), UNVISITED, "3,001 inserts against a trigger of 3,000"},
    {"by inserts, and switched off", DUE(180, BY_INSERTS, .disabled = true), ""},
    {"age counts even then", DUE(180, .xids_past = 1, .disabled = true), UNVISITED,
     "Its age is 200,000,001 against a limit of 200,000,000 ... VACUUM (TRUNCATE off)"},
    {"but not on a temporary table", DUE(180, .xids_past = 1, .temporary = true), ""},
    {"the pace shows it old for three naptimes", DUE(900, .xids_past = 1800, .ids_per_s = 10),
     UNVISITED},
    {"or for less", DUE(900, .xids_past = 1799, .ids_per_s = 10), ""},
    {"so with multixacts", DUE(900, .multixacts_past = 1800, .ids_per_s = 10), UNVISITED,
     "multixact age is 400,001,800 against a limit of 400,000,000"},
    {"and for less", DUE(900, .multixacts_past = 1799, .ids_per_s = 10), ""},
    {"no truncating while writes are refused", DUE(180, .refuses_writes = true), UNVISITED,
     "VACUUM (TRUNCATE off)"},

    {"only a lock shows its vacuum", DUE(180, .untracked = true), ""},

    {"dead rows from before an analyze", DUE(0, .changed = 2949, .analyzed_s = 180), UNVISITED},
    {"before a later one", DUE(0, .changed = 2949, .analyzed_s = 179), ""},
    {"too few of them", DUE(0, .changed = 2950), ""},
    {"too few for a default trigger", DUE(0, .changed = 2950, .scale_factor = 0.01), ""},
    {"a vacuum has come since", DUE(0, .changed = 1, .vacuumed_s = 179), ""},
    {"the server has started since", DUE(0, .changed = 1, .up_s = 179), ""},
    {"a load that was rolled back", DUE(0, .changed = 1, .scanned_s = 900, .rolled_back = 2950),
     ""},
    {"one that does not explain its being due",
     DUE(0, .changed = 1, .scanned_s = 900, .rolled_back = 2949), UNVISITED},
    {"inserts from before an analyze", DUE(0, .dead = 1, .inserted = 5000, .changed = 1999),
     UNVISITED},
    {"no scan for three naptimes", DUE(0, .scanned_s = 180), UNVISITED},
    {"a later scan", DUE(0, .scanned_s = 179), ""},
    {"a load scans nothing", DUE(0, BY_INSERTS, .scanned_s = 900), ""},
    {"steady writes", DUE(0, .dying_per_s = 20, .vacuumed_s = 385), UNVISITED},
    {"steady for less long", DUE(0, .dying_per_s = 20, .vacuumed_s = 384), ""},
    {"a burst", DUE(0, .dying_per_s = 20, .vacuumed_s = 1001), ""},
    {"a large delete beside a trickle", DUE(0, .dying_per_s = 2, .vacuumed_s = 2499), ""},

    {"no worker gets anywhere", DUE(180), UNVISITED, "no table has had ... kill -CONT 77"},
    {"none gets into its database", DUE(180, .visited = "other.public.u"), UNVISITED,
     "only other databases ... unable to enter ... !kill"},
    {"they pass it over", DUE(180, .visited = "shop.public.u"), UNVISITED,
     "!lately ... !unable to enter"},

    {"a lock of 10 s", DUE(0, .locked_by = "812", .locked_s = 10), LOCKED,
     "pid 812 has a lock ... WHERE pid = 812; ... !VACUUM"},
    {"a new lock on a table due for 10 s", DUE(10, .locked_by = "812", .locked_s = 1), LOCKED},
    {"both are shorter", DUE(9.9, .locked_by = "812", .locked_s = 9.9), ""},
    {"a lock of unknown age", DUE(0, .locked_by = "prepared"), LOCKED,
     "A prepared ... pg_prepared_xacts;"},
    {"a lock is a nearer cause than the horizon", DUE(10, .locked_by = "812", .held = true),
     LOCKED},
    {"a load may keep its lock for three naptimes", DUE(179, BY_INSERTS, .locked_by = "812"), ""},
    {"and no longer", DUE(180, BY_INSERTS, .locked_by = "812"), LOCKED},

    {"a large delete that autovacuum is about to handle", DUE(119, .dead = 1e6), ""},
    {"six times past its trigger for two naptimes", DUE(120, .dead = 12300), UNWATCHED,
     "--duration 185` ... !VACUUM"},
    {"less far", DUE(120, .dead = 12299), ""},
    {"far past with 10,000 rows", DUE(120, .live = 100, .dead = 10000), UNWATCHED},
    {"with fewer", DUE(120, .live = 100, .dead = 9999), ""},
    {"far past without the last three naptimes' rows", DUE(120, .dead = 14100, .dying_per_s = 10),
     UNWATCHED},
    {"only with them", DUE(120, .dead = 14099, .dying_per_s = 10), ""},
    {"a vacuum may be running unseen", DUE(120, .dead = 12300, .blind = true), ""},

    {"twice past its trigger at a naptime of ten minutes", DUE(0, .naptime_s = 600, .dead = 4100),
     NAPTIME, "SET autovacuum_naptime = '1min'; ... To undo: ... = '10min'; ... !A prediction"},
    {"a job vacuums it meanwhile", DUE(0, .naptime_s = 600, .by_hand = 3, .vacuumed_s = 599), ""},
    {"two vacuums by hand are no job", DUE(0, .naptime_s = 600, .by_hand = 2, .vacuumed_s = 599),
     NAPTIME},
    {"nor is one that has paused", DUE(0, .naptime_s = 600, .by_hand = 3, .vacuumed_s = 600),
     NAPTIME},
    {"or that leaves harm", DUE(0, .naptime_s = 600, .by_hand = 3, .vacuumed_s = 9, .dead = 1e5),
     NAPTIME},
    {"not twice past", DUE(0, .naptime_s = 600, .dead = 4099), ""},
    {"a shorter naptime", DUE(0, .naptime_s = 599), ""},
    {"a long naptime and inserts", DUE(0, .naptime_s = 600, BY_INSERTS), ""},
    {"60 s is within a quarter of the lowest peak", NAPPING(12500, 11000, 10000), NAPTIME,
     "A prediction ... = '1min';"},
    {"only 30 s is", NAPPING(12501, 12500, 10000), NAPTIME, "= '30s';"},
    {"only 15 s is", NAPPING(20000, 12501, 10000), NAPTIME, "= '15s';"},
    {"a peak of twice the trigger is good enough", NAPPING(4100, 3000, 2100), NAPTIME, "= '1min';"},
    {"a higher one is not", NAPPING(4101, 3000, 2100), NAPTIME, "= '30s';"},

    {"no free worker in over half of the polls", DUE(180, .saturated = 0.501), NO_WORKER,
     "Give autovacuum more workers ... \nVACUUM \"public\" ... !ALTER"},
    {"in half of them", DUE(180, .saturated = 0.5), UNVISITED},
    {"busy workers, and not due for long", DUE(179, .saturated = 1), ""},
    {"no change gains a quarter", BUSY(.peaks = {125, 0, 100, 100, 100}), NO_WORKER,
     "No setting would gain much ... \nVACUUM \"public\" ... !ALTER"},
    {"a higher budget does", BUSY(.peaks = {126, 0, 100, 100, 100}), NO_WORKER,
     "Raise autovacuum's budget ... cost_limit = 1000; ... To undo: ... = -1; ... !max_workers ... "
     "!VACUUM"},
    {"there is no budget to raise", BUSY(.peaks = {126, 0, 100, 100, 100}, .no_delay = true),
     NO_WORKER, "max_workers = 6; ... !cost_limit"},
    {"more workers do", BUSY(.peaks = {200, 0, 126, 100, 100}), NO_WORKER,
     "Allow 6 workers. That takes a restart. ... max_workers = 6; ... = 3; ... !cost_limit"},
    {"on 18 without a restart", BUSY(.peaks = {200, 0, 126, 100, 100}, .slots = 6), NO_WORKER,
     "!restart", 18},
    {"unless the slots are too few", BUSY(.peaks = {200, 0, 126, 100, 100}, .slots = 5), NO_WORKER,
     "restart ... worker_slots = 6;", 18},
    {"it takes both", BUSY(.peaks = {200, 0, 126, 126, 100}), NO_WORKER,
     "Allow 6 workers and raise the budget ... cost_limit = 1000; ... max_workers = 6;"},
    {"a small scale factor is raised first", BUSY(.peaks = {200, 125, 100}, .scale_factor = 0.025),
     NO_WORKER, "scale_factor = 0.1; ... To undo: ... = 0.025; ... !cost_limit ... !No setting"},
    {"a larger one is left", BUSY(.peaks = {200, 125, 100}, .scale_factor = 0.0251), NO_WORKER,
     "cost_limit = 1000; ... !scale_factor"},
    {"a change with a prediction beats those without", BUSY(.peaks = {0, 0, 0, 900}), NO_WORKER,
     "max_workers = 6;"},
};

int main(void)
{
    extern const Diagnosis overdue_diagnosis;
    return test_diagnosis(&overdue_diagnosis, rows, COUNT_OF(rows));
}
