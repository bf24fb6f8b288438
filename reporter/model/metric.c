#include "model/metric.h"

#include <string.h>

#include "base/memory.h"

/* clang-format off */
#define TOTAL(column) {column, METRIC_IN_DUET, "sum(" column ")"}
#define MOST(column) {column, METRIC_IN_DUET, "max(" column ")"}
#define MEAN(column) {column, METRIC_IN_DUET, "avg(" column ")"}
/* clang-format on */

/* For a table's state, which each vacuum reports anew: the sum over the tables' last reports. */
#define FINAL(column)                                                                              \
    {                                                                                              \
        column, METRIC_IN_DUET,                                                                    \
            "sum(" column ") FILTER (WHERE id IN (SELECT max(id) FROM report_details"              \
            " WHERE server_id = :server AND operation_name = 'vacuum' GROUP BY relation_id))"      \
    }

/* Some versions leave out the parallel workers' buffers, unless pg_stat_statements has them. */
#define BUFFERS(kind)                                                                              \
    "iif(max(leader_only), NULL, sum(coalesce(statement_" kind ", buffer_" kind ")))"

/* A report cuts these to hundredths of a second, which would lose most of a short vacuum. */
#define HUNDREDTHS(column) "iif(avg(elapsed_s) >= 0.2, sum(" column "), NULL)"

const Metric bench_metrics[] = {
    {"autovacuum_cpu_ms_per_vacuum",
     METRIC_OF_LAYOUT | METRIC_IMPORTED | METRIC_LEADING | METRIC_IN_DUET, NULL},
    {"cpu_ms_per_vacuum", METRIC_IMPORTED | METRIC_LEADING, NULL},
    {"wall_ms_per_vacuum", METRIC_IMPORTED | METRIC_LEADING, NULL},
    {"server_cpu_s", METRIC_IMPORTED, NULL},
    {"autovacuum_cpu_s", METRIC_OF_LAYOUT | METRIC_IMPORTED | METRIC_IN_DUET, NULL},
    {"workload_cpu_s", METRIC_IMPORTED, NULL},
    {"other_cpu_s", METRIC_IMPORTED, NULL},
    {"latency_ms", METRIC_IMPORTED | METRIC_LEADING, NULL},
    {"vacuums", METRIC_IMPORTED | METRIC_LEADING | METRIC_IN_DUET, NULL},
    {"rounds", METRIC_IMPORTED | METRIC_IN_DUET, NULL},
    {"window_s", METRIC_IMPORTED | METRIC_OF_METHOD, NULL},
    {"timed_pct", METRIC_IMPORTED | METRIC_OF_METHOD, NULL},
    {"workers_overlapped", METRIC_IMPORTED | METRIC_OF_METHOD, NULL},
    {"cost_ratio", METRIC_IMPORTED | METRIC_LEADING, NULL},
    {"cost", METRIC_IMPORTED | METRIC_IN_DUET, NULL},
    {"duration_ms", METRIC_IMPORTED | METRIC_LEADING, NULL},
    {"workers_launched", METRIC_IMPORTED | METRIC_IN_DUET, NULL},
    {"signals", METRIC_IMPORTED | METRIC_LEADING, NULL},
    {"cancel_ms", METRIC_IMPORTED | METRIC_LEADING, NULL},
    {"load_avg", METRIC_IMPORTED | METRIC_IN_DUET | METRIC_OF_METHOD, NULL},
    {"vacuum_cpu_ms", METRIC_OF_LAYOUT | METRIC_LEADING | METRIC_IN_DUET, NULL},
    {"heap_scan_ms", 0, NULL},
    {"index_vacuum_ms", 0, NULL},
    {"heap_vacuum_ms", 0, NULL},
    {"index_cleanup_ms", 0, NULL},
    {"truncate_ms", 0, NULL},
    {"peak_wal_bytes", METRIC_LEADING | METRIC_IN_DUET, NULL},
    {"tps", METRIC_LEADING, NULL},
    {"latency_p50_ms", 0, NULL},
    {"latency_p99_ms", METRIC_LEADING, NULL},
    {"latency_max_ms", 0, NULL},
    {"size_bytes", METRIC_LEADING | METRIC_FREE_RUN, NULL},
    {"dead_tuples_mean", METRIC_LEADING, NULL},
    {"dead_tuples_max", 0, NULL},
    {"all_visible_pct", METRIC_FREE_RUN, NULL},
    {"xid_age", METRIC_FREE_RUN, NULL},
    {"busy_workers_mean", 0, NULL},
    {"pages_read", METRIC_FREE_RUN, NULL},
    {"wal_syncs", METRIC_FREE_RUN, NULL},
    {"data_syncs", METRIC_FREE_RUN, NULL},
    {"server_wal_bytes", METRIC_FREE_RUN, NULL},
    {"peak_memory_kb", METRIC_LEADING | METRIC_FREE_RUN, NULL},
    {"profile_samples", METRIC_IN_DUET | METRIC_OF_METHOD, NULL},

    /* What vacuum waits for, and what it loads onto other processes. Higher is worse. */
    {"worker_ms_per_table", METRIC_LEADING | METRIC_FREE_RUN, NULL},
    {"worker_life_ms_per_vacuum", METRIC_FREE_RUN, NULL},
    {"lock_wait_ms_per_vacuum", METRIC_FREE_RUN, NULL},
    {"io_wait_ms_per_vacuum", METRIC_FREE_RUN, NULL},
    {"other_wait_ms_per_vacuum", METRIC_FREE_RUN, NULL},
    {"launcher_cpu_ms_per_vacuum", METRIC_FREE_RUN, NULL},
    {"launcher_wakeups", METRIC_FREE_RUN, NULL},
    {"background_cpu_ms_per_vacuum", METRIC_FREE_RUN, NULL},
    {"background_wakeups", METRIC_FREE_RUN, NULL},
    {"client_cpu_ms_per_round", METRIC_FREE_RUN, NULL},
    {"client_lock_wait_ms_per_round", METRIC_FREE_RUN, NULL},
    {"free_autovacuum_cpu_ms_per_vacuum", METRIC_FREE_RUN, NULL},
    {"free_vacuum_cpu_ms", METRIC_FREE_RUN, NULL},
    {"io_worker_cpu_ms", METRIC_IN_DUET, NULL},
    {"wait_samples", METRIC_FREE_RUN | METRIC_OF_METHOD, NULL},

    /* The figures of the reports. */
    {"buffer_hits", METRIC_IN_DUET, BUFFERS("hits")},
    {"buffer_misses", METRIC_IN_DUET, BUFFERS("misses")},
    {"buffer_dirtied", METRIC_IN_DUET, BUFFERS("dirtied")},
    {"wal_bytes", METRIC_LEADING | METRIC_IN_DUET, "sum(wal_bytes)"},
    {"elapsed_s", 0, HUNDREDTHS("elapsed_s")},
    {"cpu_user_s", METRIC_IN_DUET, HUNDREDTHS("cpu_user_s")},
    {"cpu_system_s", METRIC_IN_DUET, HUNDREDTHS("cpu_system_s")},
    {"delay_ms", 0, "sum(delay_ms)"},
    {"io_read_ms", 0, "sum(io_read_ms)"},
    {"io_write_ms", 0, "sum(io_write_ms)"},
    {"read_mb_s", 0, "avg(read_mb_s)"},
    {"write_mb_s", 0, "avg(write_mb_s)"},
    TOTAL("wal_records"),
    TOTAL("wal_fpi"),
    TOTAL("wal_fpi_bytes"),
    TOTAL("wal_buffers_full"),
    TOTAL("aggressive"),
    TOTAL("wraparound"),
    TOTAL("failsafe"),
    TOTAL("index_scans"),
    TOTAL("index_pages"),
    TOTAL("memory_resets"),
    TOTAL("pages_removed"),
    FINAL("pages_remain"),
    TOTAL("pages_scanned"),
    TOTAL("pages_eagerly_scanned"),
    TOTAL("pages_skipped_pinned"),
    TOTAL("pages_skipped_frozen"),
    TOTAL("pages_missed"),
    FINAL("pages_empty"),
    FINAL("pages_total"),
    TOTAL("pages_frozen"),
    TOTAL("pages_set_all_visible"),
    TOTAL("pages_set_all_frozen"),
    TOTAL("pages_were_all_visible"),
    TOTAL("tuples_removed"),
    FINAL("tuples_remain"),
    FINAL("tuples_dead"),
    TOTAL("tuples_missed"),
    TOTAL("tuples_frozen"),
    FINAL("tuples_nonremovable"),
    TOTAL("dead_item_pages"),
    TOTAL("dead_items"),
    TOTAL("unused_items"),
    TOTAL("relfrozenxid_advance"),
    TOTAL("relminmxid_advance"),
    MOST("index_count"),
    MOST("workers_planned"),
    MOST("vacuum_workers_planned"),
    MOST("vacuum_workers_launched"),
    MOST("cleanup_workers_planned"),
    MOST("cleanup_workers_launched"),
    MOST("memory_mb"),
    MOST("memory_limit_mb"),
    MOST("cutoff_age"),
    MEAN("pages_scanned_pct"),
    MEAN("pages_frozen_pct"),
    MEAN("dead_item_pages_pct"),
    {0},
};

/* The series that have no metric of their name. */
static const char *const series_names[] = {
    "phase_ms",         "dead_tuples",    "busy_workers",      "vacuum_count",
    "wal_type_records", "wal_type_bytes", "wal_type_fpi_bytes"};

static const Metric *find_metric(const char *name)
{
    for (const Metric *metric = bench_metrics; metric->name; metric++)
        if (strcmp(metric->name, name) == 0)
            return metric;
    return NULL;
}

bool metric_is_built_in(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(series_names); i++)
        if (strcmp(series_names[i], name) == 0)
            return true;
    return find_metric(name) != NULL;
}

bool metric_is(const char *name, MetricTrait trait)
{
    const Metric *metric = find_metric(name);
    return metric ? (metric->traits & trait) != 0 : trait == METRIC_LEADING;
}

double metric_layout_pct(const char *name)
{
    return metric_is(name, METRIC_OF_LAYOUT) ? 0.5 : 0;
}
