#include "model/metric.h"

#include <string.h>

const Metric bench_metrics[] = {
    {"autovacuum_cpu_ms_per_vacuum", METRIC_IMPORTED | METRIC_LEADING | METRIC_IN_DUET, NULL},
    {"cpu_ms_per_vacuum", METRIC_IMPORTED | METRIC_LEADING, NULL},
    {"wall_ms_per_vacuum", METRIC_IMPORTED | METRIC_LEADING, NULL},
    {"server_cpu_s", METRIC_IMPORTED, NULL},
    {"autovacuum_cpu_s", METRIC_IMPORTED | METRIC_IN_DUET, NULL},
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
    {0},
};

bool metric_is(const char *name, MetricTrait trait)
{
    for (const Metric *metric = bench_metrics; metric->name; metric++)
        if (strcmp(metric->name, name) == 0)
            return (metric->traits & trait) != 0;
    return false;
}
