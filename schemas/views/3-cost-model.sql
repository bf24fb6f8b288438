-- The cost model. docs/cost-model.md gives the reasons.

-- Each report with the settings in force. An automatic one takes its table's options first.
CREATE VIEW report_settings AS
SELECT r.*, g.id AS period_id, g.block_mb, g.page_hit, g.page_miss, g.page_dirty,
       g.logs_every_run, g.leader_only, g.untimed_reload, g.max_workers,
       iif(r.automatic, coalesce(t.cost_limit, g.auto_limit), g.manual_limit) AS cost_limit,
       iif(r.automatic, coalesce(t.delay_ms, g.auto_delay_ms), g.manual_delay_ms) AS cost_delay_ms,
       t.relation_id NOT NULL AS has_own_budget,
       CASE WHEN NOT r.automatic THEN g.manual_assumed
            WHEN t.relation_id IS NULL THEN g.auto_assumed
            ELSE g.auto_assumed & ((t.cost_limit IS NULL) + 2 * (t.delay_ms IS NULL))
       END AS assumed,
       CASE WHEN NOT r.automatic THEN g.manual_since_us
            WHEN t.cost_limit IS NULL OR t.delay_ms IS NULL THEN g.auto_since_us
       END AS budget_since_us
FROM report r
CROSS JOIN source_group m
    ON (m.source_id, m.major_min, m.major_max) = (r.source_id, r.major_min, r.major_max)
CROSS JOIN settings_period g
    ON g.id = coalesce(m.period_id,
                       (SELECT id FROM settings_period
                        WHERE group_id = m.group_id AND from_us <= iif(r.logged_us > 0, r.logged_us, 0)
                        ORDER BY from_us DESC LIMIT 1))
LEFT JOIN table_budget t ON (t.server_id, t.relation_id) = (r.server_id, r.relation_id);

-- Three clocks for a duration, each NULL where it has nothing to say.
CREATE VIEW report_clocks AS
SELECT *,
       -- `elapsed` is cut to 10 ms, but the I/O rates come from a microsecond clock and are rounded
       -- to 0.001 MB/s. Each bounds the duration; 1 ms of slack allows for the clocks being read
       -- apart. ANALYZE rounds its clock up to whole milliseconds. (A SELECT without FROM is
       -- worked out once, where SQLite would repeat any other for each use of its columns.)
       (SELECT CASE WHEN shortest_s <= longest_s AND longest_s > 0 THEN 500 * (shortest_s + longest_s) END
        FROM (SELECT max(elapsed_s - 0.001, moved_mb / (rate_mb_s + 0.0005)
                                            - iif(operation = 1, 0.001, 0)) AS shortest_s,
                     min(elapsed_s + 0.011, moved_mb / (rate_mb_s - 0.0005)) AS longest_s)
       ) AS rates_ms,
       -- A worker goes straight from one table to the next. Its reports that bear the same stamp
       -- share that millisecond evenly, so that none is zero and the sum stays right.
       CASE WHEN automatic AND logged_digits >= 3 AND elapsed_s < 1
                 AND coalesce(logs_every_run, elapsed_s = 0) THEN
           (SELECT CASE WHEN r.logged_us - p.logged_us >= round(r.elapsed_s * 1e6) - 1000
                        THEN (r.logged_us - p.logged_us) / 1e3 - (r.logged_us > p.logged_us)
                             + (SELECT 1.0 / count(*) FROM report
                                WHERE (server_id, logged_us, pid) = (r.server_id, r.logged_us, r.pid))
                   END
            FROM report p
            WHERE p.server_id = r.server_id AND p.pid = r.pid
              AND p.logged_us BETWEEN r.logged_us - round(r.elapsed_s * 1e6) - 10000 AND r.logged_us
              AND (p.logged_us < r.logged_us OR p.id < r.id)
            ORDER BY p.logged_us DESC, p.id DESC LIMIT 1)
       END AS gap_ms,
       CASE WHEN elapsed_s > 0 THEN 1000 * elapsed_s + 5 END AS elapsed_ms
-- The larger count has the larger rate. A rate of 0.000 gives no positive upper bound.
FROM (SELECT *, max(buffer_misses, buffer_dirtied) * block_mb AS moved_mb,
             max(read_mb_s, write_mb_s) AS rate_mb_s
      FROM report_settings) AS r;

-- pool      0 manual, 1 in autovacuum's balance, 2 automatic but outside it
-- no_ratio  why a ratio would mean nothing, or NULL
-- doubts    a sum of the reasons for which it is only a bound
-- report_details puts the last two in words.
CREATE VIEW report_costs AS
SELECT *,
       coalesce(statement_ms, rates_ms, gap_ms, elapsed_ms) AS duration_ms,
       CASE WHEN statement_ms NOT NULL THEN 'pg_stat_statements'
            WHEN rates_ms NOT NULL THEN 'io rates'
            WHEN gap_ms NOT NULL THEN 'previous report'
            WHEN elapsed_ms NOT NULL THEN 'elapsed'
       END AS duration_source,
       1000.0 * cost_limit / cost_delay_ms AS budget_per_s,
       CASE WHEN NOT automatic THEN 0
            WHEN has_own_budget OR failsafe OR cost_delay_ms = 0 THEN 2
            ELSE 1
       END AS pool,
       CASE WHEN failsafe THEN 1
            WHEN logged_us - elapsed_s * 1e6 < budget_since_us THEN 2
            WHEN cost_delay_ms = 0 THEN 3
            -- Ten times what a vacuum can spend without ever sleeping for it.
            WHEN cost < 10 * (cost_limit + 150 + 20 * coalesce(index_count, 1)
                              + page_miss * coalesce(pages_removed, 0)) THEN 4
       END AS no_ratio,
       assumed
           + CASE WHEN workers_launched > 0 AND statement_hits IS NULL THEN 4 * leader_only ELSE 0 END
           + iif(cost_limit < 10, 16, 0)
           + 32 * untimed_reload AS doubts
FROM (SELECT *,
             coalesce(statement_hits, buffer_hits) * page_hit
                 + coalesce(statement_misses, buffer_misses) * page_miss
                 + coalesce(statement_dirtied, buffer_dirtied) * page_dirty AS cost
      FROM report_clocks);
