-- For each server whose log disproves autovacuum's assumed budget, the budget that it shows instead.
-- A run can have slept only while it was idle, so its cost over its idle time is a floor. Where the
-- idle time is known to be sleep, that quotient is the budget itself.
--   source  floor: the budget is at least this; delay time: from logged sleep; old default: the
--           runs keep to the 20 ms delay of 11 and older; steady rate: they keep to some other pace
-- @needs scope_last_period
-- @threshold least_ms 100        a shorter run's times are too coarse
-- @threshold most_runs 20000     those stored last
-- @threshold higher_factor 1.25  times the assumed budget, to disprove it
-- @threshold lower_factor 0.4    oversleep on a busy machine alone can halve the pace
-- @threshold idle_share 0.8      of a run that only the throttle holds back
-- @threshold spread 1.15         between runs that keep to one pace
-- @threshold steady_runs 3
CREATE TEMP TABLE scope_inferred_budget AS
WITH assumed AS MATERIALIZED (
    SELECT server_id, auto_budget_per_s AS assumed_per_s, auto_limit, auto_delay_assumed,
           iif(version_assumed, (SELECT major_min FROM settings_group WHERE id = group_id), major) AS oldest_major,
           budget_per_s(auto_limit, setting_default('autovacuum_vacuum_cost_delay', 11)) AS old_default_per_s
    FROM scope_last_period WHERE (auto_limit_assumed OR auto_delay_assumed) AND auto_budget_per_s NOT NULL),
run AS MATERIALIZED (
    SELECT r.server_id, r.relation_id, r.duration_ms, r.delay_ms,
           r.io_ms NOT NULL OR r.buffer_misses + r.buffer_dirtied = 0 AS io_known,
           -- `elapsed` is cut to 10 ms.
           max(1000 * r.elapsed_s + 10 - r.busy_ms, 10) AS idle_ms, r.cost / coalesce(r.share, 1) AS shared_cost,
           r.cost - never_slept_cost(a.auto_limit, r.index_count, r.pages_removed, g.page_miss) AS slept_cost
    FROM report_cache c
    CROSS JOIN scope_period r ON r.id = c.report_id
    CROSS JOIN assumed a ON a.server_id = r.server_id
    CROSS JOIN settings_period g ON g.id = r.period_id
    WHERE c.no_ratio IS NULL AND c.duration_ms >= :least_ms
      AND r.is_vacuum AND r.balanced AND r.budget_per_s = a.assumed_per_s
      AND coalesce(r.workers_launched, 0) = 0 AND r.limit_not_kept IS NOT 1
    -- A limit of 0 saves the scan.
    ORDER BY c.report_id DESC LIMIT :most_runs * EXISTS (SELECT * FROM assumed)),
table_floor AS (
    SELECT server_id, max(1000.0 * slept_cost / idle_ms) AS per_s,
           row_number() OVER (PARTITION BY server_id ORDER BY max(1.0 * slept_cost / idle_ms) DESC) AS place
    FROM run GROUP BY server_id, relation_id),
-- One table far above the others has cost options of its own.
floor AS (
    SELECT server_id, iif(min(per_s) >= max(per_s) / 2, max(per_s), min(per_s)) AS floor_per_s
    FROM table_floor WHERE place <= 2 GROUP BY server_id),
pace AS (
    SELECT server_id, count(*) AS runs, count(delay_ms) = count(*) AS logged, min(io_known) AS io_known,
           quantile(per_s, 0.5) AS pace_per_s, quantile(per_s, 0.75) <= :spread * quantile(per_s, 0.25) AS steady
    FROM (SELECT *, 1000.0 * shared_cost / coalesce(delay_ms, idle_ms) AS per_s FROM run
          WHERE duration_ms >= 1000 AND coalesce(delay_ms, idle_ms) >= :idle_share * duration_ms)
    GROUP BY server_id),
judged AS (
    SELECT *, CASE WHEN logged AND pace_per_s / assumed_per_s NOT BETWEEN :lower_factor AND :higher_factor
                   THEN 'delay time'
                   WHEN floor_per_s > :higher_factor * assumed_per_s THEN 'floor'
                   WHEN NOT steady OR pace_per_s > :lower_factor * assumed_per_s
                        OR floor_per_s > :spread * pace_per_s THEN NULL
                   WHEN auto_delay_assumed AND pace_per_s / old_default_per_s BETWEEN 1 / :spread AND 1.05
                        AND (runs > 1
                             OR setting_default('autovacuum_vacuum_cost_delay', oldest_major)
                                = setting_default('autovacuum_vacuum_cost_delay', 11))
                   THEN 'old default'
                   WHEN runs >= :steady_runs AND io_known THEN 'steady rate'
              END AS source
    FROM assumed JOIN floor USING (server_id) LEFT JOIN pace USING (server_id))
SELECT server_id, source, assumed_per_s,
       CASE source WHEN 'floor' THEN floor_per_s WHEN 'old default' THEN old_default_per_s ELSE pace_per_s END AS per_s
FROM judged WHERE source NOT NULL;
