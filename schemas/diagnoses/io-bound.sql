-- Slow vacuums that the throttle does not explain: over half of the time is I/O, or the indexes are
-- larger than the table, or parallel workers were lacking.
WITH slow AS (
    SELECT r.server_id, r.relation_id, count(*) AS runs, sum(r.duration_ms) AS duration_ms,
           sum(r.io_ms) AS io_ms, sum(r.cost) AS cost, sum(r.sleep_ms) AS sleep_ms,
           max(r.brake = 'io') AS waits, max(r.budget_assumed AND r.delay_ms IS NULL) AS assumed,
           max(r.index_pages) FILTER (WHERE r.index_pages > r.pages_remain AND r.index_scans > 0) AS index_pages,
           max(r.pages_remain) AS pages, max(r.workers_planned - r.workers_launched) AS lacking,
           max(r.workers_planned) AS planned
    FROM scope_candidates s CROSS JOIN report_times r ON r.id = s.id
    WHERE s.duration_ms >= 1000
      AND (s.io_ms > s.duration_ms / 2 OR s.workers_launched < s.workers_planned
           OR (s.index_pages > s.pages_remain AND s.index_scans > 0))
      AND (r.brake IN ('io', 'cpu') OR (r.brake = 'mixed' AND r.sleep_ms < s.duration_ms / 4))
    GROUP BY r.server_id, r.relation_id),
sized AS (
    SELECT slow.*, l.saturated, l.worker_s, r.name AS relation,
           (SELECT min(max(8 * value, 16384), 16777216) FROM scope_settings s
            WHERE s.server_id = slow.server_id AND name = 'vacuum_buffer_usage_limit' AND value > 0
              AND l.oldest_major >= 16 AND waits) AS new_ring_kb,
           (SELECT value + lacking FROM scope_settings s
            WHERE s.server_id = slow.server_id AND name = 'max_parallel_workers' AND lacking > 0) AS new_workers,
           l.oldest_major
    FROM slow JOIN scope_load l USING (server_id) JOIN relation r ON r.id = relation_id)
SELECT iif(saturated AND duration_ms > 300 * worker_s, 'warning', 'info') AS severity,
       server_id, relation_id, duration_ms AS weight,
       format('a table''s vacuum is limited by %s, not by the budget',
              CASE WHEN waits THEN 'I/O' WHEN index_pages THEN 'its indexes' ELSE 'a lack of workers' END)
           AS headline,
       format('%s took %s%s%s.', counted(runs, 'slow vacuum'), readable(duration_ms, 'ms'),
              ', ' || readable(100 * io_ms / duration_ms, 'pct') || ' of it in I/O',
              ', and slept for ' || readable(100 * sleep_ms / duration_ms, 'pct')
              || iif(assumed, ' (at the assumed budget)', ''))
       || iif(index_pages, format(' The indexes have %s pages, the table %s.', readable(index_pages),
                                  readable(pages)), '')
       || iif(lacking > 0, format(' Up to %d of %d planned parallel workers did not start.', lacking, planned), '')
           AS evidence,
       'A higher cost limit will not help.'
       || iif(index_pages, ' Drop unused indexes, and rebuild bloated ones.', '')
       || iif(new_ring_kb, ' A larger buffer ring spares vacuum some writes and WAL flushes.', '')
       || iif(new_workers, ' Allow more parallel workers; max_worker_processes must have room for them.', '')
       || iif(coalesce(index_pages, new_ring_kb, new_workers) IS NULL,
              ' It takes faster storage, or fewer indexes: these are never scanned.', '') AS action,
       CASE WHEN coalesce(new_ring_kb, new_workers) NOT NULL
            THEN coalesce(alter_system('vacuum_buffer_usage_limit', new_ring_kb), '')
                 || coalesce(alter_system('max_parallel_workers', new_workers), '') || 'SELECT pg_reload_conf();'
            WHEN index_pages AND oldest_major >= 12 AND relation NOT GLOB '*pg_catalog.*'
            THEN on_table('REINDEX TABLE CONCURRENTLY', relation)
            ELSE 'SELECT indexrelid::regclass FROM pg_stat_user_indexes WHERE idx_scan = 0;'
       END AS statements
FROM sized;
