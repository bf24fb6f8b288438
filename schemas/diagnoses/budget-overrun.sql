-- Vacuums that spend clearly more than the whole budget. With parallel workers that is how the
-- server works; without them, the settings in force are probably not those that we know.
-- @needs scope_candidates scope_totals scope_load scope_latest
-- @threshold warning_ratio 2
-- @threshold leader_ratio 0.9   a leader that spends this much alone leaves no room for its workers
-- @threshold least_cost 50000

CREATE TEMP TABLE parallel_overrun AS
SELECT r.server_id, r.relation_id, r.automatic, count(*) AS runs,
       max(iif(r.leader_only OR r.budget_assumed, coalesce(r.delay_ms / r.duration_ms, r.cost_ratio),
               coalesce(r.cost_ratio, r.delay_ms / r.duration_ms))) AS ratio,
       r.brake, r.workers_launched, r.cost_ratio, r.over_budget, r.cost_per_s, r.budget_per_s, r.budget_assumed,
       r.delay_ms, r.duration_ms
FROM own_candidates s CROSS JOIN report_times r ON r.id = s.id
WHERE (r.brake = 'overrun' OR (r.leader_only AND r.cost_ratio >= :leader_ratio))
  AND NOT (r.balanced AND r.delay_ms IS NULL
           AND r.server_id IN (SELECT server_id FROM scope_load WHERE budget_source = 'floor'))
GROUP BY r.server_id, r.relation_id, r.automatic;

-- @candidates
workers_launched > 0

-- @figures
SELECT iif(ratio >= :warning_ratio AND NOT ended, 'warning', 'info') AS severity, server_id, relation_id,
       r.name AS relation, ratio AS weight, iif(ended, 'over', NULL) AS tag, ended, 'parallel' AS cause, runs, automatic, workers_launched, workers_launched + 1 AS processes,
       brake IS NOT 'overrun' AS leader_only, ratio AS overrun_ratio, cost_ratio,
       iif(over_budget, cost_per_s, NULL) AS cost_per_s, budget_per_s, budget_assumed, duration_ms,
       iif(delay_ms > duration_ms, delay_ms, NULL) AS summed_sleep_ms, nullif(runs, 1) AS worst_of
FROM (SELECT p.*, coalesce(v.workers_launched, 0) = 0 AND v.index_scans > 0 AND v.automatic = p.automatic AS ended
      FROM parallel_overrun p JOIN scope_latest l USING (server_id, relation_id) JOIN report v ON v.id = l.vacuum_id)
JOIN relation r ON r.id = relation_id;

-- @headline
-- a parallel vacuum [{?leader_only}probably] [{?ended}spent|spends] more than its budget

-- @evidence
-- With {workers_launched parallel worker},
-- [{?leader_only}the leader alone spent {cost_ratio} the budget; before 15.7 and 16.3 the log leaves the workers'
-- share out.
-- |a vacuum spent {cost_per_s} cost units a second, {cost_ratio} its budget of
-- {budget_per_s}[{?budget_assumed} (assumed)].
-- |a vacuum spent about {overrun_ratio} its budget.]
-- [Its processes slept for {summed_sleep_ms} in a run of {duration_ms}.]
-- Each process sleeps only for its own cost while the others work on, so together they can spend up to
-- {processes} times the budget. [This is the worst of {worst_of run}.]
-- [{?ended}It is over: the table's last vacuum had no parallel workers.]

-- @action
-- [{?ended}Nothing, while it stays so.
-- |If the budget is meant as a cap on I/O, vacuum this table without parallel workers, which takes longer, or
-- divide the cost limit by up to {processes}.]

-- @statements
SELECT iif(:automatic, set_options(:relation, 'autovacuum_parallel_workers = 0'),
           on_table('VACUUM (PARALLEL 0)', :relation))
WHERE NOT :ended;

-- @figures
WITH serial AS (
    SELECT server_id, relation_id, budget_kind, sum(reports) AS runs, count(DISTINCT relation_id) AS tables,
           sum(cost) AS cost, sum(duration_ms) AS duration_ms, max(cost)
    FROM scope_totals
    WHERE brake = 'overrun' AND (server_id, relation_id) NOT IN (SELECT server_id, relation_id FROM parallel_overrun)
    GROUP BY server_id
    HAVING sum(cost) >= :least_cost)
SELECT 'info' AS severity, server_id, relation_id, 0 AS weight, 'settings' AS cause, runs, tables,
       1000.0 * cost / duration_ms AS cost_per_s, active_ratio,
       iif(budget_kind = 'manual', manual_assumed, budget_assumed) AS budget_assumed
FROM scope_load LEFT JOIN serial USING (server_id)
WHERE runs NOT NULL OR (overspent AND budget_source IN ('given', 'assumed')
                        AND server_id NOT IN (SELECT server_id FROM parallel_overrun WHERE automatic));

-- @headline
-- vacuum spends more than the budget that is known here

-- @evidence
-- [{runs serial run} on {tables table} spent {cost_per_s} cost units a second, over 1.25 times the
-- budget[{?budget_assumed} that was assumed].
-- |While they ran, the workers together spent {active_ratio} the [{?budget_assumed}assumed] budget that they share.]
-- The likely cause is a higher limit or a table's own cost options. BRIN indexes, and tables that each cost less
-- than the limit, also escape the throttle.

-- @action
-- Give avreport the real settings with `avreport settings --db CONNINFO`. This lists the tables with cost options
-- of their own.

-- @statements
SELECT 'SELECT oid::regclass, reloptions FROM pg_class WHERE reloptions::text LIKE ''%vacuum_cost%'';';
