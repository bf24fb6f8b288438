-- Each of scope_budgets that holds vacuum back enough to matter, and the settings to try instead.
-- Runs under a budget that has since been changed do not count. At the default budget, a few
-- seconds now and then are the throttle doing its job.
-- @needs scope_totals scope_budgets scope_load
-- @threshold long_run_ms 60000
-- @threshold least_total_ms 3000
-- @threshold period_share 0.2
-- @threshold least_sleep_fit 0.6   owed over logged sleep: outside this range an assumed budget is wrong
-- @threshold most_sleep_fit 1.6
CREATE TEMP TABLE scope_throttles AS
WITH held AS (
    SELECT b.server_id, b.budget_kind, b.relation_id, l.oldest_major, l.span_s,
           coalesce(b.cost_limit, l.auto_limit) AS cost_limit,
           coalesce(b.delay_ms, l.auto_delay_ms) AS delay_ms,
           CASE b.budget_kind WHEN 'manual' THEN now.manual_limit_assumed WHEN 'shared' THEN now.auto_limit_assumed
                              ELSE now.auto_limit_assumed AND b.cost_limit IS NULL END AS limit_assumed,
           CASE b.budget_kind WHEN 'manual' THEN now.manual_delay_assumed WHEN 'shared' THEN now.auto_delay_assumed
                              ELSE now.auto_delay_assumed AND b.delay_ms IS NULL END AS delay_assumed,
           sum(t.reports) AS runs, count(DISTINCT t.relation_id) AS tables,
           sum(t.duration_ms) AS duration_ms, max(t.longest_ms) AS longest_ms, t.longest_id
    FROM scope_totals t
    JOIN scope_budgets b ON (b.server_id, b.budget_kind) = (t.server_id, t.budget_kind)
                        AND b.relation_id IS iif(t.budget_kind = 'own', t.relation_id, NULL)
    JOIN scope_load l ON l.server_id = t.server_id
    JOIN settings_period g ON g.id = t.period_id
    JOIN settings_period now ON now.id = l.period_id
    WHERE t.brake = 'throttle'
      AND iif(t.budget_kind = 'manual', (g.manual_limit, g.manual_delay_ms) = (l.manual_limit, l.manual_delay_ms),
              (t.budget_kind = 'own' AND b.cost_limit NOT NULL AND b.delay_ms NOT NULL)
              OR (g.auto_limit, g.auto_delay_ms) = (l.auto_limit, l.auto_delay_ms))
    GROUP BY b.rowid),
-- A logged delay time can prove an assumed budget wrong, and then tells the true one.
measured AS (
    SELECT h.*, h.limit_assumed OR h.delay_assumed AS assumed,
           r.relation_id AS slowest_id, r.sleep_ms, r.owed_ms, r.delay_ms IS NULL AS sleep_estimated,
           iif((h.limit_assumed OR h.delay_assumed)
               AND r.owed_ms / r.delay_ms NOT BETWEEN :least_sleep_fit AND :most_sleep_fit,
               1000.0 * r.cost / r.delay_ms / coalesce(r.share, 1), NULL) AS measured_per_s
    FROM held h CROSS JOIN report_times r ON r.id = h.longest_id)
SELECT *, CAST(raised_limit(cost_limit, delay_ms, measured_per_s, oldest_major) AS INTEGER) AS new_limit,
       raised_delay_ms(cost_limit, delay_ms, measured_per_s, oldest_major) AS new_delay_ms
FROM (SELECT *, coalesce(measured_per_s, budget_per_s(cost_limit, delay_ms)) AS budget_per_s FROM measured)
WHERE longest_ms >= :long_run_ms
   OR budget_per_s < 0.99 * budget_per_s(setting_default('vacuum_cost_limit', oldest_major),
                                         setting_default('autovacuum_vacuum_cost_delay', oldest_major))
   OR duration_ms >= max(:least_total_ms, :period_share * 1000 * coalesce(span_s, 0));
