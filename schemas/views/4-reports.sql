-- Every figure of a report: its table's columns, names in place of codes, and the metrics. Names
-- are subqueries, not joins, so that a query pays only for those it asks for.
CREATE VIEW report_details AS
SELECT *,
       cost_ratio / share AS share_ratio,
       CASE
       WHEN period_id IS NULL THEN 'not computed yet: run `avreport report`'
       WHEN no_ratio = 1 THEN 'the failsafe switched the cost delay off'
       WHEN cost IS NULL THEN 'the report has no buffer counts'
       WHEN no_ratio = 2 THEN 'a reload changed the budget while it ran'
       WHEN no_ratio = 3 THEN 'no cost delay, so no budget' || iif(doubts & 2, ' (assumed default)', '')
       WHEN no_ratio = 4 THEN 'too little cost for a meaningful ratio'
       WHEN duration_ms IS NULL THEN 'the duration is unknown'
       ELSE substr(nullif(
           iif(doubts & 4, '; leader-only buffer counts: a lower bound', '') ||
           iif(doubts & 8, '; perhaps leader-only buffer counts (before 15.7 and 16.3): a lower bound', '') ||
           iif(budget_assumed, '; assumed budget', '') ||
           iif(doubts & 32, '; a reload changed the budget at an unknown time', '') ||
           iif(doubts & 16, '; a cost limit under 10 is not kept', '') ||
           iif(NOT automatic AND relation GLOB '*pg_temp_[0-9]*.*',
               '; a temporary table is not charged for dirtied pages', '') ||
           iif(share < 0.99, '; budget shared with other workers', '') ||
           iif(share IS NULL, '; budget perhaps shared with other workers', '') ||
           coalesce('; ' || (SELECT t.caveat FROM server s JOIN trial t ON t.id = s.trial_id
                             WHERE s.id = server_id), ''), ''), 3)
       END AS ratio_caveat
FROM (SELECT r.*, c.duration_ms, c.cost, c.budget_per_s, c.no_ratio, c.doubts, c.period_id,
             (SELECT name FROM server WHERE id = r.server_id) AS server,
             (SELECT name FROM relation WHERE id = r.relation_id) AS relation,
             CASE r.operation WHEN 0 THEN 'vacuum' WHEN 1 THEN 'analyze' ELSE 'vacuum_full' END
                 AS operation_name,
             iif(r.automatic, 'auto', 'manual') AS origin,
             datetime(r.logged_us / 1000000, 'unixepoch')
                 || iif(r.logged_digits > 0,
                        substr(printf('.%06d', r.logged_us % 1000000), 1, r.logged_digits + 1), '')
                 AS logged_at,
             (SELECT duration_source FROM report_costs WHERE id = r.id) AS duration_source,
             c.pool = 1 AS balanced,
             c.doubts & 3 > 0 AS budget_assumed,
             c.doubts & 12 > 0 AS leader_only,
             -- Stamps of whole seconds cannot tell whether short vacuums really overlapped.
             CASE WHEN c.share >= 0.99 OR r.logged_digits > 0 OR c.duration_ms >= 3000 THEN c.share END
                 AS share,
             1000.0 * c.cost / c.duration_ms AS cost_per_s,
             CASE WHEN c.no_ratio IS NULL THEN 1000.0 * c.cost / c.duration_ms / c.budget_per_s END
                 AS cost_ratio
      FROM report r LEFT JOIN report_cache c ON c.report_id = r.id);

CREATE VIEW reports AS
SELECT operation_name AS operation, origin, server, relation, pid, logged_at,
       aggressive, wraparound, index_scans, workers_launched,
       pages_removed, pages_remain, tuples_removed, tuples_remain, tuples_dead,
       buffer_hits, buffer_misses, buffer_dirtied, wal_records, wal_fpi, wal_bytes,
       delay_ms, elapsed_s, duration_ms, duration_source,
       cost, cost_per_s, budget_per_s, cost_ratio, share_ratio, ratio_caveat, id AS report_id
FROM report_details;

-- Every figure that a report printed. The table `report` explains the columns.
CREATE VIEW report_figures AS
SELECT id AS report_id, operation_name AS operation, origin, server, relation, pid, logged_at,
       elapsed_s, buffer_hits, buffer_misses, buffer_dirtied, read_mb_s, write_mb_s, statement_hits,
       statement_misses, statement_dirtied, statement_ms, failsafe, aggressive, wraparound,
       index_scans, index_count, index_pages, workers_planned, workers_launched, pages_removed,
       pages_remain, pages_scanned, tuples_removed, tuples_remain, tuples_dead, tuples_missed,
       removable_cutoff, cutoff_age, new_relfrozenxid, delay_ms, io_read_ms, io_write_ms,
       cpu_user_s, cpu_system_s, wal_records, wal_fpi, wal_bytes, memory_resets, memory_limit_mb,
       memory_mb, wal_fpi_bytes, wal_buffers_full, pages_scanned_pct, pages_eagerly_scanned,
       pages_skipped_pinned, pages_skipped_frozen, pages_missed, pages_empty, pages_total,
       relfrozenxid_advance, new_relminmxid, relminmxid_advance, pages_frozen, pages_frozen_pct,
       tuples_frozen, pages_set_all_visible, pages_set_all_frozen, pages_were_all_visible,
       dead_item_pages, dead_item_pages_pct, dead_items, unused_items, tuples_nonremovable,
       vacuum_workers_planned, vacuum_workers_launched, cleanup_workers_planned,
       cleanup_workers_launched, sample_live_rows, sample_dead_rows, sample_rows, estimated_rows,
       unknown_line_count,
       CASE index_outcome WHEN 0 THEN 'not needed' WHEN 1 THEN 'needed' WHEN 2 THEN 'bypassed'
                          WHEN 3 THEN 'bypassed by failsafe' END AS index_outcome,
       source_id
FROM report_details;
