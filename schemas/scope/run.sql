-- scope_trials of one run, with their case's label and their variant's number, from 1. It is empty
-- when logs are in view.
CREATE TEMP TABLE scope_run AS
SELECT t.*, c.label, c.shared_params, c.first_trial_id AS case_id, v.position + 1 AS series
FROM scope_trials t
JOIN cases c USING (run_id, workload, params)
JOIN run_variant v ON v.run_id = t.run_id AND v.name = t.variant
WHERE (SELECT coalesce(run_id, server_filter) NOT NULL FROM scope_filter);
