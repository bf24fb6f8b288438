-- Each budget that holds vacuum back enough to matter, and the settings to try instead. Only runs
-- that had the table's present budget count, or a higher one. At the default budget, a few
-- seconds now and then are the throttle doing its job.
-- @needs scope_totals scope_table_settings scope_load scope_last_period
-- @threshold long_run_ms 60000
-- @threshold least_total_ms 3000
-- @threshold period_share 0.2
-- @threshold least_sleep_fit 0.3   owed over logged sleep: under this, the run had another budget
-- @threshold most_sleep_fit 1.6    and over this too, if the budget is only assumed
CREATE TEMP TABLE scope_throttles AS
WITH throttled AS (
    SELECT t.*, iif(t.budget_kind = 'manual', now.manual_limit, l.value) AS cost_limit,
           iif(t.budget_kind = 'manual', now.manual_delay_ms, d.value) AS delay_ms,
           iif(t.budget_kind = 'manual', now.manual_limit_assumed, l.assumed) AS limit_assumed,
           iif(t.budget_kind = 'manual', now.manual_delay_assumed, d.assumed) AS delay_assumed,
           CASE WHEN t.budget_kind = 'manual' THEN 'manual' WHEN 'table' IN (l.level, d.level) THEN 'own'
                ELSE 'shared' END AS kind_now
    FROM scope_totals t JOIN scope_last_period now USING (server_id)
    CROSS JOIN scope_table_settings l
        ON (l.server_id, l.relation_id, l.name) = (t.server_id, t.relation_id, 'autovacuum_vacuum_cost_limit')
    CROSS JOIN scope_table_settings d
        ON (d.server_id, d.relation_id, d.name) = (t.server_id, t.relation_id, 'autovacuum_vacuum_cost_delay')
    WHERE t.brake = 'throttle'),
held AS (
    SELECT server_id, budget_kind, iif(budget_kind = 'own', relation_id, NULL) AS relation_id,
           cost_limit, delay_ms, limit_assumed, delay_assumed, limit_assumed OR delay_assumed AS assumed,
           sum(reports) AS runs, count(DISTINCT relation_id) AS tables,
           sum(duration_ms) AS duration_ms, max(longest_ms) AS longest_ms, longest_id,
           iif(budget_per_s > budget_per_s(cost_limit, delay_ms), budget_per_s, NULL) AS former_per_s
    FROM throttled
    WHERE budget_kind = kind_now
      AND (budget_per_s IS budget_per_s(cost_limit, delay_ms) OR budget_per_s > budget_per_s(cost_limit, delay_ms))
    GROUP BY server_id, budget_kind, 3),
-- A logged delay time, or the log as a whole, can prove an assumed budget wrong and tell the true one.
measured AS (
    SELECT h.*, l.oldest_major, l.span_s, r.relation_id AS slowest_id, r.delay_ms IS NULL AS sleep_estimated,
           r.cost / coalesce(r.share, 1) AS shared_cost, r.duration_ms - r.busy_ms AS idle_ms, r.sleep_ms AS slept_ms,
           r.owed_ms / r.delay_ms < :least_sleep_fit AND NOT h.assumed AS had_other_budget,
           CASE WHEN NOT h.assumed OR former_per_s NOT NULL THEN NULL
                WHEN r.delay_ms IS NULL THEN iif(h.budget_kind = 'shared' AND l.budget_source <> 'floor',
                                                 nullif(l.budget_source, 'assumed'), NULL)
                WHEN coalesce(r.owed_ms / r.delay_ms, 0) NOT BETWEEN 2 * :least_sleep_fit AND :most_sleep_fit
                THEN 'delay time'
           END AS inferred_from,
           iif(r.delay_ms IS NULL, l.budget_per_s, 1000.0 * r.cost / r.delay_ms / coalesce(r.share, 1)) AS shown_per_s
    FROM held h CROSS JOIN report_times r ON r.id = h.longest_id JOIN scope_load l ON l.server_id = h.server_id),
budgeted AS (
    SELECT *, 1000.0 * shared_cost / coalesce(former_per_s, budget_per_s) AS owed_ms,
           iif(sleep_estimated, min(1000.0 * shared_cost / coalesce(former_per_s, budget_per_s), idle_ms), slept_ms)
               AS sleep_ms
    FROM (SELECT *, iif(inferred_from IS NULL, NULL, shown_per_s) AS measured_per_s,
                 iif(inferred_from IS NULL, budget_per_s(cost_limit, delay_ms), shown_per_s) AS budget_per_s
          FROM measured))
SELECT *, CAST(raised_limit(cost_limit, delay_ms, measured_per_s, oldest_major) AS INTEGER) AS new_limit,
       raised_delay_ms(cost_limit, delay_ms, measured_per_s, oldest_major) AS new_delay_ms
FROM budgeted
WHERE had_other_budget IS NOT 1 AND budget_per_s NOT NULL
  AND (longest_ms >= :long_run_ms
       OR budget_per_s < 0.99 * budget_per_s(setting_default('vacuum_cost_limit', oldest_major),
                                             setting_default('autovacuum_vacuum_cost_delay', oldest_major))
       OR duration_ms >= max(:least_total_ms, :period_share * 1000 * coalesce(span_s, 0)));
