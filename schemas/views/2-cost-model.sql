-- The cost model in SQL, for reading and checking in the sqlite3 shell. The program caches the same
-- figures from reporter/autovacuum/, whose comments give the reasons, and a test holds the two equal.

-- `report` with names for its code of the operation.
CREATE VIEW report_operations AS
SELECT *, CASE operation WHEN 0 THEN 'vacuum' WHEN 1 THEN 'analyze' ELSE 'vacuum_full' END AS operation_name,
       operation = 0 AS is_vacuum, operation = 1 AS is_analyze
FROM report;

-- Each report with the settings in force. An automatic one takes its table's options first.
CREATE VIEW report_settings AS
SELECT r.*, g.id AS period_id, g.block_mb, g.page_hit, g.page_miss, g.page_dirty,
       g.logs_every_run, g.worker_buffers, g.untimed_reload,
       iif(r.automatic, coalesce(t.cost_limit, g.auto_limit), g.manual_limit) AS cost_limit,
       iif(r.automatic, coalesce(t.delay_ms, g.auto_delay_ms), g.manual_delay_ms) AS cost_delay_ms,
       t.relation_id NOT NULL AS has_own_budget,
       iif(r.automatic, g.auto_limit_assumed AND t.cost_limit IS NULL, g.manual_limit_assumed) AS limit_assumed,
       iif(r.automatic, g.auto_delay_assumed AND t.delay_ms IS NULL, g.manual_delay_assumed) AS delay_assumed,
       CASE WHEN NOT r.automatic THEN g.manual_since_us
            WHEN t.cost_limit IS NULL OR t.delay_ms IS NULL THEN g.auto_since_us
       END AS budget_since_us
FROM report_operations r
CROSS JOIN source_group m
    ON (m.source_id, m.major_min, m.major_max) = (r.source_id, r.major_min, r.major_max)
CROSS JOIN settings_period g
    ON g.id = (SELECT id FROM settings_period
               WHERE group_id = m.group_id AND from_us <= iif(r.logged_us > 0, r.logged_us, 0)
               ORDER BY from_us DESC LIMIT 1)
LEFT JOIN table_budget t ON (t.server_id, t.relation_id) = (r.server_id, r.relation_id);

-- Three estimates of a duration, each NULL where it has nothing to say.
CREATE VIEW report_clocks AS
SELECT *,
       (SELECT CASE WHEN shortest_s <= longest_s AND longest_s > 0 THEN 500 * (shortest_s + longest_s) END
        FROM (SELECT max(elapsed_s - 0.001, moved_mb / (rate_mb_s + 0.0005)
                                            - iif(is_analyze, 0.001, 0)) AS shortest_s,
                     min(elapsed_s + 0.011, moved_mb / (rate_mb_s - 0.0005)) AS longest_s)
       ) AS rates_ms,
       CASE WHEN automatic AND logged_digits >= 3 AND elapsed_s < 1
                 AND coalesce(logs_every_run, elapsed_s = 0) THEN
           (SELECT CASE WHEN gap_us - round(r.elapsed_s * 1e6) BETWEEN -1000 AND 10000
                        THEN gap_us / 1e3 - (gap_us > 0) + 1.0 / same_stamp END
            FROM (SELECT same_stamp,
                         iif(first_id <> r.id, 0,
                             r.logged_us - (SELECT logged_us FROM report
                                            WHERE (server_id, pid) = (r.server_id, r.pid)
                                              AND logged_us BETWEEN r.logged_us - 1010000 AND r.logged_us - 1
                                            ORDER BY logged_us DESC LIMIT 1)) AS gap_us
                  -- Where a log was cut within one stamp, the file that has the stamp before comes first.
                  FROM (SELECT count(*) AS same_stamp,
                               coalesce(min(id) FILTER (WHERE source_id = (
                                            SELECT source_id FROM report
                                            WHERE server_id = r.server_id AND logged_us < r.logged_us
                                            ORDER BY logged_us DESC, id DESC LIMIT 1)), min(id)) AS first_id
                        FROM report WHERE (server_id, logged_us, pid) = (r.server_id, r.logged_us, r.pid))))
       END AS gap_ms,
       CASE WHEN elapsed_s > 0 THEN 1000 * elapsed_s + 5 END AS elapsed_ms
-- The larger count has the larger rate.
FROM (SELECT *, max(buffer_misses, buffer_dirtied) * block_mb AS moved_mb,
             max(read_mb_s, write_mb_s) AS rate_mb_s
      FROM report_settings) AS r;

-- report_decoded describes the columns from budget_kind on.
CREATE VIEW report_costs AS
SELECT *,
       coalesce(statement_ms, rates_ms, gap_ms, elapsed_ms) AS duration_ms,
       CASE WHEN statement_ms NOT NULL THEN 'pg_stat_statements'
            WHEN rates_ms NOT NULL THEN 'io rates'
            WHEN gap_ms NOT NULL THEN 'previous report'
            WHEN elapsed_ms NOT NULL THEN 'elapsed'
       END AS duration_source,
       1000.0 * cost_limit / cost_delay_ms AS budget_per_s,
       CASE WHEN NOT automatic THEN 'manual'
            WHEN has_own_budget OR failsafe OR cost_delay_ms = 0 THEN 'own'
            ELSE 'shared'
       END AS budget_kind,
       CASE WHEN failsafe THEN 'failsafe'
            WHEN logged_us - elapsed_s * 1e6 < budget_since_us THEN 'reload'
            WHEN cost_delay_ms = 0 THEN 'no delay'
            WHEN cost < 10 * (cost_limit + 150 + 20 * coalesce(index_count, 1)
                              + page_miss * coalesce(pages_removed, 0)) THEN 'small'
       END AS no_ratio_reason,
       workers_launched > 0 AND statement_hits IS NULL AND worker_buffers <> 'counted' AS leader_only,
       cost_limit < 10 AS limit_not_kept
FROM (SELECT *,
             coalesce(statement_hits, buffer_hits) * page_hit
                 + coalesce(statement_misses, buffer_misses) * page_miss
                 + coalesce(statement_dirtied, buffer_dirtied) * page_dirty AS cost
      FROM report_clocks);

-- What the cache table_budget holds. An option of -1 is the same as none.
CREATE VIEW given_table_budgets AS
SELECT server_id, relation_id,
       max(value) FILTER (WHERE name = 'autovacuum_vacuum_cost_limit') AS cost_limit,
       max(value) FILTER (WHERE name = 'autovacuum_vacuum_cost_delay') AS delay_ms
FROM given_setting
WHERE relation_id NOT NULL
  AND ((name = 'autovacuum_vacuum_cost_limit' AND value > 0)
       OR (name = 'autovacuum_vacuum_cost_delay' AND value >= 0))
GROUP BY server_id, relation_id;
