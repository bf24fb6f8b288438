/*
 * Slow vacuums that the throttle does not explain: over half of the time is I/O, or the indexes are
 * larger than the table, or parallel workers were lacking.
 */
#include "advise/finding.h"

#include "model/run_traits.h"

#define SLEEP_SHARE 0.25  /* a run that sleeps more is the throttle's too */
#define WARNING_SHARE 0.3 /* of the time of workers that are all busy */
#define NEW_RING_KB 16384

enum {
    WAITS_FOR_IO,
    LARGE_INDEXES,
    WORKERS_LACKING
};

static const char *const reasons[] = {[WAITS_FOR_IO] = "waits-for-io",
                                      [LARGE_INDEXES] = "large-indexes",
                                      [WORKERS_LACKING] = "workers-lacking"};

typedef struct SlowWork {
    double runs, duration_ms, io_ms, sleep_ms;
    double pages, index_pages; /* the second only if it is the larger */
    double workers_planned, workers_lacking;
    bool waits, sleep_assumed, scanned_indexes;
} SlowWork;

static bool is_slow_at_work(const Run *run)
{
    return (run->traits & TRAIT_SLOW_WORK) &&
           (run->limited_by == LIMITED_BY_IO || run->limited_by == LIMITED_BY_CPU ||
            (run->limited_by == LIMITED_BY_SEVERAL &&
             run->sleep_ms < SLEEP_SHARE * run->duration_ms));
}

static SlowWork sum_slow_work(const Table *table)
{
    SlowWork all = {0, 0, NAN, NAN, NAN, NAN, NAN, NAN, false, false, false};
    FOR_EACH(run, table->log.notable) {
        if (!is_slow_at_work(run))
            continue;
        all.runs++;
        all.duration_ms += run->duration_ms;
        all.io_ms = sum_known(all.io_ms, run->io_ms);
        all.sleep_ms = sum_known(all.sleep_ms, run->sleep_ms);
        all.pages = fmax(all.pages, run->pages_remain);
        if (run->index_pages > run->pages_remain && run->index_scans > 0)
            all.index_pages = fmax(all.index_pages, run->index_pages);
        all.workers_planned = fmax(all.workers_planned, run->workers_planned);
        if (run->workers_planned > run->workers_launched)
            all.workers_lacking =
                fmax(all.workers_lacking, run->workers_planned - run->workers_launched);
        all.waits |= run->limited_by == LIMITED_BY_IO;
        all.sleep_assumed |= run->budget_assumed && !is_known(run->delay_ms);
        all.scanned_indexes |= run->index_scans > 0;
    }
    return all;
}

static void judge(const Table *table, Findings *findings)
{
    const ServerState *server = findings->server;
    const Load *load = &server->load;
    SlowWork slow = sum_slow_work(table);
    bool harmful = load->saturated && slow.duration_ms / 1000 > WARNING_SHARE * load->worker_s;
    double ring_kb = server_setting(server, GUC_VACUUM_BUFFER_USAGE_LIMIT);
    /* With the ring enlarged already, a hint would ask for nothing. */
    if (slow.runs == 0 || (!harmful && slow.waits && ring_kb >= NEW_RING_KB))
        return;
    int rule = slow.waits                   ? WAITS_FOR_IO
               : is_known(slow.index_pages) ? LARGE_INDEXES
                                            : WORKERS_LACKING;
    bool sleep_is_unknown = slow.sleep_assumed && load->budget_source >= BUDGET_FLOOR;
    Finding *finding = finding_add(
        findings, (Finding){rule, warning_if(harmful), table, .weight = slow.duration_ms},
        PARAMS(
            PARAM("cause", ((const char *const[]){"io", "indexes", "workers"})[rule]),
            PARAM("runs", slow.runs), PARAM("duration_ms", slow.duration_ms),
            PARAM("io_pct", 100 * slow.io_ms / slow.duration_ms),
            PARAM("sleep_pct", known_if(!sleep_is_unknown, 100 * slow.sleep_ms / slow.duration_ms)),
            PARAM("budget_assumed", slow.sleep_assumed), PARAM("index_pages", slow.index_pages),
            PARAM("table_pages", slow.pages), PARAM("workers_lacking", slow.workers_lacking),
            PARAM("workers_planned", slow.workers_planned),
            PARAM("scanned_indexes", slow.scanned_indexes), PARAM("new_buffer_usage_limit_kb", NAN),
            PARAM("new_max_parallel_workers", NAN)));
    if (slow.waits && ring_kb > 0 && ring_kb < NEW_RING_KB &&
        guc_exists(GUC_VACUUM_BUFFER_USAGE_LIMIT, server->oldest_major))
        finding_propose(finding, RAISE, GUC_VACUUM_BUFFER_USAGE_LIMIT, NULL, NEW_RING_KB,
                        "new_buffer_usage_limit_kb");
    SettingValue workers = server->settings.of[GUC_MAX_PARALLEL_WORKERS];
    if (is_known(slow.workers_lacking) && !is_known(workers.since_us))
        finding_propose(finding, RAISE, GUC_MAX_PARALLEL_WORKERS, NULL,
                        workers.value + slow.workers_lacking, "new_max_parallel_workers");
    if (slow.scanned_indexes)
        finding_query(finding, "find-unused-indexes");
    if (is_known(slow.index_pages))
        finding_command(finding,
                        can_reindex_concurrently(server, table) ? "REINDEX TABLE CONCURRENTLY"
                                                                : "REINDEX TABLE",
                        true);
}

static void find(const ServerState *server, Findings *findings)
{
    FOR_EACH_TABLE(table, server)
        judge(table, findings);
}

const Diagnosis io_bound_diagnosis = {"io-bound", reasons, COUNT_OF(reasons), .duty = DUTY_PROGRESS,
                                      .find = find};
