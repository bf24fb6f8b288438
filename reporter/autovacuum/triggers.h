/*
 * When autovacuum takes up a table (relation_needs_vacanalyze in the server's autovacuum.c). A
 * counter must be strictly above its trigger. `reltuples` is pg_class's, and -1 before the first
 * vacuum or analyze.
 */
#pragma once

/* A threshold and a scale factor, after the table's options have been applied. */
typedef struct TriggerSettings {
    double threshold, scale_factor;
} TriggerSettings;

/* For n_dead_tup. `max_threshold` is autovacuum_vacuum_max_threshold; NaN or -1 is no cap. */
double trigger_dead_tuples(TriggerSettings settings, double max_threshold, double reltuples);

/*
 * For n_ins_since_vacuum; NaN if inserts start no vacuum. From 18 only the share of the table's
 * pages that is not all-frozen counts.
 */
double trigger_inserted_tuples(TriggerSettings settings, double reltuples, double unfrozen_share,
                               int major);
