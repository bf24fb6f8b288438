#include "rows.h"

#include "model/run_traits.h"

#define TABLE " shop.public.orders"
#define HINT "info much-dead-at-vacuum" TABLE
#define WARNING "warning much-dead-at-vacuum" TABLE
#define SAMPLED "much-dead-and-not-due" TABLE
#define FACTOR GUC_AUTOVACUUM_VACUUM_SCALE_FACTOR

/* They end 100 s apart. */
static Table *vacuum_late(ServerState *server, double runs, double dead, double remain, double ms)
{
    Table *table = add_table(server, "shop.public.orders");
    add_sums(server, table, runs);
    for (int i = 0; i < (int)runs; i++) {
        Run *run = add_notable(server, table, TRAIT_REMOVED_MUCH);
        run->logged_us = AGO(100 * (runs - i));
        run->dead_work = dead;
        run->tuples_remain = remain;
        run->duration_ms = ms;
    }
    return table;
}

static Table *orders(ServerState *server, double runs)
{
    return vacuum_late(server, runs, 200000, 1e6, 1000);
}

static void late(ServerState *server, double runs)
{
    orders(server, runs);
}

static void behind(ServerState *server, double runs)
{
    orders(server, runs);
    server->load.recent_budget_s = 3600;
}

static void beside_other_vacuums(ServerState *server, double runs)
{
    add_sums(server, orders(server, 2), runs);
}

static void notable_otherwise(ServerState *server, double runs)
{
    orders(server, runs)->log.notable.items->traits = TRAIT_PARALLEL;
}

static void with_factor(ServerState *server, double factor)
{
    set_option(server, orders(server, 2), FACTOR, factor);
}

static void each_taking(ServerState *server, double ms)
{
    vacuum_late(server, 2, 200000, 1e6, ms);
}

static void once_removing(ServerState *server, double dead)
{
    vacuum_late(server, 1, dead, 1e6, 1000);
}

static void twice_removing(ServerState *server, double dead)
{
    vacuum_late(server, 2, dead, 1e6, 1000);
}

static void with_rows(ServerState *server, double remain)
{
    vacuum_late(server, 2, remain / 5, remain, 1000);
}

/* For the factors 0.1, 0.05 and 0.02. */
static double peaks[3], shares[3];

static bool predict(const Table *table, ChangeList changes, TablePrediction *prediction)
{
    double factor = changed_value(changes, FACTOR, table);
    size_t place = factor == 0.1 ? 0 : factor == 0.05 ? 1 : 2;
    prediction->peak_dead_tuples.likely = peaks[place];
    prediction->vacuumed_share = shares[place];
    return true;
}

static void simulated(ServerState *server, double middle_peak, double last_share)
{
    memcpy(peaks, (double[]){100000, middle_peak, 40000}, sizeof peaks);
    memcpy(shares, (double[]){0.05, 0.1, last_share}, sizeof shares);
    orders(server, 2);
    set_predictor(predict);
}

static void middle_peak(ServerState *server, double peak)
{
    simulated(server, peak, 0.2);
}

static void last_share(ServerState *server, double share)
{
    simulated(server, 60000, share);
}

static void all_shares(ServerState *server, double share)
{
    simulated(server, 60000, share);
    shares[0] = shares[1] = share;
}

static void withheld(ServerState *server, double peak)
{
    all_shares(server, NAN);
    peaks[0] = peaks[1] = peaks[2] = peak;
}

static Table *sample(ServerState *server, double live, double dead, double factor, double threshold)
{
    Table *table = add_table(server, "shop.public.orders");
    add_sample(server, table, live, dead);
    set_option(server, table, FACTOR, factor);
    set_option(server, table, GUC_AUTOVACUUM_VACUUM_THRESHOLD, threshold);
    return table;
}

static void dead_of_60000(ServerState *server, double dead)
{
    sample(server, 60000, dead, 5, 50);
}

static void dead_of_200000(ServerState *server, double dead)
{
    sample(server, 200000, dead, 2, 50);
}

static void sampled_factor(ServerState *server, double factor)
{
    sample(server, 200000, 150000, factor, 1e6);
}

static void threshold_of_small(ServerState *server, double threshold)
{
    sample(server, 1000, 50000, 100, threshold);
}

static void threshold_of_large(ServerState *server, double threshold)
{
    sample(server, 200000, 150000, 2, threshold);
}

static void switched_off(ServerState *server, double dead)
{
    set_option(server, sample(server, 60000, dead, 5, 50), GUC_AUTOVACUUM_ENABLED, 0);
}

static void grown_to(ServerState *server, double live)
{
    sample(server, 60000, 50000, 5, 50)->sample->row.n_live_tup = live;
}

static void in_pages(ServerState *server, double pages)
{
    sample(server, 60000, 60000, 5, 50)->sample->row.relpages = pages;
}

static void seen_twice(ServerState *server, double dead)
{
    orders(server, 2);
    dead_of_200000(server, dead);
}

int main(void)
{
    extern const Diagnosis late_trigger_diagnosis;
    static const Row rows[] = {
        {"without a prediction, the lowest factor", late, 2, HINT,
         .says = "on average 200,000 dead rows, 20.0% ... about 20,050 dead rows ... SET "
                 "(autovacuum_vacuum_scale_factor = 0.02); ... To undo ... RESET "
                 "(autovacuum_vacuum_scale_factor); ... !max_threshold ... !A prediction"},
        {"18 has a cap for all tables", late, 2, HINT, .says = "autovacuum_vacuum_max_threshold",
         .major = 18},
        {"one run on a server that is behind", behind, 1, .findings = HINT},
        {"two runs on a server that is behind", behind, 2, .findings = WARNING},
        {"half of its vacuums", beside_other_vacuums, 2, .findings = HINT},
        {"under half", beside_other_vacuums, 3, .findings = ""},
        {"a run that is notable for something else", notable_otherwise, 1, .findings = ""},
        {"a factor of 0.05 has been seen to", with_factor, 0.05, .findings = ""},
        {"a higher one has not", with_factor, 0.0501, HINT,
         .says = "= 0.02); ... To undo ... = 0.0501);"},
        {"idle for half of the time between runs", each_taking, 50000, .findings = HINT},
        {"idle for less", each_taking, 50001, .findings = ""},
        {"runs of unknown length", each_taking, NAN, .findings = HINT},
        {"one run at 1.6 times the factor", once_removing, 320000, .findings = HINT},
        {"one run above that followed a bulk change", once_removing, 320001, .findings = ""},
        {"two such runs did not", twice_removing, 320001, .findings = HINT},
        {"under 100 million rows", with_rows, 1e8 - 5, HINT, .says = "= 0.02);"},
        {"100 million rows", with_rows, 1e8, HINT, .says = "= 0.01);"},
        {"a peak within a quarter of the lowest will do", middle_peak, 50000, HINT,
         .says = "about 50,050 dead rows ... A prediction. ... = 0.05);"},
        {"a higher one will not", middle_peak, 50001, HINT, .says = "= 0.02);"},
        {"vacuumed for a quarter of the time", last_share, 0.25, HINT, .says = "= 0.02);"},
        {"a factor that needs more is passed over", last_share, 0.251, HINT, .says = "= 0.05);"},
        {"if all do, the largest", all_shares, 0.9, HINT, .says = "= 0.1);"},
        {"a withheld prediction is none", withheld, NAN, HINT, .says = "= 0.02);"},
        {"under 50,000 dead rows", dead_of_60000, 49999, .findings = ""},
        {"50,000 dead rows", dead_of_60000, 50000, "info " SAMPLED,
         .says = "not due until 300,050 ... about 3,050 dead rows ... SET "
                 "(autovacuum_vacuum_scale_factor = 0.05); ... To undo ... scale_factor = 5); ... "
                 "!EFFECT_BEHIND"},
        {"under 100,000 dead rows", dead_of_60000, 99999, .findings = "info " SAMPLED},
        {"100,000 dead rows", dead_of_60000, 100000, "warning " SAMPLED, .says = "EFFECT_BEHIND"},
        {"fewer that take under 64 MB", in_pages, 8191, .findings = "info " SAMPLED},
        {"64 MB", in_pages, 8192, .findings = "warning " SAMPLED},
        {"half as many as live ones", dead_of_200000, 100000, .findings = ""},
        {"over half as many", dead_of_200000, 100001, .findings = "info " SAMPLED},
        {"as many as live ones", dead_of_200000, 200000, .findings = "info " SAMPLED},
        {"more than live ones", dead_of_200000, 200001, .findings = "warning " SAMPLED},
        {"at its trigger", dead_of_200000, 400050, .findings = "warning " SAMPLED},
        {"past it, the table is due", dead_of_200000, 400051, .findings = ""},
        {"the larger count of live rows holds", grown_to, 100000, .findings = ""},
        {"autovacuum is off for it", switched_off, 50000, .findings = ""},
        {"only the threshold is too high", sampled_factor, 0.05, "info " SAMPLED,
         .says = "about 11,000 dead rows ... SET (autovacuum_vacuum_threshold = 1000);"},
        {"both are", sampled_factor, 0.0501, "info " SAMPLED,
         .says =
             "SET (autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_threshold = 1000);"},
        {"a threshold of 1,000 stays", threshold_of_small, 1000, "info " SAMPLED,
         .says = "!autovacuum_vacuum_threshold"},
        {"a higher one is lowered", threshold_of_small, 1001, "info " SAMPLED,
         .says = "threshold = 1000); ... To undo ... threshold = 1001);"},
        {"a threshold of 15% of the rows stays", threshold_of_large, 30000, "info " SAMPLED,
         .says = "!autovacuum_vacuum_threshold"},
        {"a larger share is lowered", threshold_of_large, 30001, "info " SAMPLED,
         .says = "threshold = 1000);"},
        {"a hint of the samples yields to the log's", seen_twice, 150000, .findings = HINT},
        {"a warning of the samples does not", seen_twice, 200001, .findings = "warning " SAMPLED},
    };
    return test_diagnosis(&late_trigger_diagnosis, rows, COUNT_OF(rows));
}
