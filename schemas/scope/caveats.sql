-- One row, with a sentence for each doubt that bears on a report's figures, or NULL.
-- @needs scope_load
CREATE TEMP VIEW scope_caveats AS
SELECT iif(max(budget_assumed AND worker_s > 0) OR max(budget_assumed AND manual_assumed),
           'Figures that involve the budget rest on assumed settings; `avreport settings` shows and corrects them.',
           NULL) AS budget,
       iif(max(min_duration_ms <> 0), 'log_autovacuum_min_duration leaves runs out, so totals are lower bounds.',
           NULL) AS totals
FROM scope_load;
