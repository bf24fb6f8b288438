-- One row, with a sentence for each doubt that bears on a report's figures, or NULL.
-- @needs scope_load
CREATE TEMP VIEW scope_caveats AS
SELECT 'Figures that involve the budget rest on assumed settings'
       || on_servers(group_concat(server_id) FILTER (WHERE budget_assumed AND (worker_s > 0 AND assumed_per_s IS NULL OR manual_assumed)))
       || '; `avreport settings` shows and corrects them.' AS budget,
       'The log disproves the assumed budget' || on_servers(group_concat(server_id) FILTER (WHERE assumed_per_s NOT NULL))
       || ', so no ratio to it is given. `avreport settings` takes the real one.' AS disproved,
       'log_autovacuum_min_duration leaves runs out' || on_servers(group_concat(server_id) FILTER (WHERE min_duration_ms <> 0))
       || ', so totals are lower bounds.' AS totals
FROM scope_load;
