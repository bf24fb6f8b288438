SELECT operation, origin, server, relation, pid, logged_at, aggressive, wraparound, index_scans,
       workers_launched, pages_removed, pages_remain, tuples_removed, tuples_remain, tuples_dead,
       buffer_hits, buffer_misses, buffer_dirtied, wal_records, wal_fpi, wal_bytes, delay_ms, elapsed_s,
       round(duration_ms, 2), cost, budget_per_s, round(cost_ratio, 2), round(share_ratio, 2)
FROM reports ORDER BY report_id;
SELECT report_id, pages_scanned, removable_cutoff, cpu_user_s, tuples_frozen, index_outcome
FROM report_figures ORDER BY report_id;
SELECT report_id, index_name, pages_total FROM index_reports ORDER BY 1, 2;
SELECT server, logged_at, kind, relation, name, value FROM events ORDER BY event_id;
SELECT server, relation, name, value, origin, place FROM settings WHERE origin <> 'assumed' ORDER BY 1, 2, 3, 4, 5;
SELECT run_id, trial_id, workload, variant, params, rep, metric, round(value, 4) FROM measurements
ORDER BY trial_id, metric;
SELECT run_id, kind, started_at, trials, command FROM runs ORDER BY run_id;
SELECT source_id, server, path, reports FROM sources ORDER BY source_id;
