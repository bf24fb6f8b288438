-- A server's spending over time. cost_per_s is what the balanced autovacuum workers spent
-- together; budget_ratio sets it against the budget of the whole bucket, and active_ratio against
-- that of the time in which one of them ran. own_ and manual_ spending is outside the balance.
CREATE VIEW timeline AS
SELECT *,
       cost_per_s / steady_budget_per_s AS budget_ratio,
       balanced_cost / active_s / steady_budget_per_s AS active_ratio
FROM (SELECT *, iif(budget_changed, NULL, budget_per_s) AS steady_budget_per_s
      FROM (SELECT (SELECT name FROM server WHERE id = b.server_id) AS server,
                   datetime(b.start_us / 1000000, 'unixepoch') AS started_at,
                   b.width_s, b.worker_s / b.width_s AS busy_workers, b.peak_workers, g.max_workers,
                   b.worker_s, b.active_s, b.saturated_s, b.balanced_cost, b.own_cost, b.manual_cost,
                   b.balanced_cost / b.width_s AS cost_per_s,
                   b.own_cost / b.width_s AS own_cost_per_s,
                   b.manual_cost / b.width_s AS manual_cost_per_s,
                   b.uncounted, g.auto_budget_per_s AS budget_per_s,
                   g.auto_limit_assumed OR g.auto_delay_assumed AS budget_assumed,
                   coalesce(g.auto_since_us > b.start_us, 0) AS budget_changed,
                   b.server_id, b.start_us
            FROM timeline_bucket b
            CROSS JOIN settings_period g
                ON g.id = (SELECT id FROM settings_period
                           WHERE group_id = (SELECT group_id FROM settings_period WHERE id = b.period_id)
                             AND from_us < max(b.start_us + b.width_s * 1000000, 1)
                             -- A change that the log does not show begins with its first report.
                             AND (from_us <= max(b.start_us, 0) OR auto_since_us > b.start_us OR id = b.period_id)
                           ORDER BY from_us DESC LIMIT 1)));
