#include "rows.h"

#include "model/run_traits.h"

#define TABLE " shop.public.orders"
#define HINT "info waits-for-io" TABLE
#define WARNING "warning waits-for-io" TABLE
#define INDEXES "info large-indexes" TABLE
#define WORKERS "info workers-lacking" TABLE

/* It takes 30 s. */
static Run *slow_run(ServerState *server, LimitedBy limited_by)
{
    Run *run = add_notable(server, add_table(server, "shop.public.orders"), TRAIT_SLOW_WORK);
    run->limited_by = limited_by;
    run->duration_ms = 30000;
    run->io_ms = known_if(limited_by == LIMITED_BY_IO, 18000);
    run->sleep_ms = 3000;
    run->pages_remain = 1000;
    return run;
}

static Run *with_indexes(Run *run, double pages, double scans)
{
    run->index_pages = pages;
    run->index_scans = scans;
    return run;
}

static Run *short_of_workers(ServerState *server, double launched)
{
    Run *run = slow_run(server, LIMITED_BY_CPU);
    run->workers_planned = 4;
    run->workers_launched = launched;
    return run;
}

static void limited_by(ServerState *server, double what)
{
    with_indexes(slow_run(server, (LimitedBy)what), 1001, 1);
}

static void catalog(ServerState *server, double index_pages)
{
    with_indexes(slow_run(server, LIMITED_BY_CPU), index_pages, 1);
    add_table(server, "shop.public.orders")->name.schema = "pg_catalog";
}

static void waits(ServerState *server, double index_scans)
{
    slow_run(server, LIMITED_BY_IO)->index_scans = index_scans;
}

static void only_parallel(ServerState *server, double ms)
{
    Run *run = slow_run(server, LIMITED_BY_CPU);
    run->traits = TRAIT_PARALLEL;
    run->duration_ms = ms;
}

static void sleeps(ServerState *server, double ms)
{
    with_indexes(slow_run(server, LIMITED_BY_SEVERAL), 1001, 1)->sleep_ms = ms;
}

static void ring(ServerState *server, double kb)
{
    waits(server, 0);
    server->settings.of[GUC_VACUUM_BUFFER_USAGE_LIMIT].value = kb;
}

static void ring_assumed(ServerState *server, double kb)
{
    ring(server, kb);
    server->settings.of[GUC_VACUUM_BUFFER_USAGE_LIMIT].assumed = true;
}

static void may_be_older(ServerState *server, double oldest)
{
    waits(server, 0);
    server->oldest_major = (int)oldest;
}

static void ring_and_indexes(ServerState *server, double kb)
{
    limited_by(server, LIMITED_BY_CPU);
    server->settings.of[GUC_VACUUM_BUFFER_USAGE_LIMIT].value = kb;
}

static void workers_busy(ServerState *server, double worker_s)
{
    ring(server, 16384);
    server->load.worker_s = worker_s;
}

static void saturated(ServerState *server, double worker_s)
{
    workers_busy(server, worker_s);
    server->load.recent_saturated_s = 3600;
}

static void workers_launched(ServerState *server, double count)
{
    short_of_workers(server, count);
}

static void index_pages(ServerState *server, double pages)
{
    with_indexes(short_of_workers(server, 3), pages, 1);
}

static void indexes_unread(ServerState *server, double pages)
{
    with_indexes(short_of_workers(server, 3), pages, 0);
}

static void workers_changed(ServerState *server, double ago_s)
{
    short_of_workers(server, 1);
    server->settings.of[GUC_MAX_PARALLEL_WORKERS].since_us = AGO(ago_s);
}

static void budget_from(ServerState *server, double source)
{
    slow_run(server, LIMITED_BY_IO)->budget_assumed = true;
    server->load.budget_source = (BudgetSource)source;
}

int main(void)
{
    extern const Diagnosis io_bound_diagnosis;
    static const Row rows[] = {
        {"it waits for I/O", waits, 0, HINT,
         .says = "60.0% of it in I/O ... slept for 10.0% ... \nALTER SYSTEM SET "
                 "vacuum_buffer_usage_limit "
                 "= '16MB'; ... To undo ... = '2MB'; ... !idx_scan ... !REINDEX"},
        {"15 has no ring to enlarge", waits, 1, HINT,
         .says = "faster storage, or fewer indexes ... idx_scan = 0 ... !ALTER SYSTEM",
         .major = 15},
        {"nor may a server of unknown version", may_be_older, 15, HINT,
         .says = "faster storage. ... !ALTER SYSTEM"},
        {"16 has one", may_be_older, 16, HINT,
         .says = "ALTER SYSTEM SET vacuum_buffer_usage_limit"},
        {"a ring of under 16 MB", ring, 16383, HINT, .says = "= '16MB';"},
        {"a ring of 16 MB leaves nothing to ask for", ring, 16384, .findings = ""},
        {"a ring without a limit is not given one", ring, 0, HINT, .says = "!ALTER SYSTEM"},
        {"an assumed ring is raised only if it is lower", ring_assumed, 2048, HINT,
         .says = "< 16384 ... \\gexec ... RESET vacuum_buffer_usage_limit;"},
        {"a large ring does not excuse the indexes", ring_and_indexes, 16384, .findings = INDEXES},
        {"all of the time of workers that are not all busy", workers_busy, 30, .findings = ""},
        {"30% of saturated workers' time", saturated, 100, .findings = ""},
        {"over 30% of it", saturated, 99.9, WARNING, .says = "!ALTER SYSTEM"},
        {"the throttle holds it", limited_by, LIMITED_BY_THROTTLE, .findings = ""},
        {"nothing explains its time", limited_by, LIMITED_BY_UNEXPLAINED, .findings = ""},
        {"it works on its indexes", limited_by, LIMITED_BY_CPU, INDEXES,
         .says = "1,001 pages, the table 1,000 ... idx_scan = 0 ... --   REINDEX TABLE "
                 "CONCURRENTLY ... !ALTER SYSTEM"},
        {"a catalog cannot be reindexed concurrently", catalog, 1001, INDEXES,
         .says = "--   REINDEX TABLE \" ... !CONCURRENTLY"},
        {"I/O comes before the indexes", limited_by, LIMITED_BY_IO, HINT, .says = "REINDEX"},
        {"a long run that is notable for something else", only_parallel, 30000, .findings = ""},
        {"asleep for under a quarter of its time", sleeps, 7499, .findings = INDEXES},
        {"asleep for a quarter", sleeps, 7500, .findings = ""},
        {"workers did not start", workers_launched, 1, WORKERS,
         .says = "3 of 4 planned ... ALTER SYSTEM SET max_parallel_workers = 11; ... To undo ... "
                 "max_parallel_workers = 8;"},
        {"their limit has been changed already", workers_changed, 60, WORKERS,
         .says = "!ALTER SYSTEM"},
        {"indexes as large as the table", index_pages, 1000, WORKERS, .says = "!REINDEX"},
        {"larger indexes come before the workers", index_pages, 1001, INDEXES,
         .says = "max_parallel_workers = 9;"},
        {"unless it did not read them", indexes_unread, 1001, WORKERS,
         .says = "!REINDEX ... !idx_scan"},
        {"its sleep rests on an assumed budget", budget_from, BUDGET_ASSUMED, HINT,
         .says = "slept for 10.0% (at the assumed budget)"},
        {"or on a disproved one", budget_from, BUDGET_FLOOR, HINT, .says = "!slept"},
    };
    return test_diagnosis(&io_bound_diagnosis, rows, COUNT_OF(rows));
}
