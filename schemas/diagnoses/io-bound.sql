-- Slow vacuums that the throttle does not explain: over half of the time is I/O, or the indexes are
-- larger than the table, or parallel workers were lacking.
-- @needs scope_candidates scope_load scope_settings
-- @threshold slow_ms 1000
-- @threshold io_share 0.5        of a run's time
-- @threshold sleep_share 0.25    a run that sleeps more is the throttle's too
-- @threshold warning_share 0.3   of the time of workers that are all busy
-- @threshold new_ring_kb 16384

-- @candidates
duration_ms >= :slow_ms
AND (io_ms > :io_share * duration_ms OR workers_launched < workers_planned
     OR (index_pages > pages_remain AND index_scans > 0))

-- @figures
WITH slow AS (
    SELECT r.server_id, r.relation_id, count(*) AS runs, sum(r.duration_ms) AS duration_ms,
           sum(r.io_ms) AS io_ms, sum(r.sleep_ms) AS sleep_ms,
           max(r.brake = 'io') AS waits, max(r.budget_assumed AND r.delay_ms IS NULL) AS assumed,
           max(r.index_pages) FILTER (WHERE r.index_pages > r.pages_remain AND r.index_scans > 0) AS index_pages,
           max(r.pages_remain) AS pages, nullif(max(max(r.workers_planned - r.workers_launched), 0), 0) AS lacking,
           max(r.workers_planned) AS planned, max(r.index_scans) > 0 AS scanned_indexes
    FROM own_candidates s CROSS JOIN report_times r ON r.id = s.id
    WHERE r.brake IN ('io', 'cpu') OR (r.brake = 'mixed' AND r.sleep_ms < :sleep_share * s.duration_ms)
    GROUP BY r.server_id, r.relation_id)
SELECT iif(saturated AND duration_ms / 1000 > :warning_share * worker_s, 'warning', 'info') AS severity,
       server_id, relation_id, r.name AS relation, duration_ms AS weight,
       CASE WHEN waits THEN 'io' WHEN index_pages THEN 'indexes' ELSE 'workers' END AS cause,
       runs, duration_ms, 100 * io_ms / duration_ms AS io_pct, 
       iif(assumed AND assumed_per_s NOT NULL, NULL, 100 * sleep_ms / duration_ms) AS sleep_pct,
       assumed AS budget_assumed, index_pages, pages AS table_pages, lacking AS workers_lacking,
       planned AS workers_planned, scanned_indexes,
       (SELECT :new_ring_kb FROM scope_settings s
        WHERE s.server_id = slow.server_id AND name = 'vacuum_buffer_usage_limit' AND value > 0
          AND value < :new_ring_kb AND has_setting(name, oldest_major) AND waits) AS new_buffer_usage_limit_kb,
       (SELECT value + lacking FROM scope_settings s
        WHERE s.server_id = slow.server_id AND name = 'max_parallel_workers' AND since_us IS NULL) AS new_max_parallel_workers
FROM slow JOIN scope_load USING (server_id) JOIN relation r ON r.id = relation_id
-- With the ring enlarged already, a hint would ask for nothing.
WHERE severity = 'warning' OR cause <> 'io'
   OR NOT EXISTS (SELECT * FROM scope_settings s
                  WHERE s.server_id = slow.server_id AND name = 'vacuum_buffer_usage_limit' AND value >= :new_ring_kb);

-- @headline
-- a table's vacuum is limited by [{?cause io}I/O|{?cause indexes}its indexes|a lack of workers], not by the budget

-- @evidence
-- {runs slow vacuum} took {duration_ms}[, {io_pct} of it in I/O][, and slept for {sleep_pct}[{?budget_assumed} (at
-- the assumed budget)]].
-- [The indexes have {index_pages} pages, the table {table_pages}.]
-- [Up to {workers_lacking} of {workers_planned} planned parallel workers did not start.]

-- @action
-- A higher cost limit will not help.
-- [{?index_pages}Drop unused indexes, and rebuild bloated ones.]
-- [{?new_buffer_usage_limit_kb}A larger buffer ring spares vacuum some writes and WAL flushes.]
-- [{?new_max_parallel_workers}Allow more parallel workers; max_worker_processes must have room for them.]
-- [{!index_pages}{!new_buffer_usage_limit_kb}{!new_max_parallel_workers}It takes faster storage[{?scanned_indexes}, or
-- fewer indexes].]

-- @statements
SELECT coalesce(raise_setting('vacuum_buffer_usage_limit', :new_buffer_usage_limit_kb, 1), '')
       || coalesce(raise_setting('max_parallel_workers', :new_max_parallel_workers, 1), '')
       || iif(coalesce(:new_buffer_usage_limit_kb, :new_max_parallel_workers) IS NULL, '',
              'SELECT pg_reload_conf();' || char(10))
       || iif(:scanned_indexes, in_database(:relation) || format(remedy_text('find-unused-indexes'), table_oid(:relation)),
              '')
       || iif(:index_pages, char(10) || commented(on_table('REINDEX TABLE CONCURRENTLY', :relation)), '');
