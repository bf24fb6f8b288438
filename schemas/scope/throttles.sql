-- Each of scope_budgets that holds vacuum back enough to matter, and the settings to try instead.
-- Runs under a budget that has since been changed do not count.
CREATE TEMP TABLE scope_throttles AS
WITH held AS (
    SELECT b.server_id, b.pool, b.relation_id, l.oldest_major, l.span_s,
           coalesce(b.cost_limit, l.auto_limit) AS cost_limit,
           coalesce(b.delay_ms, l.auto_delay_ms) AS delay_ms,
           iif(b.pool = 0, l.manual_assumed,
               l.budget_assumed AND (b.pool = 1 OR b.cost_limit IS NULL OR b.delay_ms IS NULL)) AS assumed,
           g.auto_limit_assumed AS limit_assumed, g.auto_delay_assumed AS delay_assumed,
           CASE b.pool WHEN 0 THEN l.manual_assumption WHEN 1 THEN l.auto_assumption
                       ELSE '; what it inherits is assumed' END AS assumption,
           sum(t.reports) AS runs, count(DISTINCT t.relation_id) AS tables,
           sum(t.duration_ms) AS duration_ms, max(t.longest_ms) AS longest_ms, t.longest_id
    FROM scope_totals t
    JOIN scope_budgets b ON (b.server_id, b.pool) = (t.server_id, t.pool)
                        AND b.relation_id IS iif(t.pool = 2, t.relation_id, NULL)
    JOIN scope_load l ON l.server_id = t.server_id
    JOIN settings_period g ON g.id = t.period_id
    WHERE t.brake = 'throttle'
      AND iif(t.pool = 0, (g.manual_limit, g.manual_delay_ms) = (l.manual_limit, l.manual_delay_ms),
              (t.pool = 2 AND b.cost_limit NOT NULL AND b.delay_ms NOT NULL)
              OR (g.auto_limit, g.auto_delay_ms) = (l.auto_limit, l.auto_delay_ms))
    GROUP BY b.rowid),
-- A logged delay time can prove an assumed budget wrong, and then tells the true one.
measured AS (
    SELECT h.*, r.relation_id AS slowest_id, r.sleep_ms, r.owed_ms, r.delay_ms IS NULL AS sleep_estimated,
           iif(h.assumed AND r.owed_ms / r.delay_ms NOT BETWEEN 0.6 AND 1.6,
               1000.0 * r.cost / r.delay_ms / coalesce(r.share, 1), NULL) AS measured_per_s
    FROM held h CROSS JOIN report_times r ON r.id = h.longest_id),
-- Five to ten times the budget: first by bringing the delay down towards 2 ms, then by the limit.
wanted AS (
    SELECT *, iif(measured_per_s NOT NULL, max(200, 100 * round(measured_per_s / 10000)),
                  cost_limit * ceil(5 * wanted_delay_ms / delay_ms)) AS wanted_limit
    FROM (SELECT *, coalesce(measured_per_s, 1000.0 * cost_limit / delay_ms) AS budget_per_s,
                 iif(measured_per_s NOT NULL, 2, min(delay_ms, max(2, ceil(delay_ms / 10.0))))
                     AS wanted_delay_ms
          FROM measured))
SELECT *, CAST(min(wanted_limit, 10000) AS INTEGER) AS new_limit,
       iif(wanted_limit <= 10000, wanted_delay_ms,
           max(round(wanted_delay_ms * 1e4 / wanted_limit, 2), iif(oldest_major < 12, 1, 0.01)))
           AS new_delay_ms
FROM wanted
-- At the default budget, a few seconds now and then are the throttle doing its job.
WHERE longest_ms >= 60000
   OR budget_per_s < iif(oldest_major < 12, 10000, 100000) * 0.99
   OR duration_ms >= max(3000, 200 * coalesce(span_s, 0));
